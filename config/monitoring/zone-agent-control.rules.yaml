# Alerts for the Prometheus of the control cluster. docs/runbook.md has an entry for each.
groups:
- name: zone-agent-control
  rules:
  - alert: ZoneAgentControlDown
    expr: absent(zoneagent_requests)
    for: 5m
    labels: {severity: warning}
    annotations:
      summary: zone-agent control does not run, so requests wait and Ready conditions are stale.
  - alert: ZoneAgentZoneSilent
    expr: max by (zone) (zoneagent_zone_state{state=~"Silent|Stopped|CannotRead|RetiredUnconfirmed"}) == 1
    for: 3m
    labels: {severity: critical}
    annotations:
      summary: Zone {{ $labels.zone }} does not confirm changes.
  - alert: ZoneAgentDeletionStuck
    expr: max by (kind) (zoneagent_oldest_deletion_seconds) > 600
    for: 1m
    labels: {severity: warning}
    annotations:
      summary: The deletion of a {{ $labels.kind }} has waited for a zone for more than ten minutes.

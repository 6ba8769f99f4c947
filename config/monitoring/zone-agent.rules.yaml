# Alerts for the Prometheus of a zone. docs/runbook.md has an entry for each.
groups:
- name: zone-agent
  rules:
  - alert: ZoneAgentDown
    expr: absent(zoneagent_leader == 1)
    for: 5m
    labels: {severity: critical}
    annotations:
      summary: No agent leads in this zone, so nothing is revoked and no grant expires.
  - alert: ZoneAgentLinkDown
    expr: max(zoneagent_control_link_up and on (instance) zoneagent_leader == 1) == 0
    for: 2m
    labels: {severity: critical}
    annotations:
      summary: The agent cannot reach the control cluster, so revocations do not arrive.
  - alert: ZoneAgentLagging
    expr: max(zoneagent_lag_seconds) > 120
    for: 3m
    labels: {severity: critical}
    annotations:
      summary: A change has waited for more than two minutes.
  - alert: ZoneAgentOrphanHold
    expr: max(zoneagent_orphan_hold) == 1
    for: 1m
    labels: {severity: critical}
    annotations:
      summary: Most sources of this zone's access are missing upstream, and their access is kept.
  - alert: ZoneAgentSourceBlocked
    expr: max by (kind) (zoneagent_blocked_sources) > 0
    for: 15m
    labels: {severity: warning}
    annotations:
      summary: A {{ $labels.kind }} cannot be applied in this zone.
  - alert: ZoneAgentExpiryOverdue
    expr: max(zoneagent_overdue_expiries) > 0
    for: 1m
    labels: {severity: critical}
    annotations:
      summary: A binding still gives access after its grant's expiry.
  - alert: ZoneAgentCredentialExpiring
    expr: min(zoneagent_credential_expiry_timestamp_seconds > 0) - time() < 7 * 86400
    for: 15m
    labels: {severity: warning}
    annotations:
      summary: The token for the control cluster ends within a week.

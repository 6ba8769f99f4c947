# For `promtool test rules`. All is well for nine minutes, and then one thing is not.
rule_files:
- ../../config/monitoring/zone-agent.rules.yaml
- ../../config/monitoring/zone-agent-control.rules.yaml
evaluation_interval: 1m
tests:
- interval: 1m
  input_series:
  - {series: 'zoneagent_leader{instance="a"}', values: 1+0x9 0+0x30}
  alert_rule_test:
  - {alertname: ZoneAgentDown, eval_time: 9m, exp_alerts: []}
  - alertname: ZoneAgentDown
    eval_time: 30m
    exp_alerts:
    - exp_labels: {severity: critical}
      exp_annotations: {summary: "No agent leads in this zone, so nothing is revoked and no grant expires."}
- interval: 1m
  input_series:
  - {series: 'zoneagent_control_link_up{instance="a"}', values: 1+0x9 0+0x30}
  - {series: 'zoneagent_leader{instance="a"}', values: 1+0x40}
  - {series: 'zoneagent_control_link_up{instance="b"}', values: 0+0x9 1+0x30}
  - {series: 'zoneagent_leader{instance="b"}', values: 0+0x40}
  alert_rule_test:
  - {alertname: ZoneAgentLinkDown, eval_time: 9m, exp_alerts: []}
  - alertname: ZoneAgentLinkDown
    eval_time: 30m
    exp_alerts:
    - exp_labels: {severity: critical}
      exp_annotations: {summary: "The agent cannot reach the control cluster, so revocations do not arrive."}
- interval: 1m
  input_series:
  - {series: 'zoneagent_lag_seconds', values: 30+0x9 60+60x30}
  alert_rule_test:
  - {alertname: ZoneAgentLagging, eval_time: 9m, exp_alerts: []}
  - alertname: ZoneAgentLagging
    eval_time: 30m
    exp_alerts:
    - exp_labels: {severity: critical}
      exp_annotations: {summary: "A change has waited for more than two minutes."}
- interval: 1m
  input_series:
  - {series: 'zoneagent_orphan_hold', values: 0+0x9 1+0x30}
  alert_rule_test:
  - {alertname: ZoneAgentOrphanHold, eval_time: 9m, exp_alerts: []}
  - alertname: ZoneAgentOrphanHold
    eval_time: 30m
    exp_alerts:
    - exp_labels: {severity: critical}
      exp_annotations: {summary: "Most sources of this zone's access are missing upstream, and their access is kept."}
- interval: 1m
  input_series:
  - {series: 'zoneagent_blocked_sources{kind="Team"}', values: 0+0x9 2+0x30}
  alert_rule_test:
  - {alertname: ZoneAgentSourceBlocked, eval_time: 9m, exp_alerts: []}
  - alertname: ZoneAgentSourceBlocked
    eval_time: 30m
    exp_alerts:
    - exp_labels: {severity: warning, kind: Team}
      exp_annotations: {summary: "A Team cannot be applied in this zone."}
- interval: 1m
  input_series:
  - {series: 'zoneagent_overdue_expiries', values: 0+0x9 1+0x30}
  alert_rule_test:
  - {alertname: ZoneAgentExpiryOverdue, eval_time: 9m, exp_alerts: []}
  - alertname: ZoneAgentExpiryOverdue
    eval_time: 30m
    exp_alerts:
    - exp_labels: {severity: critical}
      exp_annotations: {summary: "A binding still gives access after its grant's expiry."}
- interval: 1m
  input_series:
  - {series: 'zoneagent_credential_expiry_timestamp_seconds{instance="a"}', values: 605400+0x40}
  - {series: 'zoneagent_credential_expiry_timestamp_seconds{instance="b"}', values: 0+0x40}
  alert_rule_test:
  - {alertname: ZoneAgentCredentialExpiring, eval_time: 9m, exp_alerts: []}
  - alertname: ZoneAgentCredentialExpiring
    eval_time: 30m
    exp_alerts:
    - exp_labels: {severity: warning}
      exp_annotations: {summary: "The token for the control cluster ends within a week."}
- interval: 1m
  input_series:
  - {series: 'zoneagent_requests{kind="DeleteRequest",phase="Pending"}', values: 0+0x9 stale}
  alert_rule_test:
  - {alertname: ZoneAgentControlDown, eval_time: 9m, exp_alerts: []}
  - alertname: ZoneAgentControlDown
    eval_time: 30m
    exp_alerts:
    - exp_labels: {severity: warning}
      exp_annotations: {summary: "zone-agent control does not run, so requests wait and Ready conditions are stale."}
- interval: 1m
  input_series:
  - {series: 'zoneagent_zone_state{zone="east",state="Ready"}', values: 1+0x9 stale}
  - {series: 'zoneagent_zone_state{zone="east",state="Silent"}', values: _x10 1+0x30}
  - {series: 'zoneagent_zone_state{zone="west",state="Retired"}', values: 1+0x40}
  alert_rule_test:
  - {alertname: ZoneAgentZoneSilent, eval_time: 9m, exp_alerts: []}
  - alertname: ZoneAgentZoneSilent
    eval_time: 30m
    exp_alerts:
    - exp_labels: {severity: critical, zone: east}
      exp_annotations: {summary: "Zone east does not confirm changes."}
- interval: 1m
  input_series:
  - {series: 'zoneagent_oldest_deletion_seconds{kind="Team"}', values: 0+60x40}
  alert_rule_test:
  - {alertname: ZoneAgentDeletionStuck, eval_time: 9m, exp_alerts: []}
  - alertname: ZoneAgentDeletionStuck
    eval_time: 30m
    exp_alerts:
    - exp_labels: {severity: warning, kind: Team}
      exp_annotations: {summary: "The deletion of a Team has waited for a zone for more than ten minutes."}

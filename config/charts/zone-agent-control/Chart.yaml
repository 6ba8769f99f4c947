apiVersion: v2
name: zone-agent-control
description: The control cluster's CRDs, admission policies and roles, and `zone-agent control`.
version: 0.1.0
appVersion: v0.1.0
kubeVersion: ">=1.32.0-0"
dependencies:
- name: workload
  version: 0.1.0

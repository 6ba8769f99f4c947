apiVersion: v2
name: zone-agent
description: The agent of one zone, with its RBAC and admission policy.
version: 0.1.0
appVersion: v0.1.0
kubeVersion: ">=1.32.0-0"
dependencies:
- name: workload
  version: 0.1.0

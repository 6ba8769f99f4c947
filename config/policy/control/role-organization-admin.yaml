# Bind this in an organization's namespace.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: zone-agent-organization-admin
rules:
- apiGroups: [zoneagent.dev]
  resources: [teams, organizationmembers, tenantnamespaces, accessgrants, operationrequests]
  verbs: [get, list, watch, create, update, patch, delete, deletecollection]
- apiGroups: ["", events.k8s.io]
  resources: [events]
  verbs: [get, list, watch]
---
# Bind this cluster-wide for those who run `zone-agent status`, `wait` or `access`.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: zone-agent-zone-viewer
rules:
- apiGroups: [zoneagent.dev]
  resources: [zones]
  verbs: [get, list, watch]

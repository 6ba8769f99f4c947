# Bind this cluster-wide for those who review the access of every organization.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: zone-agent-reviewer
rules:
- apiGroups: [zoneagent.dev]
  resources: [zones, users, teams, organizationmembers, resourcerequests, resourceoffers, tenants, tenantnamespaces,
    accessgrants, clusteraccessgrants, operationrequests, deleterequests]
  verbs: [get, list, watch]
- apiGroups: [appuio.io]
  resources: [teams, organizationmembers]
  verbs: [get, list, watch]

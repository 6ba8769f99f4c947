# What a zone's credential may do. `zone-agent join` binds it, and the policy
# zone-agent-confinement narrows its writes to the zone's own share.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: zone-agent-zone
rules:
- apiGroups: [zoneagent.dev]
  resources: [zones, users]
  verbs: [get, list, watch]
# No request has this verb. It tells the policy who is bound to this role.
- apiGroups: [zoneagent.dev]
  resources: [zones]
  verbs: [report]
- apiGroups: [zoneagent.dev]
  resources: [teams, organizationmembers, resourcerequests, tenants, tenantnamespaces, accessgrants, clusteraccessgrants]
  verbs: [get, list, watch, patch]
- apiGroups: [appuio.io]
  resources: [teams, organizationmembers]
  verbs: [get, list, watch, patch]
- apiGroups: [zoneagent.dev]
  resources: [zones/status, resourcerequests/status, tenants/status, tenantnamespaces/status, accessgrants/status, clusteraccessgrants/status]
  verbs: [patch]
- apiGroups: [zoneagent.dev]
  resources: [resourceoffers]
  verbs: [get, list, watch, create, update, delete]
- apiGroups: [""]
  resources: [events]
  verbs: [get, create]
# Before a zone deletes a namespace, it checks that nothing above the TenantNamespace is being deleted.
- apiGroups: [""]
  resources: [namespaces]
  verbs: [get]
- apiGroups: [apiextensions.k8s.io]
  resources: [customresourcedefinitions]
  resourceNames: [tenants.zoneagent.dev, tenantnamespaces.zoneagent.dev]
  verbs: [get]

{{- define "zone-agent-control.rules" }}
- apiGroups: [zoneagent.dev]
  resources: [zones, teams, organizationmembers, resourcerequests, tenants, clusteraccessgrants]
  verbs: [get, list, watch, patch]
- apiGroups: [zoneagent.dev]
  resources: [users, tenantnamespaces]
  verbs: [get, list, watch, patch, delete]
- apiGroups: [zoneagent.dev]
  resources: [accessgrants]
  verbs: [get, list, watch, create, patch, delete]
- apiGroups: [zoneagent.dev]
  resources: [operationrequests, deleterequests, resourceoffers]
  verbs: [get, list, watch, delete]
- apiGroups: [zoneagent.dev]
  resources: [zones/status, resourcerequests/status, tenants/status, tenantnamespaces/status, accessgrants/status, clusteraccessgrants/status]
  verbs: [patch]
- apiGroups: [zoneagent.dev]
  resources: [operationrequests/status, deleterequests/status]
  verbs: [update]
- apiGroups: [appuio.io]
  resources: [teams, organizationmembers]
  verbs: [get, list, watch, patch]
- apiGroups: [events.k8s.io]
  resources: [events]
  verbs: [create, patch]
# To end a deleted Zone's credential. The policy zone-agent-control-confinement allows no other.
- apiGroups: [rbac.authorization.k8s.io]
  resources: [clusterrolebindings]
  verbs: [delete]
{{- end }}
{{- include "workload.rbac" (dict "root" . "clusterRules" (include "zone-agent-control.rules" .)) }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {namespace: zone-agent-zones, name: "zone-agent:control"}
rules:
- apiGroups: [""]
  resources: [serviceaccounts]
  verbs: [delete]
- apiGroups: [rbac.authorization.k8s.io]
  resources: [roles, rolebindings]
  verbs: [delete]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {namespace: zone-agent-zones, name: "zone-agent:control"}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: "zone-agent:control"}
subjects:
- {kind: ServiceAccount, namespace: {{ .Release.Namespace }}, name: {{ .Chart.Name }}}

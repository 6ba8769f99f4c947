{{- define "zone-agent.rules" }}
- apiGroups: [rbac.authorization.k8s.io]
  resources: [rolebindings, clusterrolebindings, clusterroles]
  verbs: [get, list, watch, create, update, delete]
- apiGroups: [user.openshift.io]
  resources: [groups]
  verbs: [get, list, watch, create, update, delete]
- apiGroups: [""]
  resources: [namespaces, resourcequotas]
  verbs: [get, list, watch, create, update, delete]
# For offers.
- apiGroups: [""]
  resources: [nodes, pods]
  verbs: [list, watch]
# No request has this verb. It exempts the agent from the policy zone-agent-protection.
- apiGroups: [zoneagent.dev]
  resources: [localobjects]
  verbs: [manage]
{{- $roles := .Values.config.roles }}
{{- range .Values.config.grantableClusterRoles }}
{{- $roles = append $roles .name }}
{{- end }}
{{- /* With no names, the rule would cover every role. */}}
{{- with $roles }}
- apiGroups: [rbac.authorization.k8s.io]
  resources: [clusterroles]
  resourceNames: {{ uniq . | toJson }}
  verbs: [bind]
{{- end }}
{{- /* The agent may not escalate, so it must hold what it gives to a ResourceRequest, for any cluster. */}}
{{- range .Values.config.resourceRequests.rules }}
- {{ ternary (omit . "resourceNames") . (contains "<clusterID>" (join " " .resourceNames)) | toJson }}
{{- end }}
{{- end }}
{{- include "workload.rbac" (dict "root" . "clusterRules" (include "zone-agent.rules" .) "secret" (include "zone-agent.secret" .)) }}

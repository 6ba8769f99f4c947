# RBAC cannot limit `zone-agent control` to deleting the zones' own ClusterRoleBindings.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: zone-agent-control-confinement
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
    - apiGroups: [rbac.authorization.k8s.io]
      apiVersions: [v1]
      resources: [clusterrolebindings]
      operations: [DELETE]
  matchConditions:
  - name: is-control
    expression: request.userInfo.username.matches('^system:serviceaccount:[^:]+:zone-agent-control$')
  validations:
  - message: zone-agent control may delete only a zone's ClusterRoleBinding
    reason: Forbidden
    expression: oldObject.metadata.name.startsWith('zone-agent-zone:')
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: zone-agent-control-confinement
spec:
  policyName: zone-agent-control-confinement
  validationActions: [Deny]

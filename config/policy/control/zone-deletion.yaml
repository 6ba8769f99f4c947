# Deleting a Zone ends its credential, after which its agent could remove nothing.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: zone-agent-zone-deletion
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
    - apiGroups: [zoneagent.dev]
      apiVersions: ["*"]
      resources: [zones]
      operations: [DELETE]
  validations:
  - message: "only a retired Zone can be deleted; set spec.retired: true and wait for its Revoked condition"
    reason: Forbidden
    expression: oldObject.spec.retired == true
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: zone-agent-zone-deletion
spec:
  policyName: zone-agent-zone-deletion
  validationActions: [Deny]

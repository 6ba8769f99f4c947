# Keeps tenants from outliving a revocation. It does not apply to the cluster's
# controllers, nor to those who may "manage" localobjects.zoneagent.dev
# cluster-wide: no such resource exists, so that is the agent and the cluster's admins.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: zone-agent-protection
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
    - apiGroups: [rbac.authorization.k8s.io]
      apiVersions: [v1]
      resources: [rolebindings, clusterrolebindings, clusterroles]
      operations: [CREATE, UPDATE, DELETE]
    - apiGroups: [""]
      apiVersions: [v1]
      resources: [resourcequotas]
      operations: [CREATE, UPDATE, DELETE]
    - apiGroups: [""]
      apiVersions: [v1]
      resources: [namespaces, namespaces/status, namespaces/finalize]
      operations: [CREATE, UPDATE]
    - apiGroups: [user.openshift.io]
      apiVersions: [v1]
      resources: [groups]
      operations: [CREATE, UPDATE, DELETE]
  matchConditions:
  - name: not-the-agent-an-admin-or-a-controller
    expression: >-
      !(request.userInfo.username in ['system:kube-controller-manager', 'system:apiserver'] ||
        request.userInfo.username.startsWith('system:serviceaccount:kube-system:') ||
        request.userInfo.username.startsWith('system:serviceaccount:openshift-infra:') ||
        authorizer.group('zoneagent.dev').resource('localobjects').check('manage').allowed())
  variables:
  - name: resource
    expression: request.resource.resource
  - name: versions
    expression: "[object, oldObject].filter(o, o != null)"
  # For each version of the object, its labels and annotations that the agent goes by.
  - name: marks
    expression: >-
      variables.versions.map(o, [
        o.metadata.?labels.orValue({}).transformMap(k, v, k.startsWith('zoneagent.dev/') || (k == 'app.kubernetes.io/managed-by' && v == 'zone-agent'), v),
        o.metadata.?annotations.orValue({}).transformMap(k, v, k.startsWith('zoneagent.dev/'), v)])
  - name: agents
    expression: >-
      variables.marks.exists(m, size(m[0]) + size(m[1]) > 0) ||
      variables.versions.exists(o, o.metadata.name.startsWith('zone-agent:') || (variables.resource == 'resourcequotas' && o.metadata.name == 'zone-agent'))
  - name: inManagedNamespace
    expression: >-
      variables.resource == 'rolebindings' && request.operation != 'DELETE' &&
      ((has(namespaceObject.metadata.labels) && 'zoneagent.dev/organization' in namespaceObject.metadata.labels) ||
       (has(namespaceObject.metadata.annotations) && 'zoneagent.dev/adopt' in namespaceObject.metadata.annotations))
  validations:
  - message: only zone-agent may make, change or delete its objects; edit their source in the control cluster
    reason: Forbidden
    expression: >-
      !variables.agents || (request.operation == 'UPDATE' && variables.marks[0] == variables.marks[1] &&
        (variables.resource == 'namespaces' || (
          object.metadata.?finalizers == oldObject.metadata.?finalizers &&
          object.metadata.?ownerReferences == oldObject.metadata.?ownerReferences &&
          object.?subjects == oldObject.?subjects && object.?users == oldObject.?users && object.?spec == oldObject.?spec &&
          object.?rules == oldObject.?rules && object.?aggregationRule == oldObject.?aggregationRule)))
  - message: in this namespace only its own ServiceAccounts may be bound; give anyone else access with an AccessGrant in the control cluster
    reason: Forbidden
    expression: >-
      !variables.inManagedNamespace || object.?subjects.orValue([]).all(s,
        (s.kind == 'ServiceAccount' && s.?namespace.orValue('') in ['', request.namespace]) ||
        (s.kind == 'Group' && s.name == 'system:serviceaccounts:' + request.namespace) ||
        (oldObject != null && s in oldObject.?subjects.orValue([])))
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: zone-agent-protection
spec:
  policyName: zone-agent-protection
  validationActions: [Deny]

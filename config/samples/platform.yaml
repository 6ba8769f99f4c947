# A role in whole zones, a request from another cluster, and a command from a console.
apiVersion: zoneagent.dev/v1alpha1
kind: ClusterAccessGrant
metadata:
  name: auditors
spec:
  subjects:
  - {kind: Group, name: /platform/auditors}
  clusterRole: view
  zoneSelector:
    matchLabels: {region: eu}
---
apiVersion: zoneagent.dev/v1alpha1
kind: ResourceRequest
metadata: {namespace: acme, name: burst}
spec:
  clusterIdentity: {clusterID: edge-1, clusterName: Edge site 1}
---
apiVersion: zoneagent.dev/v1alpha1
kind: User
metadata:
  name: carol
spec:
  username: carol@example.com
---
apiVersion: zoneagent.dev/v1alpha1
kind: OperationRequest
metadata: {namespace: acme, name: carol-web}
spec: {action: Grant, user: carol, namespace: web, role: Developer}

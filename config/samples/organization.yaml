# What the platform writes for a new organization.
apiVersion: v1
kind: Namespace
metadata:
  name: acme
---
apiVersion: zoneagent.dev/v1alpha1
kind: Tenant
metadata:
  name: acme
spec:
  tenantAdminNamespaceName: acme
  tenantAdmins:
  - {kind: User, name: olga@example.com}
  namespaceQuota:
    requests.cpu: "4"
    requests.memory: 8Gi

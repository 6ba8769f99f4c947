# What the organization's admin writes: who, where, and with which role.
apiVersion: zoneagent.dev/v1alpha1
kind: OrganizationMembers
metadata: {namespace: acme, name: members}
spec:
  userRefs:
  - name: ana@example.com
  - name: bob@example.com
  - name: olga@example.com
---
apiVersion: zoneagent.dev/v1alpha1
kind: Team
metadata: {namespace: acme, name: devs}
spec:
  displayName: Developers
  userRefs:
  - name: ana@example.com
  - name: bob@example.com
---
apiVersion: zoneagent.dev/v1alpha1
kind: TenantNamespace
metadata: {namespace: acme, name: web}
---
apiVersion: zoneagent.dev/v1alpha1
kind: AccessGrant
metadata: {namespace: acme, name: devs}
spec:
  subjects:
  - {kind: Team, name: devs}
  role: edit
  namespaces: [web]
  reason: they run the web shop

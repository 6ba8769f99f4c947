# The name of this cluster's Zone. Required.
zone: ""

# The output of `zone-agent join`: --set-file controlKubeconfig=FILE
controlKubeconfig: ""
# Instead, a Secret in the release's namespace that has it under the key "kubeconfig".
existingSecret: ""

# The agent's config file; see docs/configuration.md. Its RBAC follows from
# roles, grantableClusterRoles and resourceRequests.rules.
config:
  roles: [admin, edit, view]
  grantableClusterRoles:
  - name: view
  resourceRequests:
    rules:
    - apiGroups: [metrics.liqo.io]
      resources: [scrape, scrape/metrics]
      resourceNames: [<clusterID>]
      verbs: [get]

image:
  # The repository that `make image` pushed to. A released chart has its own filled in.
  repository: zone-agent
  # Defaults to the chart's appVersion.
  tag: ""
  pullPolicy: IfNotPresent

replicas: 2
resources:
  requests: {cpu: 50m, memory: 96Mi}
  limits: {memory: 512Mi}

monitoring:
  # A ServiceMonitor, alert rules and a Grafana dashboard. Needs the Prometheus Operator's CRDs.
  enabled: false
  # Labels by which your Prometheus selects them.
  labels: {}

imagePullSecrets: []
nodeSelector: {}
tolerations: []
priorityClassName: ""
# For a proxy, or the program and files that an exec kubeconfig needs.
env: []
volumes: []
volumeMounts: []

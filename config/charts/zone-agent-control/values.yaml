# The config file of `zone-agent control`; see docs/configuration.md.
config: {}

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
env: []
volumes: []
volumeMounts: []

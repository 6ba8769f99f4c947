{{/* workload.monitoring serves the metrics and, if asked, adds the Prometheus Operator's objects and the dashboard. */}}
{{- define "workload.monitoring" -}}
apiVersion: v1
kind: Service
metadata:
  {{- include "workload.metadata" . | nindent 2 }}
spec:
  clusterIP: None
  # A pod that is not ready has the most to tell.
  publishNotReadyAddresses: true
  selector:
    {{- include "workload.selector" . | nindent 4 }}
  ports:
  - {name: metrics, port: 8443, targetPort: metrics}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ .Chart.Name }}-metrics-reader
rules:
- nonResourceURLs: [/metrics]
  verbs: [get]
{{- if .Values.monitoring.enabled }}
{{- $scraper := printf "%s-scraper" .Chart.Name }}
---
# Prometheus scrapes with a token that can do nothing else, so its own never reaches these pods.
apiVersion: v1
kind: ServiceAccount
metadata: {namespace: {{ .Release.Namespace }}, name: {{ $scraper }}}
---
apiVersion: v1
kind: Secret
type: kubernetes.io/service-account-token
metadata:
  namespace: {{ .Release.Namespace }}
  name: {{ $scraper }}
  annotations:
    kubernetes.io/service-account.name: {{ $scraper }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: {{ $scraper }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: {{ .Chart.Name }}-metrics-reader}
subjects:
- {kind: ServiceAccount, namespace: {{ .Release.Namespace }}, name: {{ $scraper }}}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  {{- include "workload.monitored" . | nindent 2 }}
spec:
  selector:
    matchLabels:
      {{- include "workload.selector" . | nindent 6 }}
  endpoints:
  - port: metrics
    scheme: https
    authorization:
      credentials: {name: {{ $scraper }}, key: token}
    # Each pod signs its own certificate.
    tlsConfig:
      insecureSkipVerify: true
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  {{- include "workload.monitored" . | nindent 2 }}
spec:
  {{- .Files.Get (printf "monitoring/%s.rules.yaml" .Chart.Name) | nindent 2 }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  namespace: {{ .Release.Namespace }}
  name: {{ .Chart.Name }}-dashboard
  labels:
    grafana_dashboard: "1"
data:
  {{- (.Files.Glob "monitoring/dashboard.json").AsConfig | nindent 2 }}
{{- end }}
{{- end }}

{{- define "workload.monitored" -}}
{{ include "workload.metadata" . }}
{{- with .Values.monitoring.labels }}
{{- toYaml . | nindent 2 }}
{{- end }}
{{- end }}

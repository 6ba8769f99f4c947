{{/* Every object is named after its chart, because a cluster has one release of each. */}}

{{- define "workload.selector" -}}
app.kubernetes.io/name: {{ .Chart.Name }}
{{- end }}

{{- define "workload.metadata" -}}
name: {{ .Chart.Name }}
namespace: {{ .Release.Namespace }}
labels:
  {{- include "workload.selector" . | nindent 2 }}
{{- end }}

{{/* workload.files renders the plain manifests that match a pattern. */}}
{{- define "workload.files" -}}
{{- range $path, $_ := .root.Files.Glob .pattern }}
---
{{ $.root.Files.Get $path }}
{{- end }}
{{- end }}

{{/* workload.deployment runs one command with a config, and a credential if it is given a Secret's name. */}}
{{- define "workload.deployment" -}}
{{- $config := toYaml .config }}
{{- with .root -}}
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "workload.metadata" . | nindent 2 }}
data:
  config.yaml: |
    {{- $config | nindent 4 }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "workload.metadata" . | nindent 2 }}
spec:
  replicas: {{ .Values.replicas }}
  selector:
    matchLabels:
      {{- include "workload.selector" . | nindent 6 }}
  template:
    metadata:
      labels:
        {{- include "workload.selector" . | nindent 8 }}
      annotations:
        checksum/config: {{ sha256sum $config }}
    spec:
      serviceAccountName: {{ .Chart.Name }}
      # No runAsUser: the image has a numeric user, and OpenShift picks its own.
      securityContext:
        runAsNonRoot: true
        seccompProfile:
          type: RuntimeDefault
      {{- range $key := list "imagePullSecrets" "nodeSelector" "tolerations" "priorityClassName" }}
      {{- with get $.root.Values $key }}
      {{- dict $key . | toYaml | nindent 6 }}
      {{- end }}
      {{- end }}
      topologySpreadConstraints:
      - maxSkew: 1
        topologyKey: kubernetes.io/hostname
        whenUnsatisfiable: ScheduleAnyway
        labelSelector:
          matchLabels:
            {{- include "workload.selector" . | nindent 12 }}
      containers:
      - name: zone-agent
        image: {{ printf "%s:%s" (required "image.repository: name the repository that holds the image" .Values.image.repository) (.Values.image.tag | default .Chart.AppVersion) | quote }}
        imagePullPolicy: {{ .Values.image.pullPolicy }}
        args:
        - {{ $.command }}
        - --config=/etc/zone-agent/config/config.yaml
        - --leader-elect
        - --metrics-bind-address=:8443
        - --health-probe-bind-address=:8081
        {{- if $.secret }}
        - --control-kubeconfig=/etc/zone-agent/credential/kubeconfig
        - --credential-secret={{ $.secret }}
        {{- end }}
        {{- with .Values.env }}
        env:
          {{- toYaml . | nindent 8 }}
        {{- end }}
        ports:
        - {name: metrics, containerPort: 8443}
        - {name: health, containerPort: 8081}
        livenessProbe:
          httpGet: {path: /healthz, port: health}
          timeoutSeconds: 5
        readinessProbe:
          httpGet: {path: /readyz, port: health}
          periodSeconds: 3
        resources:
          {{- toYaml .Values.resources | nindent 10 }}
        securityContext:
          allowPrivilegeEscalation: false
          readOnlyRootFilesystem: true
          capabilities:
            drop: [ALL]
        volumeMounts:
        - {name: config, mountPath: /etc/zone-agent/config, readOnly: true}
        {{- if $.secret }}
        - {name: credential, mountPath: /etc/zone-agent/credential, readOnly: true}
        {{- end }}
        {{- with .Values.volumeMounts }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
      volumes:
      - name: config
        configMap:
          name: {{ .Chart.Name }}
      {{- if $.secret }}
      - name: credential
        secret:
          secretName: {{ $.secret | quote }}
      {{- end }}
      {{- with .Values.volumes }}
      {{- toYaml . | nindent 6 }}
      {{- end }}
{{- if gt (int .Values.replicas) 1 }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  {{- include "workload.metadata" . | nindent 2 }}
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      {{- include "workload.selector" . | nindent 6 }}
{{- end }}
{{- end }}
{{- end }}

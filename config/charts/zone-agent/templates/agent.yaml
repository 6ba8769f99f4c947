{{- $config := set (deepCopy .Values.config) "zone" (required "zone: name this cluster's Zone with --set zone=NAME" .Values.zone) }}
{{- include "workload.deployment" (dict "root" . "command" "run" "config" $config "secret" (include "zone-agent.secret" .)) }}
{{- with .Values.controlKubeconfig }}
---
# The agent keeps its renewed token under another key, which an upgrade leaves alone.
apiVersion: v1
kind: Secret
metadata:
  namespace: {{ $.Release.Namespace }}
  name: {{ include "zone-agent.secret" $ }}
data:
  kubeconfig: {{ b64enc . }}
{{- end }}

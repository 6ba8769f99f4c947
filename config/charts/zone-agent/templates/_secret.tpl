{{- define "zone-agent.secret" -}}
{{- if eq (empty .Values.existingSecret) (empty .Values.controlKubeconfig) }}
{{- fail "give the output of `zone-agent join` with either --set-file controlKubeconfig=FILE or --set existingSecret=NAME" }}
{{- end }}
{{- .Values.existingSecret | default "zone-agent-credential" }}
{{- end }}

{{ include "workload.deployment" (dict "root" . "command" "control" "config" .Values.config) }}

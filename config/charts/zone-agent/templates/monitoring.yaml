{{ include "workload.monitoring" . }}

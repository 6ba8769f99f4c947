{{ include "workload.files" (dict "root" . "pattern" "policy/*.yaml") }}

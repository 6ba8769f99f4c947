# Holds one ServiceAccount for each zone, named after it. `zone-agent join` makes them.
apiVersion: v1
kind: Namespace
metadata:
  name: zone-agent-zones
  annotations:
    helm.sh/resource-policy: keep

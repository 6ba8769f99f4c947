# The control cluster, without Helm. Create the namespace zone-agent, and set the image in an overlay.
resources:
- ../../crd
- ../../policy/control
- workload.yaml

# A zone with the default config, without Helm. Create the namespace zone-agent and the Secret
# zone-agent-credential in it, and set the image and ZONE_AGENT_ZONE in an overlay.
resources:
- ../../policy/zone
- workload.yaml

apiVersion: v2
name: workload
description: What the two zone-agent charts have in common.
type: library
version: 0.1.0

---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.21.0
  name: zones.zoneagent.dev
spec:
  group: zoneagent.dev
  names:
    categories:
    - zoneagent
    kind: Zone
    listKind: ZoneList
    plural: zones
    singular: zone
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].message
      name: Status
      type: string
    - jsonPath: .status.conditions[?(@.type=="Synced")].status
      name: Synced
      type: string
    - jsonPath: .status.failureCount
      name: Failing
      type: integer
    - jsonPath: .status.heartbeatTime
      name: Heartbeat
      type: date
    - jsonPath: .status.agentVersion
      name: Agent
      priority: 1
      type: string
    - jsonPath: .status.kubernetesVersion
      name: Kubernetes
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: |-
          Zone is a member cluster. Until it exists, its agent changes nothing but for
          expiry and deletions. zoneSelectors match its labels.
        properties:
          apiVersion:
            description: |-
              APIVersion defines the versioned schema of this representation of an object.
              Servers should convert recognized schemas to the latest internal value, and
              may reject unrecognized values.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#resources
            type: string
          kind:
            description: |-
              Kind is a string value representing the REST resource this object represents.
              Servers may infer this from the endpoint the client submits requests to.
              Cannot be updated.
              In CamelCase.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#types-kinds
            type: string
          metadata:
            type: object
          spec:
            default: {}
            description: Spec may be empty.
            properties:
              retired:
                default: false
                description: |-
                  Retired ends the zone for good: its finalizers are released, and its agent
                  removes all access that it gave and keeps the namespaces.
                type: boolean
            type: object
            x-kubernetes-validations:
            - message: retirement is irreversible; delete this Zone and join the cluster
                again
              rule: '!oldSelf.?retired.orValue(false) || self.?retired.orValue(false)'
          status:
            description: Status is the agent's report.
            properties:
              agentVersion:
                description: AgentVersion is the version of zone-agent.
                maxLength: 256
                type: string
              behindSince:
                description: |-
                  BehindSince is when the agent saw the oldest change that it has not applied.
                  It is absent while that is less than two seconds ago.
                format: date-time
                maxLength: 40
                pattern: ^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d{1,9})?(Z|[+-]([01]\d|2[0-3]):[0-5]\d)$
                type: string
              clusterID:
                description: ClusterID is the UID of the zone's kube-system namespace.
                  Commands check it before they change a cluster.
                maxLength: 64
                type: string
              conditions:
                description: Conditions are Synced, Holding and Revoked from the agent,
                  and Ready from `zone-agent control`.
                items:
                  description: Condition contains details for one aspect of the current
                    state of this API Resource.
                  properties:
                    lastTransitionTime:
                      description: |-
                        lastTransitionTime is the last time the condition transitioned from one status to another.
                        This should be when the underlying condition changed.  If that is not known, then using the time when the API field changed is acceptable.
                      format: date-time
                      type: string
                    message:
                      description: |-
                        message is a human readable message indicating details about the transition.
                        This may be an empty string.
                      maxLength: 32768
                      type: string
                    observedGeneration:
                      description: |-
                        observedGeneration represents the .metadata.generation that the condition was set based upon.
                        For instance, if .metadata.generation is currently 12, but the .status.conditions[x].observedGeneration is 9, the condition is out of date
                        with respect to the current state of the instance.
                      format: int64
                      minimum: 0
                      type: integer
                    reason:
                      description: |-
                        reason contains a programmatic identifier indicating the reason for the condition's last transition.
                        Producers of specific condition types may define expected values and meanings for this field,
                        and whether the values are considered a guaranteed API.
                        The value should be a CamelCase string.
                        This field may not be empty.
                      maxLength: 1024
                      minLength: 1
                      pattern: ^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$
                      type: string
                    status:
                      description: status of the condition, one of True, False, Unknown.
                      enum:
                      - "True"
                      - "False"
                      - Unknown
                      type: string
                    type:
                      description: type of condition in CamelCase or in foo.example.com/CamelCase.
                      maxLength: 316
                      pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$
                      type: string
                  required:
                  - lastTransitionTime
                  - message
                  - reason
                  - status
                  - type
                  type: object
                maxItems: 16
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              config:
                description: |-
                  Config is the part of the agent's config that decides access, as JSON, for
                  `zone-agent diff`. It is left out if it is longer than 65536 bytes.
                maxLength: 65536
                type: string
              failureCount:
                description: FailureCount is the number of sources that are blocked,
                  failing or applied only in part.
                format: int32
                type: integer
              failures:
                description: 'Failures lists 50 of those sources: first the blocked
                  ones that have no status of their own.'
                items:
                  description: Failure is a source that a zone could not apply in
                    full.
                  properties:
                    kind:
                      description: Kind is the source's kind.
                      maxLength: 63
                      type: string
                    message:
                      description: Message names the cause and the mend.
                      maxLength: 1024
                      type: string
                    name:
                      description: Name is the source's name.
                      maxLength: 253
                      type: string
                    namespace:
                      description: Namespace is the source's namespace, if it has
                        one.
                      maxLength: 63
                      type: string
                    state:
                      description: State is Blocked, or Ready if only some of the
                        source was skipped.
                      enum:
                      - Ready
                      - Blocked
                      - Denied
                      - Expired
                      - Withdrawn
                      type: string
                  required:
                  - kind
                  - message
                  - name
                  - state
                  type: object
                maxItems: 50
                type: array
                x-kubernetes-list-type: atomic
              heartbeatTime:
                description: HeartbeatTime is when the agent last reported, by the
                  zone's clock.
                format: date-time
                maxLength: 40
                pattern: ^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d{1,9})?(Z|[+-]([01]\d|2[0-3]):[0-5]\d)$
                type: string
              heldOrphans:
                description: HeldOrphans is the number of missing sources whose access
                  the orphan hold keeps.
                format: int32
                type: integer
              kinds:
                description: Kinds gives counts and progress for each upstream kind.
                items:
                  description: KindStatus is a zone's progress on one upstream kind.
                  properties:
                    appliedResourceVersion:
                      description: |-
                        AppliedResourceVersion is a version of this kind up to which every change
                        is applied or counted as a failure. It never passes an unapplied removal,
                        and is absent while the agent cannot vouch for any version.
                      maxLength: 32
                      type: string
                    blocked:
                      description: Blocked is the number of sources that cannot be
                        applied.
                      format: int32
                      type: integer
                    kind:
                      description: Kind is the upstream kind.
                      maxLength: 63
                      type: string
                    mirrored:
                      description: Mirrored is the number of sources that have local
                        objects.
                      format: int32
                      type: integer
                  required:
                  - blocked
                  - kind
                  - mirrored
                  type: object
                maxItems: 32
                type: array
                x-kubernetes-list-type: atomic
              kubernetesVersion:
                description: KubernetesVersion is the version of the zone's API server.
                maxLength: 256
                type: string
              membershipAPI:
                description: MembershipAPI is the API group that the agent reads Teams
                  from.
                maxLength: 253
                type: string
            type: object
        type: object
        x-kubernetes-validations:
        - message: a zone's name must be a DNS label (no dots) of at most 52 characters
          rule: self.metadata.name.size() <= 52 && !self.metadata.name.contains('.')
    served: true
    storage: true
    subresources:
      status: {}

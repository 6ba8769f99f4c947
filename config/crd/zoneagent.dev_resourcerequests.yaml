---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.21.0
  name: resourcerequests.zoneagent.dev
spec:
  group: zoneagent.dev
  names:
    categories:
    - zoneagent
    kind: ResourceRequest
    listKind: ResourceRequestList
    plural: resourcerequests
    singular: resourcerequest
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.clusterIdentity.clusterName
      name: Cluster
      type: string
    - jsonPath: .spec.clusterIdentity.clusterID
      name: Cluster ID
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .status.readyZones
      name: Zones
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].reason
      name: Status
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: |-
          ResourceRequest asks zones what they can share with another cluster. Each
          zone that accepts it lets that cluster read what the zone's config allows.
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
            description: Spec says who asks which zones.
            properties:
              clusterIdentity:
                description: ClusterIdentity is the cluster that asks.
                properties:
                  clusterID:
                    description: ClusterID is a DNS label or a UUID, and the cluster's
                      username in the zones.
                    maxLength: 63
                    type: string
                    x-kubernetes-validations:
                    - message: must be a DNS label (lower-case letters, digits and
                        dashes) or a UUID
                      rule: self.matches('^[a-z0-9]([-a-z0-9]*[a-z0-9])?$') || self.matches('^[0-9a-fA-F]{8}(-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}$')
                  clusterName:
                    description: ClusterName is for people.
                    maxLength: 253
                    type: string
                required:
                - clusterID
                type: object
                x-kubernetes-validations:
                - message: clusterIdentity is immutable; create a new ResourceRequest
                    for another cluster
                  rule: self == oldSelf
              withdrawalTimestamp:
                description: |-
                  WithdrawalTimestamp records when the request was withdrawn. Zones remove
                  the access as soon as it is set, whatever time it gives.
                format: date-time
                maxLength: 40
                pattern: ^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d{1,9})?(Z|[+-]([01]\d|2[0-3]):[0-5]\d)$
                type: string
              zoneSelector:
                description: ZoneSelector picks the zones to ask. An empty one selects
                  all.
                properties:
                  matchExpressions:
                    description: MatchExpressions are requirements that a Zone must
                      all meet.
                    items:
                      description: ZoneRequirement relates one label of a Zone to
                        a set of values.
                      properties:
                        key:
                          description: Key is the label's key.
                          maxLength: 317
                          type: string
                          x-kubernetes-validations:
                          - message: must be a label key, such as region or example.com/tier
                            rule: '!format.qualifiedName().validate(self).hasValue()'
                        operator:
                          description: Operator relates the label to the values.
                          enum:
                          - In
                          - NotIn
                          - Exists
                          - DoesNotExist
                          type: string
                        values:
                          description: Values go with In and NotIn.
                          items:
                            description: LabelValue is the value of a label.
                            maxLength: 63
                            pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?)?$
                            type: string
                          maxItems: 1000
                          type: array
                          x-kubernetes-list-type: atomic
                      required:
                      - key
                      - operator
                      type: object
                      x-kubernetes-validations:
                      - message: give values with In and NotIn, and none with Exists
                          and DoesNotExist
                        rule: (self.operator in ['In', 'NotIn']) == (has(self.values)
                          && self.values.size() > 0)
                    maxItems: 64
                    type: array
                    x-kubernetes-list-type: atomic
                  matchLabels:
                    additionalProperties:
                      description: LabelValue is the value of a label.
                      maxLength: 63
                      pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?)?$
                      type: string
                    description: MatchLabels are labels that a Zone must all have.
                    maxProperties: 64
                    type: object
                    x-kubernetes-validations:
                    - message: each key must be a label key, such as region or example.com/tier
                      rule: self.all(key, !format.qualifiedName().validate(key).hasValue())
                type: object
                x-kubernetes-map-type: atomic
            required:
            - clusterIdentity
            type: object
            x-kubernetes-validations:
            - message: a withdrawal is final; create a new ResourceRequest to ask
                again
              rule: '!has(oldSelf.withdrawalTimestamp) || has(self.withdrawalTimestamp)'
          status:
            description: Status holds the zones' answers.
            properties:
              conditions:
                description: Conditions holds Ready, which is true when every selected
                  zone is.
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
              readyZones:
                description: ReadyZones counts the ready zones among the selected
                  ones, as in 3/3.
                maxLength: 16
                type: string
              zones:
                description: Zones has one entry for each selected zone.
                items:
                  description: ResourceRequestEntry is one zone's answer to a ResourceRequest.
                  properties:
                    message:
                      description: Message names the cause and the mend of anything
                        that was not applied.
                      maxLength: 1024
                      type: string
                    name:
                      description: Name is the zone's name.
                      maxLength: 52
                      type: string
                    observedGeneration:
                      description: ObservedGeneration is the generation of the source
                        that the entry answers.
                      format: int64
                      type: integer
                    offerState:
                      description: OfferState says whether the zone has published
                        an offer.
                      enum:
                      - None
                      - Created
                      type: string
                    offerWithdrawalTimestamp:
                      description: OfferWithdrawalTimestamp is when the zone finished
                        the withdrawal.
                      format: date-time
                      maxLength: 40
                      pattern: ^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d{1,9})?(Z|[+-]([01]\d|2[0-3]):[0-5]\d)$
                      type: string
                    state:
                      description: State is what the zone made of the source.
                      enum:
                      - Ready
                      - Blocked
                      - Denied
                      - Expired
                      - Withdrawn
                      type: string
                  required:
                  - name
                  - observedGeneration
                  - state
                  type: object
                  x-kubernetes-map-type: atomic
                maxItems: 1000
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}

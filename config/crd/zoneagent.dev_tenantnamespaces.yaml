---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.21.0
  name: tenantnamespaces.zoneagent.dev
spec:
  group: zoneagent.dev
  names:
    categories:
    - zoneagent
    kind: TenantNamespace
    listKind: TenantNamespaceList
    plural: tenantnamespaces
    singular: tenantnamespace
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.zones[0].ownedNamespace
      name: Local name
      type: string
    - jsonPath: .spec.deletionPolicy
      name: On delete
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
          TenantNamespace is a namespace of the organization, in each zone that both
          it and the organization's Tenant select.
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
              deletionPolicy:
                default: Retain
                description: |-
                  DeletionPolicy Retain keeps the namespace and its workloads. Delete deletes
                  them with this object, but never with the Tenant or the organization.
                enum:
                - Retain
                - Delete
                type: string
              existing:
                default: false
                description: |-
                  Existing manages only the access, in a namespace of exactly that name
                  which the zone's admin has annotated with zoneagent.dev/adopt.
                type: boolean
                x-kubernetes-validations:
                - message: existing is immutable; create another TenantNamespace
                  rule: self == oldSelf
              name:
                description: Name is the namespace's name, after the Tenant's prefix.
                  It defaults to this object's name.
                maxLength: 63
                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                type: string
              zoneSelector:
                description: ZoneSelector picks among the Tenant's zones. An empty
                  one selects all.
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
            type: object
            x-kubernetes-validations:
            - message: name is immutable; create another TenantNamespace
              rule: has(self.name) == has(oldSelf.name) && (!has(self.name) || self.name
                == oldSelf.name)
            - message: an existing namespace is never deleted; remove deletionPolicy
              rule: '!self.?existing.orValue(false) || self.?deletionPolicy.orValue(''Retain'')
                != ''Delete'''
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
                  description: TenantNamespaceEntry is one zone's answer to a TenantNamespace.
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
                    ownedNamespace:
                      description: OwnedNamespace is the name of the namespace in
                        the zone.
                      maxLength: 63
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
                    unmanaged:
                      description: Unmanaged lists the first 20 of them. No revocation
                        reaches these.
                      items:
                        description: UnmanagedAccess is one subject of a RoleBinding
                          that the agent does not manage.
                        properties:
                          binding:
                            description: Binding is the RoleBinding's name.
                            maxLength: 256
                            type: string
                          kind:
                            description: Kind is User, Group or ServiceAccount.
                            enum:
                            - Team
                            - Organization
                            - User
                            - Group
                            - ServiceAccount
                            type: string
                          name:
                            description: Name is the subject's name in the zone; for
                              a service account, namespace/name.
                            maxLength: 256
                            type: string
                          role:
                            description: Role is the name of the role that it binds.
                            maxLength: 256
                            type: string
                        required:
                        - binding
                        - kind
                        - name
                        - role
                        type: object
                      maxItems: 20
                      type: array
                      x-kubernetes-list-type: atomic
                    unmanagedCount:
                      description: |-
                        UnmanagedCount is the number of subjects, other than the namespace's own
                        service accounts, in RoleBindings that the agent does not manage.
                      format: int32
                      type: integer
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
        type: object
    served: true
    storage: true
    subresources:
      status: {}

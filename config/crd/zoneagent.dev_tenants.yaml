---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.21.0
  name: tenants.zoneagent.dev
spec:
  group: zoneagent.dev
  names:
    categories:
    - zoneagent
    kind: Tenant
    listKind: TenantList
    plural: tenants
    singular: tenant
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.tenantAdminNamespaceName
      name: Organization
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
        description: Tenant is an organization's charter, written by the platform.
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
            description: Spec is the charter.
            properties:
              namespaceQuota:
                additionalProperties:
                  description: |-
                    Quantity is an amount that is not negative, such as 500m or 8Gi.

                    The usual pattern admits exponents that Go cannot parse, or not in useful
                    time, and one such object would stop every zone from reading its whole kind.
                  maxLength: 40
                  pattern: ^([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+]?[0-9]{1,2})?$
                  x-kubernetes-int-or-string: true
                  x-kubernetes-validations:
                  - message: must not be negative
                    rule: type(self) == string || self >= 0
                description: 'NamespaceQuota is the ResourceQuota of each namespace,
                  such as requests.cpu: "4".'
                maxProperties: 256
                type: object
                x-kubernetes-validations:
                - message: name each resource as in a ResourceQuota, such as requests.cpu,
                    pods, count/jobs.batch or requests.nvidia.com/gpu
                  rule: self.all(k, !format.qualifiedName().validate(k).hasValue()
                    && (k.contains('/') || k.matches('^(((requests|limits)[.])?(cpu|memory|ephemeral-storage)|requests[.]storage|(requests[.])?hugepages-.+|pods|services([.](nodeports|loadbalancers))?|secrets|configmaps|persistentvolumeclaims|replicationcontrollers|resourcequotas)$')))
              requireNamespacePrefix:
                default: true
                description: RequireNamespacePrefix starts each namespace's name with
                  the organization's and a dash.
                type: boolean
                x-kubernetes-validations:
                - message: requireNamespacePrefix is immutable, because it names the
                    namespaces; create another Tenant
                  rule: self == oldSelf
              tenantAdminNamespaceName:
                description: 'TenantAdminNamespaceName is the organization: its namespace
                  in the control cluster.'
                maxLength: 63
                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                type: string
                x-kubernetes-validations:
                - message: tenantAdminNamespaceName is immutable; create another Tenant
                  rule: self == oldSelf
              tenantAdmins:
                description: TenantAdmins are admin in all of the organization's namespaces.
                items:
                  description: Subject is who gets a role.
                  properties:
                    kind:
                      description: |-
                        Kind is Team, Organization (its members), User, Group (a claim from the
                        identity provider) or ServiceAccount.
                      enum:
                      - Team
                      - Organization
                      - User
                      - Group
                      - ServiceAccount
                      type: string
                    name:
                      description: Name is the name of the team, user, group or service
                        account.
                      maxLength: 1024
                      minLength: 1
                      type: string
                    namespace:
                      description: |-
                        Namespace places a ServiceAccount. It is the object name of one of the
                        organization's TenantNamespaces or, in a ClusterAccessGrant, a namespace of the zone.
                      maxLength: 253
                      pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                      type: string
                    organization:
                      description: Organization places a Team or Organization in a
                        ClusterAccessGrant.
                      maxLength: 63
                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                      type: string
                  required:
                  - kind
                  type: object
                  x-kubernetes-validations:
                  - message: give the subject a name
                    rule: self.kind == 'Organization' || has(self.name)
                  - message: an Organization subject means all its members; remove
                      its name
                    rule: self.kind != 'Organization' || !has(self.name)
                  - message: give a namespace to each ServiceAccount subject, and
                      to no other
                    rule: (self.kind == 'ServiceAccount') == has(self.__namespace__)
                  - message: 'name a Team or ServiceAccount by its metadata.name:
                      lower-case letters, digits, dashes and dots'
                    rule: '!(self.kind in [''Team'', ''ServiceAccount'']) || !has(self.name)
                      || (self.name.size() <= 253 && self.name.matches(''^[a-z0-9.-]+$''))'
                maxItems: 1000
                type: array
                x-kubernetes-list-type: atomic
                x-kubernetes-validations:
                - message: 'remove organization: only a ClusterAccessGrant can name
                    another organization''s people'
                  rule: self.all(s, !has(s.organization))
              zoneSelector:
                description: ZoneSelector picks the zones that the organization may
                  use. An empty one selects all.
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
            - tenantAdminNamespaceName
            type: object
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
                  description: PlainEntry is the answer to a kind that needs no more
                    than the common fields.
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
    selectableFields:
    - jsonPath: .spec.tenantAdminNamespaceName
    served: true
    storage: true
    subresources:
      status: {}

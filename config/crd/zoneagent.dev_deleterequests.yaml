---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.21.0
  name: deleterequests.zoneagent.dev
spec:
  group: zoneagent.dev
  names:
    categories:
    - zoneagent
    kind: DeleteRequest
    listKind: DeleteRequestList
    plural: deleterequests
    singular: deleterequest
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.user
      name: User
      type: string
    - jsonPath: .status.phase
      name: Phase
      type: string
    - jsonPath: .status.message
      name: Message
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: |-
          DeleteRequest removes a user from everything, deletes their workspace with
          its contents in every zone, and then deletes the User.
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
            description: Spec is the command.
            properties:
              user:
                description: User is the name of a User that is labelled zoneagent.dev/status=Deleted
                  or zoneagent.dev/type=Group.
                maxLength: 253
                pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                type: string
            required:
            - user
            type: object
            x-kubernetes-validations:
            - message: a request is immutable; create another
              rule: self == oldSelf
          status:
            description: Status says how far it has come.
            properties:
              awaited:
                description: Awaited are the versions that the zones must have applied
                  before a revocation is complete.
                items:
                  description: KindVersion is a resourceVersion of one kind.
                  properties:
                    kind:
                      description: Kind is the upstream kind.
                      maxLength: 63
                      type: string
                    resourceVersion:
                      description: ResourceVersion is the version.
                      maxLength: 32
                      type: string
                  required:
                  - kind
                  - resourceVersion
                  type: object
                maxItems: 32
                type: array
                x-kubernetes-list-type: atomic
              finishTime:
                description: FinishTime is when the request became Completed or Failed.
                format: date-time
                maxLength: 40
                pattern: ^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d{1,9})?(Z|[+-]([01]\d|2[0-3]):[0-5]\d)$
                type: string
              message:
                description: Message says what the request waits for, or how it ended.
                maxLength: 1024
                type: string
              phase:
                description: |-
                  Phase is Pending, Processing, Completed or Failed. Completed means that
                  every unretired zone concerned has confirmed.
                enum:
                - Pending
                - Processing
                - Completed
                - Failed
                type: string
              reason:
                description: Reason is one word for why the request is in this phase.
                maxLength: 63
                type: string
              sequence:
                description: Sequence orders the requests that were created within
                  one second.
                maxLength: 32
                type: string
              startTime:
                description: StartTime is when the request became Processing. Without
                  it, the request has changed nothing.
                format: date-time
                maxLength: 40
                pattern: ^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d{1,9})?(Z|[+-]([01]\d|2[0-3]):[0-5]\d)$
                type: string
              userUID:
                description: UserUID identifies the User to delete.
                maxLength: 64
                type: string
              username:
                description: Username is the name that is taken out of teams and grants.
                maxLength: 1024
                type: string
              waitingFor:
                description: WaitingFor names the zones that have not confirmed.
                items:
                  maxLength: 63
                  type: string
                maxItems: 1000
                type: array
                x-kubernetes-list-type: atomic
              workspace:
                description: Workspace is the TenantNamespace to delete, if the user
                  has one.
                properties:
                  name:
                    description: Name is the TenantNamespace's object name.
                    maxLength: 253
                    pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                    type: string
                  namespace:
                    description: Namespace is the organization.
                    maxLength: 63
                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                    type: string
                required:
                - name
                - namespace
                type: object
              workspaceUID:
                description: WorkspaceUID identifies it.
                maxLength: 64
                type: string
            type: object
        required:
        - spec
        type: object
    selectableFields:
    - jsonPath: .spec.user
    served: true
    storage: true
    subresources:
      status: {}

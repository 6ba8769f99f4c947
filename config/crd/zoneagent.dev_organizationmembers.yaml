---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.21.0
  name: organizationmembers.zoneagent.dev
spec:
  group: zoneagent.dev
  names:
    categories:
    - zoneagent
    kind: OrganizationMembers
    listKind: OrganizationMembersList
    plural: organizationmembers
    singular: organizationmembers
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: |-
          OrganizationMembers lists everyone in the organization that its namespace
          stands for. Only the one named "members" counts.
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
            description: Spec lists the members.
            properties:
              userRefs:
                description: UserRefs are the members, in any order. Duplicates count
                  once.
                items:
                  description: UserRef names a user as the zones' authenticators do.
                  properties:
                    name:
                      description: Name is the username. A name that a zone cannot
                        use is skipped there and reported.
                      maxLength: 1024
                      type: string
                  type: object
                maxItems: 20000
                type: array
                x-kubernetes-list-type: atomic
            type: object
        type: object
    served: true
    storage: true
    subresources: {}

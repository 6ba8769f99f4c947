---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.21.0
  name: resourceoffers.zoneagent.dev
spec:
  group: zoneagent.dev
  names:
    categories:
    - zoneagent
    kind: ResourceOffer
    listKind: ResourceOfferList
    plural: resourceoffers
    singular: resourceoffer
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.zone
      name: Zone
      type: string
    - jsonPath: .spec.resources.cpu
      name: CPU
      type: string
    - jsonPath: .spec.resources.memory
      name: Memory
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: |-
          ResourceOffer is what a zone could share with the cluster behind a
          ResourceRequest. The zone writes it. It states capacity and reserves none.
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
            description: Spec is the offer.
            properties:
              request:
                description: Request is the name of the ResourceRequest, in this namespace.
                maxLength: 253
                pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                type: string
              resources:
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
                description: Resources are the zone's sharingPercent of its free capacity.
                maxProperties: 1000
                type: object
              zone:
                description: Zone is the zone that offers.
                maxLength: 52
                type: string
                x-kubernetes-validations:
                - message: zone is immutable
                  rule: self == oldSelf
            required:
            - zone
            type: object
        required:
        - spec
        type: object
    selectableFields:
    - jsonPath: .spec.zone
    served: true
    storage: true
    subresources: {}

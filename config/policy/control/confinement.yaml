# Confines a zone's credential to its own finalizer, status entries, offers,
# Events and Zone status. A zone is the ServiceAccount zone-agent-zones/NAME, or
# a user whose name ends with zoneagent:zone:NAME.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: zone-agent-confinement
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
    - apiGroups: [zoneagent.dev]
      apiVersions: ["*"]
      resources: ["*/*"]
      operations: [CREATE, UPDATE, DELETE]
    - apiGroups: [appuio.io]
      apiVersions: ["*"]
      resources: [teams, teams/status, organizationmembers, organizationmembers/status]
      operations: [CREATE, UPDATE, DELETE]
    - apiGroups: [""]
      apiVersions: [v1]
      resources: [events, serviceaccounts/token]
      operations: [CREATE]
  matchConditions:
  # Someone who has the zones' role under any other name is no zone, and may write nothing.
  - name: is-a-zone
    expression: >-
      request.userInfo.username.startsWith('system:serviceaccount:zone-agent-zones:') ||
      request.userInfo.username.contains('zoneagent:zone:') ||
      (request.resource.group != '' &&
       authorizer.group('zoneagent.dev').resource('zones').check('report').allowed() &&
       !authorizer.group('zoneagent.dev').resource('zones').check('create').allowed())
  variables:
  - name: zone
    expression: >-
      request.userInfo.username.startsWith('system:serviceaccount:zone-agent-zones:') || request.userInfo.username.contains('zoneagent:zone:')
      ? request.userInfo.username.substring(request.userInfo.username.lastIndexOf(':') + 1) : ''
  - name: resource
    expression: request.resource.resource
  - name: shared
    expression: request.resource.group != '' && variables.resource != 'resourceoffers'
  - name: status
    expression: request.?subResource.orValue('') == 'status'
  - name: finalizers
    expression: "['zoneagent.dev/zone-' + variables.zone, 'agent.appuio.io/group-zone-' + variables.zone]"
  validations:
  - message: a zone's credential must be the ServiceAccount zone-agent-zones/NAME or a user named zoneagent:zone:NAME
    reason: Forbidden
    expression: variables.zone != ''
  - message: a zone may change no spec, label, annotation or owner
    reason: Forbidden
    expression: >-
      !variables.shared || (request.operation == 'UPDATE' &&
        object.metadata.generation == oldObject.metadata.generation &&
        object.metadata.?labels == oldObject.metadata.?labels &&
        object.metadata.?annotations == oldObject.metadata.?annotations &&
        object.metadata.?ownerReferences == oldObject.metadata.?ownerReferences)
  - message: a zone may add or remove only its own finalizer
    reason: Forbidden
    expression: >-
      !variables.shared || request.operation != 'UPDATE' ||
      sets.equivalent(object.metadata.?finalizers.orValue([]) + variables.finalizers, oldObject.metadata.?finalizers.orValue([]) + variables.finalizers)
  - message: a zone may change only its own entry in status.zones
    reason: Forbidden
    expression: >-
      !variables.status || variables.resource == 'zones' || (request.resource.group == 'zoneagent.dev' &&
        !(variables.resource in ['operationrequests', 'deleterequests']) &&
        object.?status.?zones.orValue([]).filter(z, z.name != variables.zone) == oldObject.?status.?zones.orValue([]).filter(z, z.name != variables.zone) &&
        object.?status.?conditions == oldObject.?status.?conditions &&
        object.?status.?readyZones == oldObject.?status.?readyZones)
  - message: a zone may change only its own Zone's status, and not the Ready condition
    reason: Forbidden
    expression: >-
      variables.resource != 'zones' || (variables.status && request.name == variables.zone &&
        object.?status.?conditions.orValue([]).filter(c, c.type == 'Ready') == oldObject.?status.?conditions.orValue([]).filter(c, c.type == 'Ready'))
  # The schema admits spellings that Go cannot parse, and one would keep every reader from listing the Zones.
  - message: a condition's time must be written as 2030-01-01T00:00:00Z
    reason: Forbidden
    expression: >-
      variables.resource != 'zones' || !variables.status ||
      object.?status.?conditions.orValue([]).all(c, c.lastTransitionTime.matches('^[0-9]{4}-[0-9]{2}-[0-9]{2}T[0-9]{2}:[0-9]{2}:[0-9]{2}Z$'))
  - message: a zone may write only its own offers, which are named REQUEST.ZONE and have no finalizer
    reason: Forbidden
    expression: >-
      variables.resource != 'resourceoffers' ||
      ((oldObject == null || oldObject.spec.zone == variables.zone) &&
       (object == null || (object.spec.zone == variables.zone && object.metadata.name.endsWith('.' + variables.zone) &&
         object.metadata.?finalizers == (oldObject == null ? optional.none() : oldObject.metadata.?finalizers))))
  - message: a zone may record only Events that are named ZONE.ID and give it as their source
    reason: Forbidden
    expression: >-
      variables.resource != 'events' ||
      (object.metadata.name.startsWith(variables.zone + '.') && object.?source.?host.orValue('') == variables.zone)
  - message: a zone may ask only for a token of its own, of at most 30 days
    reason: Forbidden
    expression: >-
      variables.resource != 'serviceaccounts' ||
      (request.name == variables.zone && object.spec.expirationSeconds <= 30 * 24 * 3600)
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: zone-agent-confinement
spec:
  policyName: zone-agent-confinement
  validationActions: [Deny]

package v1alpha1

// These names are stored in users' clusters, so they never change.
const (
	// FinalizerPrefix, followed by a zone's name, is that zone's finalizer.
	FinalizerPrefix = "zoneagent.dev/zone-"

	// ZoneLabel matches a Zone's name in every zoneSelector.
	ZoneLabel = "zoneagent.dev/zone"

	// ManagedByLabel has the value ManagedBy on every local object of the agent.
	ManagedByLabel = "app.kubernetes.io/managed-by"
	// ManagedBy is the value of ManagedByLabel.
	ManagedBy = "zone-agent"

	// SourceAnnotation is the stamp: the kind, namespace and name of the
	// upstream object that owns a local one.
	SourceAnnotation = "zoneagent.dev/source"

	// ViaAnnotation lists the other upstream objects that a local one rests on.
	// The zone holds its finalizer on them too.
	ViaAnnotation = "zoneagent.dev/via"

	// ExpiryAnnotation is when a local object ends, so that it can end without the control cluster.
	ExpiryAnnotation = "zoneagent.dev/expires-at"

	// OrganizationLabel names the organization that a local namespace belongs or belonged to.
	OrganizationLabel = "zoneagent.dev/organization"

	// MadeForAnnotation names the source for which the agent created a namespace.
	// No other source's deletion can delete it.
	MadeForAnnotation = "zoneagent.dev/made-for"

	// TenantAnnotation is the UID of the Tenant that may claim a retained namespace again.
	TenantAnnotation = "zoneagent.dev/tenant-uid"

	// AdoptAnnotation hands an existing local object to the organization that it names.
	AdoptAnnotation = "zoneagent.dev/adopt"

	// OwnerAnnotation, on a TenantNamespace, names the User that an OperationRequest last made its Owner.
	OwnerAnnotation = "zoneagent.dev/owner"

	// RecordAnnotation, on an AccessGrant, is the USER/NAMESPACE whose OperationRequests it records.
	RecordAnnotation = "zoneagent.dev/record-of"
	// RecordLabel holds a hash of RecordAnnotation, to list by.
	RecordLabel = "zoneagent.dev/record"

	// A DeleteRequest runs only for a User with UserStatusLabel UserDeleted, or UserTypeLabel UserGroup.
	UserStatusLabel = "zoneagent.dev/status"
	UserDeleted     = "Deleted"
	UserTypeLabel   = "zoneagent.dev/type"
	UserGroup       = "Group"

	// RetirementFinalizer keeps a Zone until `zone-agent control` has released that zone's finalizers.
	RetirementFinalizer = "zoneagent.dev/retirement"

	// ZonesNamespace holds each zone's ServiceAccount in the control cluster.
	ZonesNamespace = "zone-agent-zones"

	// MembersName is the name of the only OrganizationMembers that counts in an organization.
	MembersName = "members"

	// MaxZoneNameLength leaves room for the longest finalizer prefix in a finalizer's 63 characters.
	MaxZoneNameLength = 52
)

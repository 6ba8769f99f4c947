package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// TenantNamespace is a namespace of the organization, in each zone that both
// it and the organization's Tenant select.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:categories=zoneagent
// +kubebuilder:subresource:status
// +kubebuilder:printcolumn:name="Local name",type=string,JSONPath=`.status.zones[0].ownedNamespace`
// +kubebuilder:printcolumn:name="On delete",type=string,JSONPath=`.spec.deletionPolicy`
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="Zones",type=string,JSONPath=`.status.readyZones`
// +kubebuilder:printcolumn:name="Status",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].reason`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
type TenantNamespace struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// Spec may be empty.
	// +kubebuilder:default={}
	// +optional
	Spec TenantNamespaceSpec `json:"spec"`
	// Status holds the zones' answers.
	// +optional
	Status TenantNamespaceStatus `json:"status,omitzero"`
}

// DeletionPolicy is what becomes of a namespace when its TenantNamespace is deleted.
//
// +kubebuilder:validation:Enum=Retain;Delete
type DeletionPolicy string

// The deletion policies.
const (
	DeletionRetain DeletionPolicy = "Retain"
	DeletionDelete DeletionPolicy = "Delete"
)

// TenantNamespaceSpec describes a namespace.
//
// +kubebuilder:validation:XValidation:rule="has(self.name) == has(oldSelf.name) && (!has(self.name) || self.name == oldSelf.name)",message="name is immutable; create another TenantNamespace"
// +kubebuilder:validation:XValidation:rule="!self.?existing.orValue(false) || self.?deletionPolicy.orValue('Retain') != 'Delete'",message="an existing namespace is never deleted; remove deletionPolicy"
type TenantNamespaceSpec struct {
	// Name is the namespace's name, after the Tenant's prefix. It defaults to this object's name.
	// +optional
	Name NamespaceName `json:"name,omitempty"`
	// Existing manages only the access, in a namespace of exactly that name
	// which the zone's admin has annotated with zoneagent.dev/adopt.
	// +kubebuilder:default=false
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="existing is immutable; create another TenantNamespace"
	// +optional
	Existing bool `json:"existing,omitempty"`
	// ZoneSelector picks among the Tenant's zones. An empty one selects all.
	// +optional
	ZoneSelector ZoneSelector `json:"zoneSelector,omitzero"`
	// DeletionPolicy Retain keeps the namespace and its workloads. Delete deletes
	// them with this object, but never with the Tenant or the organization.
	// +kubebuilder:default=Retain
	// +optional
	DeletionPolicy DeletionPolicy `json:"deletionPolicy,omitempty"`
}

// TenantNamespaceStatus holds the zones' answers.
type TenantNamespaceStatus struct {
	Summary `json:",inline"`

	// Zones has one entry for each selected zone.
	// +kubebuilder:validation:MaxItems=1000
	// +listType=map
	// +listMapKey=name
	// +optional
	Zones []TenantNamespaceEntry `json:"zones,omitempty"`
}

// MaxUnmanaged bounds TenantNamespaceEntry.Unmanaged.
const MaxUnmanaged = 20

// TenantNamespaceEntry is one zone's answer to a TenantNamespace.
//
// +structType=atomic
type TenantNamespaceEntry struct {
	ZoneEntry `json:",inline"`

	// OwnedNamespace is the name of the namespace in the zone.
	// +kubebuilder:validation:MaxLength=63
	// +optional
	OwnedNamespace string `json:"ownedNamespace,omitempty"`
	// UnmanagedCount is the number of subjects, other than the namespace's own
	// service accounts, in RoleBindings that the agent does not manage.
	// +optional
	UnmanagedCount int32 `json:"unmanagedCount,omitempty"`
	// Unmanaged lists the first 20 of them. No revocation reaches these.
	// +kubebuilder:validation:MaxItems=20
	// +listType=atomic
	// +optional
	Unmanaged []UnmanagedAccess `json:"unmanaged,omitempty"`
}

// MaxUnmanagedText is the length at which the names in an UnmanagedAccess are cut.
const MaxUnmanagedText = 256

// UnmanagedAccess is one subject of a RoleBinding that the agent does not manage.
type UnmanagedAccess struct {
	// Binding is the RoleBinding's name.
	// +kubebuilder:validation:MaxLength=256
	Binding string `json:"binding"`
	// Role is the name of the role that it binds.
	// +kubebuilder:validation:MaxLength=256
	Role string `json:"role"`
	// Kind is User, Group or ServiceAccount.
	Kind SubjectKind `json:"kind"`
	// Name is the subject's name in the zone; for a service account, namespace/name.
	// +kubebuilder:validation:MaxLength=256
	Name string `json:"name"`
}

// Selector returns the namespace's zoneSelector.
func (n *TenantNamespace) Selector() ZoneSelector { return n.Spec.ZoneSelector }

// Entries returns the zones' answers.
func (n *TenantNamespace) Entries() []ZoneEntry { return entries(n.Status.Zones) }

// Summary returns the roll-up of the zones' answers, to read or change.
func (n *TenantNamespace) Summary() *Summary { return &n.Status.Summary }

// TenantNamespaceList is a list of TenantNamespaces.
//
// +kubebuilder:object:root=true
type TenantNamespaceList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []TenantNamespace `json:"items"`
}

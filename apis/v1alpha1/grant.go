package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// AccessGrant gives subjects a role in some of the organization's namespaces.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:categories=zoneagent
// +kubebuilder:subresource:status
// +kubebuilder:printcolumn:name="Role",type=string,JSONPath=`.spec.role`
// +kubebuilder:printcolumn:name="Expires",type=string,JSONPath=`.spec.expiresAt`
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="Zones",type=string,JSONPath=`.status.readyZones`
// +kubebuilder:printcolumn:name="Status",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].reason`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
type AccessGrant struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// Spec says who gets what, and where.
	Spec AccessGrantSpec `json:"spec"`
	// Status holds the zones' answers.
	// +optional
	Status PlainStatus `json:"status,omitzero"`
}

// AllNamespaces in an AccessGrant stands for every TenantNamespace of the organization.
const AllNamespaces = "*"

// AccessGrantSpec says who gets what, and where.
type AccessGrantSpec struct {
	// Subjects get the role.
	// +optional
	Subjects OwnSubjects `json:"subjects,omitempty"`
	// Role is one of the zone's roles: by default admin, edit or view.
	Role RoleName `json:"role"`
	// Namespaces are the organization's TenantNamespaces by object name, or ["*"] for all.
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=5000
	// +kubebuilder:validation:items:MaxLength=253
	// +kubebuilder:validation:items:XValidation:rule="self.matches('^([*]|[a-z0-9][-a-z0-9.]*)$')",message="give a TenantNamespace's metadata.name, or * alone for all; patterns do not work"
	// +listType=atomic
	Namespaces []string `json:"namespaces"`

	GrantTerms `json:",inline"`
}

// RoleName is the name of a ClusterRole in the zones.
//
// +kubebuilder:validation:MinLength=1
// +kubebuilder:validation:MaxLength=253
// +kubebuilder:validation:XValidation:rule="!self.contains('/') && !self.contains('%') && !self.contains(' ')",message="give the name of one ClusterRole, such as view"
type RoleName string

// GrantTerms say in which zones a grant holds, until when, and why.
type GrantTerms struct {
	// ZoneSelector picks the zones. An empty one selects all.
	// +optional
	ZoneSelector ZoneSelector `json:"zoneSelector,omitzero"`
	// ExpiresAt ends the grant, even in a zone that is cut off.
	// +optional
	ExpiresAt *Time `json:"expiresAt,omitempty"`
	// Reason is for access reviews.
	// +kubebuilder:validation:MaxLength=4096
	// +optional
	Reason string `json:"reason,omitempty"`
}

// Selector returns the grant's zoneSelector.
func (g *AccessGrant) Selector() ZoneSelector { return g.Spec.ZoneSelector }

// Entries returns the zones' answers.
func (g *AccessGrant) Entries() []ZoneEntry { return entries(g.Status.Zones) }

// Summary returns the roll-up of the zones' answers, to read or change.
func (g *AccessGrant) Summary() *Summary { return &g.Status.Summary }

// AccessGrantList is a list of AccessGrants.
//
// +kubebuilder:object:root=true
type AccessGrantList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []AccessGrant `json:"items"`
}

// ClusterAccessGrant gives subjects a role in whole zones. It is the platform's to write.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:scope=Cluster,categories=zoneagent
// +kubebuilder:subresource:status
// +kubebuilder:printcolumn:name="Role",type=string,JSONPath=`.spec.clusterRole`
// +kubebuilder:printcolumn:name="Expires",type=string,JSONPath=`.spec.expiresAt`
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="Zones",type=string,JSONPath=`.status.readyZones`
// +kubebuilder:printcolumn:name="Status",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].reason`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
type ClusterAccessGrant struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// Spec says who gets what, and where.
	Spec ClusterAccessGrantSpec `json:"spec"`
	// Status holds the zones' answers.
	// +optional
	Status PlainStatus `json:"status,omitzero"`
}

// ClusterAccessGrantSpec says who gets what, and where.
type ClusterAccessGrantSpec struct {
	// Subjects get the role.
	// +kubebuilder:validation:MaxItems=1000
	// +kubebuilder:validation:items:XValidation:rule="(self.kind in ['Team', 'Organization']) == has(self.organization)",message="give an organization to each Team or Organization subject, and to no other"
	// +listType=atomic
	// +optional
	Subjects []Subject `json:"subjects,omitempty"`
	// ClusterRole is one of the zone's grantableClusterRoles: by default view.
	ClusterRole RoleName `json:"clusterRole"`

	GrantTerms `json:",inline"`
}

// Selector returns the grant's zoneSelector.
func (g *ClusterAccessGrant) Selector() ZoneSelector { return g.Spec.ZoneSelector }

// Entries returns the zones' answers.
func (g *ClusterAccessGrant) Entries() []ZoneEntry { return entries(g.Status.Zones) }

// Summary returns the roll-up of the zones' answers, to read or change.
func (g *ClusterAccessGrant) Summary() *Summary { return &g.Status.Summary }

// ClusterAccessGrantList is a list of ClusterAccessGrants.
//
// +kubebuilder:object:root=true
type ClusterAccessGrantList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []ClusterAccessGrant `json:"items"`
}

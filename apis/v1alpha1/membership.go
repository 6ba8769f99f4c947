package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// UserRef names a user as the zones' authenticators do.
type UserRef struct {
	// Name is the username. A name that a zone cannot use is skipped there and reported.
	// +kubebuilder:validation:MaxLength=1024
	// +optional
	Name string `json:"name"`
}

// OrganizationMembers lists everyone in the organization that its namespace
// stands for. Only the one named "members" counts.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:path=organizationmembers,singular=organizationmembers,categories=zoneagent
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
type OrganizationMembers struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// Spec lists the members.
	// +optional
	Spec OrganizationMembersSpec `json:"spec"`
}

// OrganizationMembersSpec lists an organization's members.
type OrganizationMembersSpec struct {
	// UserRefs are the members, in any order. Duplicates count once.
	// +kubebuilder:validation:MaxItems=20000
	// +listType=atomic
	// +optional
	UserRefs []UserRef `json:"userRefs,omitempty"`
}

// Members returns the organization's members.
func (m *OrganizationMembers) Members() []UserRef { return m.Spec.UserRefs }

// OrganizationMembersList is a list of OrganizationMembers.
//
// +kubebuilder:object:root=true
type OrganizationMembersList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []OrganizationMembers `json:"items"`
}

// Team is a named set of users in the organization that its namespace stands for.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:categories=zoneagent
// +kubebuilder:printcolumn:name="Display name",type=string,JSONPath=`.spec.displayName`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
type Team struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// Spec lists the members.
	// +optional
	Spec TeamSpec `json:"spec"`
}

// TeamSpec describes a team.
type TeamSpec struct {
	// DisplayName is for people. Zones do not read it.
	// +kubebuilder:validation:MaxLength=1024
	// +optional
	DisplayName string `json:"displayName,omitempty"`
	// UserRefs are the members, in any order. Duplicates count once.
	// +kubebuilder:validation:MaxItems=20000
	// +listType=atomic
	// +optional
	UserRefs []UserRef `json:"userRefs,omitempty"`
}

// Members returns the team's members.
func (t *Team) Members() []UserRef { return t.Spec.UserRefs }

// TeamList is a list of Teams.
//
// +kubebuilder:object:root=true
type TeamList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []Team `json:"items"`
}

// Package v1 is the part of appuio.io/v1 that the agent reads. The types are
// partial, so objects of them must never be written back whole.
//
// +kubebuilder:object:generate=true
package v1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/zone-agent/zone-agent/apis/v1alpha1"
)

// FinalizerPrefix and a zone's name are the finalizer that APPUiO's own agent holds.
const FinalizerPrefix = "agent.appuio.io/group-zone-"

// GroupVersion names this API.
var GroupVersion = schema.GroupVersion{Group: "appuio.io", Version: "v1"}

// AddToScheme registers the kinds that the agent reads.
func AddToScheme(scheme *runtime.Scheme) error {
	scheme.AddKnownTypes(GroupVersion, &OrganizationMembers{}, &OrganizationMembersList{}, &Team{}, &TeamList{})
	metav1.AddToGroupVersion(scheme, GroupVersion)
	return nil
}

// MembershipSpec holds the members that an organization's admin has written.
type MembershipSpec struct {
	UserRefs []v1alpha1.UserRef `json:"userRefs,omitempty"`
}

// MembershipStatus holds the members that APPUiO's control API has resolved.
type MembershipStatus struct {
	ResolvedUserRefs []v1alpha1.UserRef `json:"resolvedUserRefs,omitempty"`
}

// Roster is a Team or an OrganizationMembers.
//
// +kubebuilder:object:generate=false
type Roster interface {
	Membership() (*MembershipSpec, *MembershipStatus)
}

// OrganizationMembers lists everyone in an organization.
//
// +kubebuilder:object:root=true
type OrganizationMembers struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec   MembershipSpec   `json:"spec,omitzero"`
	Status MembershipStatus `json:"status,omitzero"`
}

// Members returns the organization's resolved members.
func (m *OrganizationMembers) Members() []v1alpha1.UserRef { return m.Status.ResolvedUserRefs }

// Membership returns the spec and the status, to read or change.
func (m *OrganizationMembers) Membership() (*MembershipSpec, *MembershipStatus) {
	return &m.Spec, &m.Status
}

// OrganizationMembersList is a list of OrganizationMembers.
//
// +kubebuilder:object:root=true
type OrganizationMembersList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []OrganizationMembers `json:"items"`
}

// Team is a named set of users in an organization.
//
// +kubebuilder:object:root=true
type Team struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec   MembershipSpec   `json:"spec,omitzero"`
	Status MembershipStatus `json:"status,omitzero"`
}

// Members returns the team's resolved members.
func (t *Team) Members() []v1alpha1.UserRef { return t.Status.ResolvedUserRefs }

// Membership returns the spec and the status, to read or change.
func (t *Team) Membership() (*MembershipSpec, *MembershipStatus) { return &t.Spec, &t.Status }

// TeamList is a list of Teams.
//
// +kubebuilder:object:root=true
type TeamList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []Team `json:"items"`
}

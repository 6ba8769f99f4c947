package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// OperationRequest gives one user a role in one namespace, changes it or takes
// it away. `zone-agent control` records it as an AccessGrant, which outlives it.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:categories=zoneagent
// +kubebuilder:subresource:status
// +kubebuilder:selectablefield:JSONPath=`.spec.user`
// +kubebuilder:selectablefield:JSONPath=`.spec.namespace`
// +kubebuilder:printcolumn:name="Action",type=string,JSONPath=`.spec.action`
// +kubebuilder:printcolumn:name="User",type=string,JSONPath=`.spec.user`
// +kubebuilder:printcolumn:name="Role",type=string,JSONPath=`.spec.role`
// +kubebuilder:printcolumn:name="In",type=string,JSONPath=`.spec.namespace`
// +kubebuilder:printcolumn:name="Phase",type=string,JSONPath=`.status.phase`
// +kubebuilder:printcolumn:name="Message",type=string,JSONPath=`.status.message`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
type OperationRequest struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// Spec is the command.
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="a request is immutable; create another"
	Spec OperationRequestSpec `json:"spec"`
	// Status says how far it has come.
	// +optional
	Status OperationRequestStatus `json:"status,omitzero"`
}

// Action is what an OperationRequest does.
//
// +kubebuilder:validation:Enum=Grant;Update;Deprive
type Action string

// The actions. Grant and Update both end with exactly the named role.
const (
	ActionGrant   Action = "Grant"
	ActionUpdate  Action = "Update"
	ActionDeprive Action = "Deprive"
)

// OperationRole is a role in a namespace, as a console names it.
//
// +kubebuilder:validation:Enum=Owner;Manager;Developer
type OperationRole string

// The roles of an OperationRequest.
const (
	RoleOwner     OperationRole = "Owner"
	RoleManager   OperationRole = "Manager"
	RoleDeveloper OperationRole = "Developer"
)

// ClusterRole returns what the role is in the zones.
func (r OperationRole) ClusterRole() RoleName {
	return map[OperationRole]RoleName{RoleOwner: "admin", RoleManager: "edit", RoleDeveloper: "view"}[r]
}

// OperationRequestSpec is the command.
//
// +kubebuilder:validation:XValidation:rule="self.action == 'Deprive' || has(self.role)",message="give a role: Owner, Manager or Developer"
type OperationRequestSpec struct {
	// User is the name of a User object. For a Deprive it need not exist.
	User ObjectName `json:"user"`
	// Namespace is the object name of one of the organization's TenantNamespaces.
	Namespace ObjectName `json:"namespace"`
	// Action is Grant, Update or Deprive.
	Action Action `json:"action"`
	// Role is Owner (admin), Manager (edit) or Developer (view). A Deprive ignores it.
	// +optional
	Role OperationRole `json:"role,omitempty"`
}

// OperationRequestStatus says how far the request has come.
type OperationRequestStatus struct {
	RequestStatus `json:",inline"`

	// Username is the name under which the user is granted the role.
	// +kubebuilder:validation:MaxLength=1024
	// +optional
	Username string `json:"username,omitempty"`
	// Recorded says that the AccessGrant has been written. It is never written again.
	// +optional
	Recorded bool `json:"recorded,omitempty"`
	// SupersededBy names a later request for the same user and namespace, whose outcome stands.
	// +optional
	SupersededBy ObjectName `json:"supersededBy,omitempty"`
}

// Progress returns the request's place in the life cycle, to read or change.
func (r *OperationRequest) Progress() *RequestStatus { return &r.Status.RequestStatus }

// OperationRequestList is a list of OperationRequests.
//
// +kubebuilder:object:root=true
type OperationRequestList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []OperationRequest `json:"items"`
}

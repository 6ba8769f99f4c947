package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// DeleteRequest removes a user from everything, deletes their workspace with
// its contents in every zone, and then deletes the User.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:scope=Cluster,categories=zoneagent
// +kubebuilder:subresource:status
// +kubebuilder:selectablefield:JSONPath=`.spec.user`
// +kubebuilder:printcolumn:name="User",type=string,JSONPath=`.spec.user`
// +kubebuilder:printcolumn:name="Phase",type=string,JSONPath=`.status.phase`
// +kubebuilder:printcolumn:name="Message",type=string,JSONPath=`.status.message`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
type DeleteRequest struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// Spec is the command.
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="a request is immutable; create another"
	Spec DeleteRequestSpec `json:"spec"`
	// Status says how far it has come.
	// +optional
	Status DeleteRequestStatus `json:"status,omitzero"`
}

// DeleteRequestSpec is the command.
type DeleteRequestSpec struct {
	// User is the name of a User that is labelled zoneagent.dev/status=Deleted or zoneagent.dev/type=Group.
	User ObjectName `json:"user"`
}

// UID is the metadata.uid of an object.
//
// +kubebuilder:validation:MaxLength=64
type UID string

// DeleteRequestStatus says how far the request has come. It keeps what the
// guards approved, so that a retry deletes nothing that was made since.
type DeleteRequestStatus struct {
	RequestStatus `json:",inline"`

	// Username is the name that is taken out of teams and grants.
	// +kubebuilder:validation:MaxLength=1024
	// +optional
	Username string `json:"username,omitempty"`
	// UserUID identifies the User to delete.
	// +optional
	UserUID UID `json:"userUID,omitempty"`
	// Workspace is the TenantNamespace to delete, if the user has one.
	// +optional
	Workspace *Workspace `json:"workspace,omitempty"`
	// WorkspaceUID identifies it.
	// +optional
	WorkspaceUID UID `json:"workspaceUID,omitempty"`
}

// Progress returns the request's place in the life cycle, to read or change.
func (r *DeleteRequest) Progress() *RequestStatus { return &r.Status.RequestStatus }

// DeleteRequestList is a list of DeleteRequests.
//
// +kubebuilder:object:root=true
type DeleteRequestList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []DeleteRequest `json:"items"`
}

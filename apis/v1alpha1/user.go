package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// User is a person. Teams and grants work without one; it is there to suspend
// someone, and to be named in requests.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:scope=Cluster,categories=zoneagent
// +kubebuilder:printcolumn:name="Username",type=string,JSONPath=`.spec.username`
// +kubebuilder:printcolumn:name="Suspended",type=boolean,JSONPath=`.spec.suspended`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
type User struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// Spec may be empty.
	// +optional
	Spec UserSpec `json:"spec"`
}

// UserSpec describes a person.
type UserSpec struct {
	// Username is the name that teams and grants use. It defaults to this object's name.
	// +kubebuilder:validation:MaxLength=1024
	// +optional
	Username string `json:"username,omitempty"`
	// Workspace is the user's own TenantNamespace, which a DeleteRequest deletes.
	// +optional
	Workspace *Workspace `json:"workspace,omitempty"`
	// Suspended leaves the user out of every Group and binding in every zone.
	// +optional
	Suspended bool `json:"suspended,omitempty"`
}

// Workspace names a TenantNamespace.
type Workspace struct {
	// Namespace is the organization.
	Namespace NamespaceName `json:"namespace"`
	// Name is the TenantNamespace's object name.
	Name ObjectName `json:"name"`
}

// Username returns the name that teams and grants use for the user.
func (u *User) Username() string {
	if u.Spec.Username != "" {
		return u.Spec.Username
	}
	return u.Name
}

// UserList is a list of Users.
//
// +kubebuilder:object:root=true
type UserList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []User `json:"items"`
}

package v1alpha1

// SubjectKind is what a subject stands for.
//
// +kubebuilder:validation:Enum=Team;Organization;User;Group;ServiceAccount
type SubjectKind string

// The kinds of subject.
const (
	SubjectTeam           SubjectKind = "Team"
	SubjectOrganization   SubjectKind = "Organization"
	SubjectUser           SubjectKind = "User"
	SubjectGroup          SubjectKind = "Group"
	SubjectServiceAccount SubjectKind = "ServiceAccount"
)

// Subject is who gets a role.
//
// +kubebuilder:validation:XValidation:rule="self.kind == 'Organization' || has(self.name)",message="give the subject a name"
// +kubebuilder:validation:XValidation:rule="self.kind != 'Organization' || !has(self.name)",message="an Organization subject means all its members; remove its name"
// +kubebuilder:validation:XValidation:rule="(self.kind == 'ServiceAccount') == has(self.__namespace__)",message="give a namespace to each ServiceAccount subject, and to no other"
// +kubebuilder:validation:XValidation:rule="!(self.kind in ['Team', 'ServiceAccount']) || !has(self.name) || (self.name.size() <= 253 && self.name.matches('^[a-z0-9.-]+$'))",message="name a Team or ServiceAccount by its metadata.name: lower-case letters, digits, dashes and dots"
type Subject struct {
	// Kind is Team, Organization (its members), User, Group (a claim from the
	// identity provider) or ServiceAccount.
	Kind SubjectKind `json:"kind"`
	// Name is the name of the team, user, group or service account.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=1024
	// +optional
	Name string `json:"name,omitempty"`
	// Namespace places a ServiceAccount. It is the object name of one of the
	// organization's TenantNamespaces or, in a ClusterAccessGrant, a namespace of the zone.
	// +optional
	Namespace ObjectName `json:"namespace,omitempty"`
	// Organization places a Team or Organization in a ClusterAccessGrant.
	// +optional
	Organization NamespaceName `json:"organization,omitempty"`
}

// OwnSubjects are subjects within one organization.
//
// +kubebuilder:validation:MaxItems=1000
// +kubebuilder:validation:XValidation:rule="self.all(s, !has(s.organization))",message="remove organization: only a ClusterAccessGrant can name another organization's people"
// +listType=atomic
type OwnSubjects []Subject

// ObjectName is the metadata.name of an upstream object.
//
// +kubebuilder:validation:MaxLength=253
// +kubebuilder:validation:Pattern=`^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$`
type ObjectName string

// NamespaceName is a DNS label: lower-case letters, digits and dashes.
//
// +kubebuilder:validation:MaxLength=63
// +kubebuilder:validation:Pattern=`^[a-z0-9]([-a-z0-9]*[a-z0-9])?$`
type NamespaceName string

package v1alpha1

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Tenant is an organization's charter, written by the platform.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:scope=Cluster,categories=zoneagent
// +kubebuilder:subresource:status
// +kubebuilder:selectablefield:JSONPath=`.spec.tenantAdminNamespaceName`
// +kubebuilder:printcolumn:name="Organization",type=string,JSONPath=`.spec.tenantAdminNamespaceName`
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="Zones",type=string,JSONPath=`.status.readyZones`
// +kubebuilder:printcolumn:name="Status",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].reason`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
type Tenant struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// Spec is the charter.
	Spec TenantSpec `json:"spec"`
	// Status holds the zones' answers.
	// +optional
	Status PlainStatus `json:"status,omitzero"`
}

// TenantSpec is an organization's charter.
type TenantSpec struct {
	// TenantAdminNamespaceName is the organization: its namespace in the control cluster.
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="tenantAdminNamespaceName is immutable; create another Tenant"
	TenantAdminNamespaceName NamespaceName `json:"tenantAdminNamespaceName"`
	// TenantAdmins are admin in all of the organization's namespaces.
	// +optional
	TenantAdmins OwnSubjects `json:"tenantAdmins,omitempty"`
	// RequireNamespacePrefix starts each namespace's name with the organization's and a dash.
	// +kubebuilder:default=true
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="requireNamespacePrefix is immutable, because it names the namespaces; create another Tenant"
	// +optional
	RequireNamespacePrefix *bool `json:"requireNamespacePrefix,omitempty"`
	// ZoneSelector picks the zones that the organization may use. An empty one selects all.
	// +optional
	ZoneSelector ZoneSelector `json:"zoneSelector,omitzero"`
	// NamespaceQuota is the ResourceQuota of each namespace, such as requests.cpu: "4".
	// +kubebuilder:validation:MaxProperties=256
	// +kubebuilder:validation:XValidation:rule="self.all(k, !format.qualifiedName().validate(k).hasValue() && (k.contains('/') || k.matches('^(((requests|limits)[.])?(cpu|memory|ephemeral-storage)|requests[.]storage|(requests[.])?hugepages-.+|pods|services([.](nodeports|loadbalancers))?|secrets|configmaps|persistentvolumeclaims|replicationcontrollers|resourcequotas)$')))",message="name each resource as in a ResourceQuota, such as requests.cpu, pods, count/jobs.batch or requests.nvidia.com/gpu"
	// +optional
	NamespaceQuota map[corev1.ResourceName]Quantity `json:"namespaceQuota,omitempty"`
}

// Organization returns the name of the tenant's organization.
func (t *Tenant) Organization() string { return string(t.Spec.TenantAdminNamespaceName) }

// Prefix returns what the names of the tenant's namespaces start with.
func (t *Tenant) Prefix() string {
	if required := t.Spec.RequireNamespacePrefix; required != nil && !*required {
		return ""
	}
	return t.Organization() + "-"
}

// Selector returns the tenant's zoneSelector.
func (t *Tenant) Selector() ZoneSelector { return t.Spec.ZoneSelector }

// Entries returns the zones' answers.
func (t *Tenant) Entries() []ZoneEntry { return entries(t.Status.Zones) }

// Summary returns the roll-up of the zones' answers, to read or change.
func (t *Tenant) Summary() *Summary { return &t.Status.Summary }

// TenantList is a list of Tenants.
//
// +kubebuilder:object:root=true
type TenantList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []Tenant `json:"items"`
}

// TenantOrganizationField is the field by which the API server selects an organization's Tenants.
const TenantOrganizationField = "spec.tenantAdminNamespaceName"

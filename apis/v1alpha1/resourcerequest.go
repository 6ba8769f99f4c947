package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// ResourceRequest asks zones what they can share with another cluster. Each
// zone that accepts it lets that cluster read what the zone's config allows.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:categories=zoneagent
// +kubebuilder:subresource:status
// +kubebuilder:printcolumn:name="Cluster",type=string,JSONPath=`.spec.clusterIdentity.clusterName`
// +kubebuilder:printcolumn:name="Cluster ID",type=string,JSONPath=`.spec.clusterIdentity.clusterID`
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="Zones",type=string,JSONPath=`.status.readyZones`
// +kubebuilder:printcolumn:name="Status",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].reason`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
type ResourceRequest struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// Spec says who asks which zones.
	Spec ResourceRequestSpec `json:"spec"`
	// Status holds the zones' answers.
	// +optional
	Status ResourceRequestStatus `json:"status,omitzero"`
}

// ResourceRequestSpec says who asks which zones.
//
// +kubebuilder:validation:XValidation:rule="!has(oldSelf.withdrawalTimestamp) || has(self.withdrawalTimestamp)",message="a withdrawal is final; create a new ResourceRequest to ask again"
type ResourceRequestSpec struct {
	// ClusterIdentity is the cluster that asks.
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="clusterIdentity is immutable; create a new ResourceRequest for another cluster"
	ClusterIdentity ClusterIdentity `json:"clusterIdentity"`
	// ZoneSelector picks the zones to ask. An empty one selects all.
	// +optional
	ZoneSelector ZoneSelector `json:"zoneSelector,omitzero"`
	// WithdrawalTimestamp records when the request was withdrawn. Zones remove
	// the access as soon as it is set, whatever time it gives.
	// +optional
	WithdrawalTimestamp *Time `json:"withdrawalTimestamp,omitempty"`
}

// ClusterIdentity identifies the cluster that asks.
type ClusterIdentity struct {
	// ClusterID is a DNS label or a UUID, and the cluster's username in the zones.
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:XValidation:rule="self.matches('^[a-z0-9]([-a-z0-9]*[a-z0-9])?$') || self.matches('^[0-9a-fA-F]{8}(-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}$')",message="must be a DNS label (lower-case letters, digits and dashes) or a UUID"
	ClusterID string `json:"clusterID"`
	// ClusterName is for people.
	// +kubebuilder:validation:MaxLength=253
	// +optional
	ClusterName string `json:"clusterName,omitempty"`
}

// ResourceRequestStatus holds the zones' answers.
type ResourceRequestStatus struct {
	Summary `json:",inline"`

	// Zones has one entry for each selected zone.
	// +kubebuilder:validation:MaxItems=1000
	// +listType=map
	// +listMapKey=name
	// +optional
	Zones []ResourceRequestEntry `json:"zones,omitempty"`
}

// OfferState says whether a zone has published an offer.
//
// +kubebuilder:validation:Enum=None;Created
type OfferState string

// The states of an offer.
const (
	OfferNone    OfferState = "None"
	OfferCreated OfferState = "Created"
)

// ResourceRequestEntry is one zone's answer to a ResourceRequest.
//
// +structType=atomic
type ResourceRequestEntry struct {
	ZoneEntry `json:",inline"`

	// OfferState says whether the zone has published an offer.
	// +optional
	OfferState OfferState `json:"offerState,omitempty"`
	// OfferWithdrawalTimestamp is when the zone finished the withdrawal.
	// +optional
	OfferWithdrawalTimestamp *Time `json:"offerWithdrawalTimestamp,omitempty"`
}

// Selector returns the request's zoneSelector.
func (r *ResourceRequest) Selector() ZoneSelector { return r.Spec.ZoneSelector }

// Entries returns the zones' answers.
func (r *ResourceRequest) Entries() []ZoneEntry { return entries(r.Status.Zones) }

// Summary returns the roll-up of the zones' answers, to read or change.
func (r *ResourceRequest) Summary() *Summary { return &r.Status.Summary }

// ResourceRequestList is a list of ResourceRequests.
//
// +kubebuilder:object:root=true
type ResourceRequestList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []ResourceRequest `json:"items"`
}

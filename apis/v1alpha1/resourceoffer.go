package v1alpha1

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// ResourceOffer is what a zone could share with the cluster behind a
// ResourceRequest. The zone writes it. It states capacity and reserves none.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:categories=zoneagent
// +kubebuilder:selectablefield:JSONPath=`.spec.zone`
// +kubebuilder:printcolumn:name="Zone",type=string,JSONPath=`.spec.zone`
// +kubebuilder:printcolumn:name="CPU",type=string,JSONPath=`.spec.resources.cpu`
// +kubebuilder:printcolumn:name="Memory",type=string,JSONPath=`.spec.resources.memory`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
type ResourceOffer struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// Spec is the offer.
	Spec ResourceOfferSpec `json:"spec"`
}

// ResourceOfferSpec is what a zone offers, and to which request.
type ResourceOfferSpec struct {
	// Zone is the zone that offers.
	// +kubebuilder:validation:MaxLength=52
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="zone is immutable"
	Zone string `json:"zone"`
	// Request is the name of the ResourceRequest, in this namespace.
	// +optional
	Request ObjectName `json:"request,omitempty"`
	// Resources are the zone's sharingPercent of its free capacity.
	// +kubebuilder:validation:MaxProperties=1000
	// +optional
	Resources map[corev1.ResourceName]Quantity `json:"resources,omitempty"`
}

// ResourceOfferList is a list of ResourceOffers.
//
// +kubebuilder:object:root=true
type ResourceOfferList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []ResourceOffer `json:"items"`
}

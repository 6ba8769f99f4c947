package v1alpha1

import "k8s.io/apimachinery/pkg/api/resource"

// Quantity is an amount that is not negative, such as 500m or 8Gi.
//
// The usual pattern admits exponents that Go cannot parse, or not in useful
// time, and one such object would stop every zone from reading its whole kind.
//
// +kubebuilder:validation:Type=""
// +kubebuilder:validation:XIntOrString
// +kubebuilder:validation:MaxLength=40
// +kubebuilder:validation:XValidation:rule="type(self) == string || self >= 0",message="must not be negative"
// +kubebuilder:validation:Pattern=`^([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+]?[0-9]{1,2})?$`
type Quantity struct {
	resource.Quantity `json:"-"`
}

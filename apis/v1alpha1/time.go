package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// Time is an RFC 3339 time, such as 2030-01-01T00:00:00Z.
//
// The date-time format alone admits spellings that Go cannot parse, and one
// such object would stop every zone from reading its whole kind.
//
// +kubebuilder:validation:Type=string
// +kubebuilder:validation:Format=date-time
// +kubebuilder:validation:MaxLength=40
// +kubebuilder:validation:Pattern=`^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d{1,9})?(Z|[+-]([01]\d|2[0-3]):[0-5]\d)$`
type Time struct {
	metav1.Time `json:"-"`
}

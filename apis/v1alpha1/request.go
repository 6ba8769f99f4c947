package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
)

// Phase is where a request stands.
//
// +kubebuilder:validation:Enum=Pending;Processing;Completed;Failed
type Phase string

// The phases of a request.
const (
	PhasePending    Phase = "Pending"
	PhaseProcessing Phase = "Processing"
	PhaseCompleted  Phase = "Completed"
	PhaseFailed     Phase = "Failed"
)

// MaxZones bounds every list of zones.
const MaxZones = 1000

// RequestStatus is the life cycle that all requests share.
type RequestStatus struct {
	// Phase is Pending, Processing, Completed or Failed. Completed means that
	// every unretired zone concerned has confirmed.
	// +optional
	Phase Phase `json:"phase,omitempty"`
	// Reason is one word for why the request is in this phase.
	// +kubebuilder:validation:MaxLength=63
	// +optional
	Reason string `json:"reason,omitempty"`
	// Message says what the request waits for, or how it ended.
	// +kubebuilder:validation:MaxLength=1024
	// +optional
	Message string `json:"message,omitempty"`
	// WaitingFor names the zones that have not confirmed.
	// +kubebuilder:validation:MaxItems=1000
	// +kubebuilder:validation:items:MaxLength=63
	// +listType=atomic
	// +optional
	WaitingFor []string `json:"waitingFor,omitempty"`
	// Awaited are the versions that the zones must have applied before a revocation is complete.
	// +kubebuilder:validation:MaxItems=32
	// +listType=atomic
	// +optional
	Awaited []KindVersion `json:"awaited,omitempty"`
	// Sequence orders the requests that were created within one second.
	// +kubebuilder:validation:MaxLength=32
	// +optional
	Sequence string `json:"sequence,omitempty"`
	// StartTime is when the request became Processing. Without it, the request has changed nothing.
	// +optional
	StartTime *Time `json:"startTime,omitempty"`
	// FinishTime is when the request became Completed or Failed.
	// +optional
	FinishTime *Time `json:"finishTime,omitempty"`
}

// KindVersion is a resourceVersion of one kind.
type KindVersion struct {
	// Kind is the upstream kind.
	// +kubebuilder:validation:MaxLength=63
	Kind string `json:"kind"`
	// ResourceVersion is the version.
	// +kubebuilder:validation:MaxLength=32
	ResourceVersion string `json:"resourceVersion"`
}

// Finished reports whether the request has nothing left to do.
func (s *RequestStatus) Finished() bool { return s.Phase == PhaseCompleted || s.Phase == PhaseFailed }

// Request is a command that `zone-agent control` runs once.
//
// +kubebuilder:object:generate=false
type Request interface {
	metav1.Object
	runtime.Object
	Progress() *RequestStatus
}

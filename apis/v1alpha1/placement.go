package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
)

// ZoneSelector is a label selector over Zones. An empty one selects all. The
// label zoneagent.dev/zone always matches a Zone's name.
//
// +structType=atomic
type ZoneSelector struct {
	// MatchLabels are labels that a Zone must all have.
	// +kubebuilder:validation:MaxProperties=64
	// +kubebuilder:validation:XValidation:rule="self.all(key, !format.qualifiedName().validate(key).hasValue())",message="each key must be a label key, such as region or example.com/tier"
	// +optional
	MatchLabels map[string]LabelValue `json:"matchLabels,omitempty"`
	// MatchExpressions are requirements that a Zone must all meet.
	// +kubebuilder:validation:MaxItems=64
	// +listType=atomic
	// +optional
	MatchExpressions []ZoneRequirement `json:"matchExpressions,omitempty"`
}

// LabelValue is the value of a label.
//
// +kubebuilder:validation:MaxLength=63
// +kubebuilder:validation:Pattern=`^([A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?)?$`
type LabelValue string

// ZoneRequirement relates one label of a Zone to a set of values.
//
// +kubebuilder:validation:XValidation:rule="(self.operator in ['In', 'NotIn']) == (has(self.values) && self.values.size() > 0)",message="give values with In and NotIn, and none with Exists and DoesNotExist"
type ZoneRequirement struct {
	// Key is the label's key.
	// +kubebuilder:validation:MaxLength=317
	// +kubebuilder:validation:XValidation:rule="!format.qualifiedName().validate(self).hasValue()",message="must be a label key, such as region or example.com/tier"
	Key string `json:"key"`
	// Operator relates the label to the values.
	// +kubebuilder:validation:Enum=In;NotIn;Exists;DoesNotExist
	Operator metav1.LabelSelectorOperator `json:"operator"`
	// Values go with In and NotIn.
	// +kubebuilder:validation:MaxItems=1000
	// +listType=atomic
	// +optional
	Values []LabelValue `json:"values,omitempty"`
}

// State is what a zone made of a source.
//
// +kubebuilder:validation:Enum=Ready;Blocked;Denied;Expired;Withdrawn
type State string

// The states of a source in a zone.
const (
	StateReady     State = "Ready"
	StateBlocked   State = "Blocked"
	StateDenied    State = "Denied"
	StateExpired   State = "Expired"
	StateWithdrawn State = "Withdrawn"
)

// MaxMessageLength bounds every message that a zone reports.
const MaxMessageLength = 1024

// ZoneEntry is one zone's answer to a source.
type ZoneEntry struct {
	// Name is the zone's name.
	// +kubebuilder:validation:MaxLength=52
	Name string `json:"name"`
	// ObservedGeneration is the generation of the source that the entry answers.
	ObservedGeneration int64 `json:"observedGeneration"`
	// State is what the zone made of the source.
	State State `json:"state"`
	// Message names the cause and the mend of anything that was not applied.
	// +kubebuilder:validation:MaxLength=1024
	// +optional
	Message string `json:"message,omitempty"`
}

// Common returns the fields that the entries of all kinds have.
func (e ZoneEntry) Common() ZoneEntry { return e }

// Entry is one zone's answer to a source of any kind.
//
// +kubebuilder:object:generate=false
type Entry interface {
	Common() ZoneEntry
}

func entries[E Entry](zones []E) []ZoneEntry {
	common := make([]ZoneEntry, len(zones))
	for i, entry := range zones {
		common[i] = entry.Common()
	}
	return common
}

// PlainEntry is the answer to a kind that needs no more than the common fields.
//
// +structType=atomic
type PlainEntry struct {
	ZoneEntry `json:",inline"`
}

// PlainStatus holds the zones' answers.
type PlainStatus struct {
	Summary `json:",inline"`

	// Zones has one entry for each selected zone.
	// +kubebuilder:validation:MaxItems=1000
	// +listType=map
	// +listMapKey=name
	// +optional
	Zones []PlainEntry `json:"zones,omitempty"`
}

// ConditionReady is the condition that `zone-agent control` rolls up.
const ConditionReady = "Ready"

// Summary is what `zone-agent control` makes of the zones' answers.
type Summary struct {
	// ReadyZones counts the ready zones among the selected ones, as in 3/3.
	// +kubebuilder:validation:MaxLength=16
	// +optional
	ReadyZones string `json:"readyZones,omitempty"`
	// Conditions holds Ready, which is true when every selected zone is.
	// +kubebuilder:validation:MaxItems=16
	// +listType=map
	// +listMapKey=type
	// +optional
	Conditions []metav1.Condition `json:"conditions,omitempty"`
}

// Placed is a kind that selects zones, which answer in its status.
//
// +kubebuilder:object:generate=false
type Placed interface {
	metav1.Object
	runtime.Object
	Selector() ZoneSelector
	Entries() []ZoneEntry
	Summary() *Summary
}

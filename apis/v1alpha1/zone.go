package v1alpha1

import (
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Zone is a member cluster. Until it exists, its agent changes nothing but for
// expiry and deletions. zoneSelectors match its labels.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:scope=Cluster,categories=zoneagent
// +kubebuilder:subresource:status
// +kubebuilder:validation:XValidation:rule="self.metadata.name.size() <= 52 && !self.metadata.name.contains('.')",message="a zone's name must be a DNS label (no dots) of at most 52 characters"
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="Status",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
// +kubebuilder:printcolumn:name="Synced",type=string,JSONPath=`.status.conditions[?(@.type=="Synced")].status`
// +kubebuilder:printcolumn:name="Failing",type=integer,JSONPath=`.status.failureCount`
// +kubebuilder:printcolumn:name="Heartbeat",type=date,JSONPath=`.status.heartbeatTime`
// +kubebuilder:printcolumn:name="Agent",type=string,JSONPath=`.status.agentVersion`,priority=1
// +kubebuilder:printcolumn:name="Kubernetes",type=string,JSONPath=`.status.kubernetesVersion`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
type Zone struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// Spec may be empty.
	// +kubebuilder:default={}
	// +optional
	Spec ZoneSpec `json:"spec"`
	// Status is the agent's report.
	// +optional
	Status ZoneStatus `json:"status,omitzero"`
}

// ZoneSpec is what the platform says about a zone, beyond its labels.
//
// +kubebuilder:validation:XValidation:rule="!oldSelf.?retired.orValue(false) || self.?retired.orValue(false)",message="retirement is irreversible; delete this Zone and join the cluster again"
type ZoneSpec struct {
	// Retired ends the zone for good: its finalizers are released, and its agent
	// removes all access that it gave and keeps the namespaces.
	// +kubebuilder:default=false
	// +optional
	Retired bool `json:"retired,omitempty"`
}

// ZoneStatus is the agent's report. Its lists are never omitted, so that a
// report replaces whatever a restored backup holds.
type ZoneStatus struct {
	// HeartbeatTime is when the agent last reported, by the zone's clock.
	// +optional
	HeartbeatTime Time `json:"heartbeatTime,omitzero"`
	// AgentVersion is the version of zone-agent.
	// +kubebuilder:validation:MaxLength=256
	// +optional
	AgentVersion string `json:"agentVersion,omitempty"`
	// KubernetesVersion is the version of the zone's API server.
	// +kubebuilder:validation:MaxLength=256
	// +optional
	KubernetesVersion string `json:"kubernetesVersion,omitempty"`
	// ClusterID is the UID of the zone's kube-system namespace. Commands check it before they change a cluster.
	// +kubebuilder:validation:MaxLength=64
	// +optional
	ClusterID string `json:"clusterID,omitempty"`
	// MembershipAPI is the API group that the agent reads Teams from.
	// +kubebuilder:validation:MaxLength=253
	// +optional
	MembershipAPI string `json:"membershipAPI,omitempty"`
	// Config is the part of the agent's config that decides access, as JSON, for
	// `zone-agent diff`. It is left out if it is longer than 65536 bytes.
	// +kubebuilder:validation:MaxLength=65536
	// +optional
	Config string `json:"config"`
	// Kinds gives counts and progress for each upstream kind.
	// +kubebuilder:validation:MaxItems=32
	// +listType=atomic
	// +optional
	Kinds []KindStatus `json:"kinds"`
	// BehindSince is when the agent saw the oldest change that it has not applied.
	// It is absent while that is less than two seconds ago.
	// +optional
	BehindSince *Time `json:"behindSince,omitempty"`
	// FailureCount is the number of sources that are blocked, failing or applied only in part.
	// +optional
	FailureCount int32 `json:"failureCount"`
	// Failures lists 50 of those sources: first the blocked ones that have no status of their own.
	// +kubebuilder:validation:MaxItems=50
	// +listType=atomic
	// +optional
	Failures []Failure `json:"failures"`
	// HeldOrphans is the number of missing sources whose access the orphan hold keeps.
	// +optional
	HeldOrphans int32 `json:"heldOrphans"`
	// Conditions are Synced, Holding and Revoked from the agent, and Ready from `zone-agent control`.
	// +kubebuilder:validation:MaxItems=16
	// +listType=map
	// +listMapKey=type
	// +optional
	Conditions []metav1.Condition `json:"conditions,omitempty"`
}

// Bounds of a ZoneStatus.
const (
	MaxFailures     = 50
	MaxConfigLength = 65536
)

// The conditions of a Zone.
const (
	// ZoneSynced is true while the agent sees both clusters and applies every change.
	ZoneSynced = "Synced"
	// ZoneHolding is true while orphan removal is held.
	ZoneHolding = "Holding"
	// ZoneRevoked is true once the agent of a retired zone has removed all that it gave.
	ZoneRevoked = "Revoked"
)

// ReasonStopped is why Synced is false after an agent's orderly stop.
const ReasonStopped = "Stopped"

// An agent reports at least every HeartbeatEvery, and counts as silent after SilentAfter.
const (
	HeartbeatEvery = 20 * time.Second
	SilentAfter    = 60 * time.Second
)

// KindStatus is a zone's progress on one upstream kind.
type KindStatus struct {
	// Kind is the upstream kind.
	// +kubebuilder:validation:MaxLength=63
	Kind string `json:"kind"`
	// Mirrored is the number of sources that have local objects.
	Mirrored int32 `json:"mirrored"`
	// Blocked is the number of sources that cannot be applied.
	Blocked int32 `json:"blocked"`
	// AppliedResourceVersion is a version of this kind up to which every change
	// is applied or counted as a failure. It never passes an unapplied removal,
	// and is absent while the agent cannot vouch for any version.
	// +kubebuilder:validation:MaxLength=32
	// +optional
	AppliedResourceVersion string `json:"appliedResourceVersion,omitempty"`
}

// Failure is a source that a zone could not apply in full.
type Failure struct {
	// Kind is the source's kind.
	// +kubebuilder:validation:MaxLength=63
	Kind string `json:"kind"`
	// Namespace is the source's namespace, if it has one.
	// +kubebuilder:validation:MaxLength=63
	// +optional
	Namespace string `json:"namespace,omitempty"`
	// Name is the source's name.
	// +kubebuilder:validation:MaxLength=253
	Name string `json:"name"`
	// State is Blocked, or Ready if only some of the source was skipped.
	State State `json:"state"`
	// Message names the cause and the mend.
	// +kubebuilder:validation:MaxLength=1024
	Message string `json:"message"`
}

// ZoneList is a list of Zones.
//
// +kubebuilder:object:root=true
type ZoneList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []Zone `json:"items"`
}

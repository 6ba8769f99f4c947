// Package fleet works out, from the control cluster alone, what the zones have
// confirmed and who has access where. `zone-agent control` and the operator's
// commands share it, so that they cannot disagree.
package fleet

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/zone-agent/zone-agent/apis"
	appuiov1 "github.com/zone-agent/zone-agent/apis/appuio/v1"
	"github.com/zone-agent/zone-agent/apis/v1alpha1"
	"github.com/zone-agent/zone-agent/clustersource"
	"github.com/zone-agent/zone-agent/mappers"
)

// Why a zone is, or is not, done with something. A State can be a reason too.
const (
	ReasonReady              = "Ready"
	ReasonPending            = "Pending"
	ReasonSilent             = "Silent"
	ReasonHolding            = "Holding"
	ReasonRetired            = "Retired"
	ReasonRetiredUnconfirmed = "RetiredUnconfirmed"
)

// Standing is how one zone stands, as a whole or with one object.
type Standing struct {
	Zone    string `json:"zone"`
	Reason  string `json:"reason"`
	Message string `json:"message"`
}

// Done reports whether nothing more is to be expected of the zone.
func (s Standing) Done() bool { return s.Reason == ReasonReady || s.Reason == ReasonRetired }

// Pending reports whether the zone is well, and only has yet to get there.
func (s Standing) Pending() bool { return s.Reason == ReasonPending }

func (s Standing) String() string { return s.Zone + ": " + s.Message }

// Outstanding returns the first standing of each zone that is not done, in the order of the zones' names.
func Outstanding(standings []Standing) []Standing {
	standings = slices.DeleteFunc(slices.Clone(standings), Standing.Done)
	slices.SortStableFunc(standings, func(a, b Standing) int { return strings.Compare(a.Zone, b.Zone) })
	return slices.CompactFunc(standings, func(a, b Standing) bool { return a.Zone == b.Zone })
}

// Describe lists standings within the length of a message.
func Describe(standings []Standing) string {
	lines := make([]string, len(standings))
	for i, standing := range standings {
		lines[i] = standing.String()
	}
	return mappers.Enumerate(lines, "; ")
}

// Health says whether a zone's report can be relied on.
func Health(zone *v1alpha1.Zone, now time.Time) Standing {
	is := func(reason, message string) Standing { return Standing{zone.Name, reason, message} }
	conditions, heartbeat := zone.Status.Conditions, zone.Status.HeartbeatTime.Time.Time
	synced := meta.FindStatusCondition(conditions, v1alpha1.ZoneSynced)
	switch {
	case zone.Spec.Retired && meta.IsStatusConditionTrue(conditions, v1alpha1.ZoneRevoked):
		return is(ReasonRetired, "retired, revocation confirmed")
	case zone.Spec.Retired:
		return is(ReasonRetiredUnconfirmed, "retired, revocation unconfirmed")
	case heartbeat.IsZero() || synced == nil:
		return is(ReasonSilent, "offline: its agent has never reported")
	case now.Sub(heartbeat) >= v1alpha1.SilentAfter:
		return is(ReasonSilent, "offline: no heartbeat since "+formatTime(heartbeat))
	case heartbeat.Sub(now) >= v1alpha1.SilentAfter:
		return is(ReasonSilent, "its heartbeat is in the future; set the zone's clock")
	case synced.Reason == v1alpha1.ReasonStopped:
		return is(synced.Reason, "offline: "+synced.Message)
	case synced.Status != metav1.ConditionTrue:
		return is(synced.Reason, synced.Message)
	case meta.IsStatusConditionTrue(conditions, v1alpha1.ZoneHolding):
		return is(ReasonHolding, "holding: "+meta.FindStatusCondition(conditions, v1alpha1.ZoneHolding).Message)
	}
	return is(ReasonReady, "ready")
}

// formatTime writes a time as every message and report does.
func formatTime(at time.Time) string { return at.UTC().Format(time.RFC3339) }

// Target is what zones are expected to have applied.
type Target struct {
	// Versions has a resourceVersion for each kind that matters.
	Versions map[mappers.Kind]uint64
	// Membership is the API whose versions are meant for Teams and OrganizationMembers.
	Membership apis.MembershipAPI
}

// Reached says whether a zone is healthy and has applied every change up to the target.
func (t Target) Reached(zone *v1alpha1.Zone, now time.Time) Standing {
	if health := Health(zone, now); health.Reason != ReasonReady {
		return health
	}
	var behind []string
	for kind, version := range t.Versions {
		if IsRoster(kind) && zone.Status.MembershipAPI != string(t.Membership) {
			return Standing{zone.Name, ReasonPending, fmt.Sprintf("it reads members from %s, not from %s", zone.Status.MembershipAPI, t.Membership)}
		}
		if clustersource.ParseVersion(kindStatus(zone, kind).AppliedResourceVersion) < version {
			behind = append(behind, string(kind))
		}
	}
	if slices.Sort(behind); len(behind) > 0 {
		return Standing{zone.Name, ReasonPending, "has not applied the latest " + strings.Join(behind, ", ")}
	}
	return Standing{zone.Name, ReasonReady, "applied"}
}

func kindStatus(zone *v1alpha1.Zone, kind mappers.Kind) v1alpha1.KindStatus {
	for _, status := range zone.Status.Kinds {
		if status.Kind == string(kind) {
			return status
		}
	}
	return v1alpha1.KindStatus{}
}

// IsRoster reports whether a kind is Team or OrganizationMembers.
func IsRoster(kind mappers.Kind) bool {
	return kind == mappers.KindTeam || kind == mappers.KindOrganizationMembers
}

// MembershipOf returns the API that the fleet's agents read members from.
func MembershipOf(zones []v1alpha1.Zone) apis.MembershipAPI {
	for _, zone := range zones {
		if !zone.Spec.Retired && zone.Status.MembershipAPI == string(apis.MembershipAPPUiO) {
			return apis.MembershipAPPUiO
		}
	}
	return apis.MembershipOwn
}

// Finalizers returns the finalizers that a zone may hold.
func Finalizers(zone string) []string {
	return []string{v1alpha1.FinalizerPrefix + zone, appuiov1.FinalizerPrefix + zone}
}

// Holders returns the zones that hold a finalizer on an object.
func Holders(obj metav1.Object) []string {
	var zones []string
	for _, prefix := range Finalizers("") {
		for _, finalizer := range obj.GetFinalizers() {
			if zone, ok := strings.CutPrefix(finalizer, prefix); ok {
				zones = append(zones, zone)
			}
		}
	}
	slices.Sort(zones)
	return zones
}

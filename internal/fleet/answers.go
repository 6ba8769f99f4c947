package fleet

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/zone-agent/zone-agent/apis/v1alpha1"
	"github.com/zone-agent/zone-agent/mappers"
)

const stillGiven = "has not removed the access yet"

// entriesOf returns the zones' answers to a source, by zone.
func entriesOf(source v1alpha1.Placed) map[string]v1alpha1.ZoneEntry {
	entries := map[string]v1alpha1.ZoneEntry{}
	for _, entry := range source.Entries() {
		entries[entry.Name] = entry
	}
	return entries
}

func fromEntry(entry v1alpha1.ZoneEntry) Standing {
	message := string(entry.State)
	if entry.Message != "" {
		message += ": " + entry.Message
	}
	return Standing{entry.Name, string(entry.State), message}
}

// Answers returns the answer to a source as it is now of each unretired zone
// that is selected, or that was and has not let go yet.
func Answers(source v1alpha1.Placed, zones []v1alpha1.Zone, selected func(*v1alpha1.Zone) bool) []Standing {
	if mappers.Terminating(source) {
		return Lingering(source, zones)
	}
	entries, holders := entriesOf(source), Holders(source)
	var answers []Standing
	for i := range zones {
		zone := &zones[i]
		entry, answered := entries[zone.Name]
		current := answered && entry.ObservedGeneration == source.GetGeneration()
		switch {
		case zone.Spec.Retired:
		case !selected(zone):
			if slices.Contains(holders, zone.Name) {
				answers = append(answers, Standing{zone.Name, ReasonPending, stillGiven})
			}
		case current:
			answers = append(answers, fromEntry(entry))
		default:
			answers = append(answers, Standing{zone.Name, ReasonPending, "has not answered yet"})
		}
	}
	slices.SortFunc(answers, func(a, b Standing) int { return cmp.Compare(a.Zone, b.Zone) })
	return answers
}

// Lingering returns the unretired zones that a deletion waits for.
func Lingering(obj metav1.Object, zones []v1alpha1.Zone) []Standing {
	var waiting []Standing
	for _, name := range Holders(obj) {
		if !slices.ContainsFunc(zones, func(zone v1alpha1.Zone) bool { return zone.Name == name && zone.Spec.Retired }) {
			waiting = append(waiting, Standing{name, ReasonPending, stillGiven})
		}
	}
	return waiting
}

// Rollup returns a source's count of ready zones and its Ready condition.
// Tenants are those of the source's organization.
func Rollup(source v1alpha1.Placed, tenants []*v1alpha1.Tenant, zones []v1alpha1.Zone, now time.Time) (string, metav1.Condition) {
	silent := map[string]Standing{}
	for i := range zones {
		if health := Health(&zones[i], now); health.Reason == ReasonSilent {
			silent[health.Zone] = health
		}
	}
	answers := Answers(source, zones, func(zone *v1alpha1.Zone) bool { return mappers.Selects(source, tenants, zone) })
	var unready []Standing
	for _, answer := range answers {
		if answer = cmp.Or(silent[answer.Zone], answer); !answer.Done() {
			unready = append(unready, answer)
		}
	}
	// What the author can mend comes first.
	order := []string{string(v1alpha1.StateBlocked), string(v1alpha1.StateDenied), ReasonSilent, ReasonPending, string(v1alpha1.StateExpired), string(v1alpha1.StateWithdrawn)}
	slices.SortStableFunc(unready, func(a, b Standing) int { return slices.Index(order, a.Reason) - slices.Index(order, b.Reason) })

	ready := metav1.Condition{Type: v1alpha1.ConditionReady, Status: metav1.ConditionFalse, ObservedGeneration: source.GetGeneration(), Message: Describe(unready)}
	switch {
	case mappers.Terminating(source):
		ready.Reason = "Terminating"
	case len(answers) == 0:
		ready.Reason, ready.Message = "NoZones", "no zone is selected; check the zoneSelector, and the Tenant's"
	case len(unready) > 0:
		ready.Reason = unready[0].Reason
	default:
		ready.Status, ready.Reason = metav1.ConditionTrue, ReasonReady
	}
	return fmt.Sprintf("%d/%d", len(answers)-len(unready), len(answers)), ready
}

// Refusal says why a zone that has seen a source does not have it as its author meant, if it does not.
func Refusal(zone *v1alpha1.Zone, key mappers.Key, source metav1.Object) (Standing, bool) {
	listed := int32(0)
	for _, failure := range zone.Status.Failures {
		if failure.Kind != string(key.Kind) || failure.State != v1alpha1.StateBlocked {
			continue
		}
		if listed++; failure.Namespace == key.Namespace && failure.Name == key.Name {
			return fromEntry(v1alpha1.ZoneEntry{Name: zone.Name, State: failure.State, Message: failure.Message}), true
		}
	}
	if placed, ok := source.(v1alpha1.Placed); ok {
		entry := entriesOf(placed)[zone.Name]
		return fromEntry(entry), entry.State == v1alpha1.StateBlocked || entry.State == v1alpha1.StateDenied
	}
	blocked := kindStatus(zone, key.Kind).Blocked
	return Standing{zone.Name, string(v1alpha1.StateBlocked), fmt.Sprintf("has %d blocked sources of this kind, too many to list; see this one's Events", blocked)}, blocked > listed
}

package engine

import (
	"maps"
	"slices"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zone-agent/zone-agent/apis/v1alpha1"
	"github.com/zone-agent/zone-agent/clustersource"
	"github.com/zone-agent/zone-agent/mappers"
)

// observer turns one feed's changes into work.
type observer struct {
	*Engine
	feed *feed
}

func (o observer) Advanced(version uint64) { o.ledger.advance(o.feed, version) }

func (o observer) Restarted() { o.ledger.restart(o.feed) }

// StateChanged wakes every source, because any of them may have been waiting for the feed.
func (o observer) StateChanged() {
	o.orphans.suspect.Store(true)
	o.ledger.wakeEach(routine, func(*record) bool { return true })
}

// wakeReaders wakes the sources that read the object, or an index under which it is or was filed.
func (o observer) wakeReaders(before, after client.Object, urgency urgency) {
	o.ledger.wakeReaders(onObject(mappers.KeyOf(o.feed.name, either(before, after))), urgency)
	for name, index := range mappers.Indexes(o.feed.name) {
		if name == mappers.ByVia || name == mappers.Expiring {
			continue // No mapper reads these.
		}
		var values []string
		for _, obj := range present(before, after) {
			values = append(values, index(obj)...)
		}
		for _, value := range slices.Compact(values) {
			o.ledger.wakeReaders(onIndex(o.feed.name, name, value), urgency)
		}
	}
}

// Wake asks for another look at every source of a kind, whose Publish has new facts to go on.
func (e *Engine) Wake(kind mappers.Kind) {
	e.ledger.wakeEach(routine, func(r *record) bool { return r.key.Kind == kind })
}

func (e *Engine) wake(key mappers.Key, urgency urgency) {
	if k := e.kinds[key.Kind]; k != nil { // A stamp of another kind is a later release's.
		e.ledger.wake(k, key, urgency)
	}
}

type upstreamObserver struct{ observer }

func (o upstreamObserver) Changed(before, after client.Object, origin clustersource.Origin) {
	key, urgency := mappers.KeyOf(o.feed.name, either(before, after)), news
	if origin == clustersource.FirstList {
		urgency = routine
	}
	matters := before == nil || after == nil || o.differs(before, after)
	switch {
	case key.Kind == mappers.KindZone:
		if zone, ok := after.(*v1alpha1.Zone); ok {
			o.retired.Store(zone.Spec.Retired)
		}
		if matters || !maps.Equal(before.GetLabels(), after.GetLabels()) {
			o.StateChanged()
		}
	case key.Kind == mappers.KindUser:
		if matters && origin != clustersource.FirstList {
			o.wakeNaming(present(before, after))
		}
	case o.feed.sourceOf != nil:
		for _, obj := range present(before, after) {
			o.wake(o.feed.sourceOf(obj), urgency)
		}
	default:
		o.wake(key, urgency)
		if matters {
			o.wakeReaders(before, after, urgency)
		} else if !slices.Equal(before.GetFinalizers(), after.GetFinalizers()) {
			o.ledger.wakeNeedy(key)
		}
	}
}

func (o upstreamObserver) differs(before, after client.Object) bool {
	if before.GetUID() != after.GetUID() || mappers.Terminating(before) != mappers.Terminating(after) {
		return true
	}
	if o.feed.differs != nil {
		return o.feed.differs(before, after)
	}
	return before.GetGeneration() != after.GetGeneration()
}

// wakeNaming wakes the sources that may name a user who is or was suspended.
func (o upstreamObserver) wakeNaming(versions []client.Object) {
	for _, obj := range versions {
		if user, ok := obj.(*v1alpha1.User); ok && user.Spec.Suspended {
			o.ledger.wakeEach(news, func(r *record) bool { return r.usernames.mayHave(user.Username()) })
		}
	}
}

type localObserver struct{ observer }

func (o localObserver) Changed(before, after client.Object, origin clustersource.Origin) {
	if origin != clustersource.FirstList && o.leading.Load() {
		logAccess(o.Log, before, after)
	}
	var concerned []mappers.Key
	for _, obj := range present(before, after) {
		concerned = append(concerned, mappers.Concerned(obj)...)
	}
	if before != nil && after != nil && remnant(before) == remnant(after) {
		// Those on whom the object rested and still rests have nothing to learn.
		concerned = mappers.Subtract(concerned, mappers.Intersect(mappers.Via(before), mappers.Via(after)))
		if owner, ok := mappers.Owner(after); ok {
			concerned = append(concerned, owner)
		}
	}
	if before == nil {
		// A source whose finalizer is needed is woken when that ends.
		concerned = mappers.Subtract(concerned, o.ledger.neededAmong(mappers.Via(after)))
	}
	for _, key := range concerned {
		o.wake(key, echo)
	}
	if before == nil || after == nil || mattersToOthers(before, after) {
		o.wakeReaders(before, after, echo)
	}
	if after != nil && o.feed.name == mappers.KindClusterRole && after.GetName() == mappers.HoldMarker {
		o.orphans.suspect.Store(true)
	}
}

// mattersToOthers spares the grants that name a Group from each change of its members.
func mattersToOthers(before, after client.Object) bool {
	_, ours := mappers.Owner(after)
	return !ours || mappers.Terminating(before) != mappers.Terminating(after) ||
		!maps.Equal(before.GetAnnotations(), after.GetAnnotations()) || !maps.Equal(before.GetLabels(), after.GetLabels())
}

func either(before, after client.Object) client.Object {
	if after != nil {
		return after
	}
	return before
}

func present(before, after client.Object) []client.Object {
	return slices.DeleteFunc([]client.Object{before, after}, func(obj client.Object) bool { return obj == nil })
}

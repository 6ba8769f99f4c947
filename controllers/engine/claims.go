package engine

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/zone-agent/zone-agent/mappers"
)

// This file is how one source relies on another: on its finalizer, or on its local objects.

// claimFinalizers sets mayAdd, and reports whether an addition waits for a
// finalizer on another source. One that cannot be had blocks this source.
func (p *pass) claimFinalizers() (waits bool) {
	var keys []mappers.Key
	if p.view.trust == current && !p.Config.RemovalsOnly {
		for _, change := range slices.Concat(p.Additions, p.Removals) {
			if obj := either(change.After, change.Whole); obj != nil && (change.Whole != nil || len(p.Removals) == 0) {
				keys = append(keys, mappers.Via(obj)...)
			}
		}
	}
	slices.SortFunc(keys, mappers.Key.Compare)
	keys = slices.DeleteFunc(slices.Compact(keys), func(key mappers.Key) bool { return key == p.record.key || p.kinds[key.Kind] == nil })

	// The claim comes before the check, so that a finalizer that is seen stays.
	troubled := p.ledger.need(p.record, keys)
	missing := map[mappers.Key]bool{}
	for _, key := range keys {
		source := p.get(key)
		failed, known := troubled[key]
		held := source != nil && !mappers.Terminating(source) && controllerutil.ContainsFinalizer(source, p.kinds[key.Kind].Finalizer)
		switch {
		case held && (failed || !known):
			continue
		case failed:
			p.block(fmt.Sprintf("the zone cannot hold its finalizer on %s; see the Zone's status", key))
		default:
			waits = true
		}
		missing[key] = true
	}
	allowed := p.view.trust == current && !p.Config.RemovalsOnly && p.held()
	p.mayAdd = func(obj client.Object) bool {
		return allowed && (obj == nil || len(missing) == 0 || !slices.ContainsFunc(mappers.Via(obj), func(key mappers.Key) bool { return missing[key] }))
	}
	return waits
}

// need says which other sources' finalizers a source is about to rely on. None
// of them is released until it says otherwise. The answer has those that are
// being released right now (false), or whose last pass failed (true).
func (l *ledger) need(r *record, keys []mappers.Key) map[mappers.Key]bool {
	l.lock.Lock()
	defer l.lock.Unlock()
	for _, key := range mappers.Subtract(r.needs, keys) {
		if l.neededBy[key].Delete(r).Len() == 0 {
			delete(l.neededBy, key)
			if other := l.records[key]; other != nil {
				l.wakeLocked(other, routine)
			}
		}
	}
	r.needs = keys
	var troubled map[mappers.Key]bool
	for _, key := range keys {
		other := l.records[key]
		if l.neededBy[key] == nil {
			l.neededBy[key] = sets.New[*record]()
			if other != nil {
				l.wakeLocked(other, routine)
			}
		}
		l.neededBy[key].Insert(r)
		if other != nil && (other.releasing || other.failed) {
			if troubled == nil {
				troubled = map[mappers.Key]bool{}
			}
			troubled[key] = !other.releasing
		}
	}
	return troubled
}

// needed reports whether another source is about to rely on this one's finalizer.
func (l *ledger) needed(r *record) bool {
	l.lock.Lock()
	defer l.lock.Unlock()
	return l.neededBy[r.key].Len() > 0
}

// neededAmong returns those of the sources whose finalizers another is about to rely on.
func (l *ledger) neededAmong(keys []mappers.Key) []mappers.Key {
	l.lock.Lock()
	defer l.lock.Unlock()
	return slices.DeleteFunc(keys, func(key mappers.Key) bool { return l.neededBy[key].Len() == 0 })
}

// startRelease reports whether the finalizer may go. If so, nobody can come to rely on it until the pass ends.
func (l *ledger) startRelease(r *record) bool {
	l.lock.Lock()
	defer l.lock.Unlock()
	// A change since the plan may be the object that someone made while they needed the finalizer.
	r.releasing = l.neededBy[r.key].Len() == 0 && r.waiting == nil
	return r.releasing
}

// wakeNeedy wakes the sources that need this one's finalizer.
func (l *ledger) wakeNeedy(key mappers.Key) {
	l.lock.Lock()
	defer l.lock.Unlock()
	l.wakeNeedyLocked(key)
}

func (l *ledger) wakeNeedyLocked(key mappers.Key) {
	for r := range l.neededBy[key] {
		l.wakeLocked(r, echo)
	}
}

// await reports whether one of the sources has changes that it has not yet
// tried to apply. If so, r is woken when it has.
func (l *ledger) await(r *record, keys []mappers.Key) bool {
	l.lock.Lock()
	defer l.lock.Unlock()
	for _, key := range keys {
		if other := l.records[key]; other != nil && l.behind.Has(other) && !other.failed {
			if l.awaiting[key] == nil {
				l.awaiting[key] = sets.New[*record]()
			}
			l.awaiting[key].Insert(r)
			return true
		}
	}
	return false
}

package engine

import (
	"context"
	"errors"
	"maps"
	"slices"

	"golang.org/x/sync/errgroup"
	rbacv1 "k8s.io/api/rbac/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/zone-agent/zone-agent/internal/patch"
	"github.com/zone-agent/zone-agent/mappers"
)

// These are the changes that a zone's admin makes by hand. None of them asks a
// mapper, so none depends on having the agent's config.

// manualRounds bounds the tries of a change that keeps losing against other writers.
const manualRounds = 10

// Missing returns the sources that local objects belong to or rest on, and that are gone upstream.
func (s *Snapshot) Missing() []mappers.Key {
	c, _ := s.engine.census()
	return slices.SortedFunc(maps.Keys(c.missing), mappers.Key.Compare)
}

// Pruning returns the changes that remove the access of the missing sources.
func (s *Snapshot) Pruning() []Change {
	c, _ := s.engine.census()
	var changes Changes
	changes.remove(slices.DeleteFunc(s.owned(), func(obj client.Object) bool {
		owner, _ := mappers.Owner(obj)
		// A role only lists what it rests on. The agent shortens the list by itself.
		_, isRole := obj.(*rbacv1.ClusterRole)
		return !c.missing.Has(owner) && (isRole || !c.missing.HasAny(mappers.Via(obj)...))
	})...)
	return changes.Removals
}

// Leaving returns the changes that remove all that the agent gave or, with keepAccess, only its stamps.
func (s *Snapshot) Leaving(keepAccess bool) []Change {
	var changes Changes
	var ending []client.Object
	for _, obj := range s.owned() {
		// Without an agent, nothing would ever end what is meant to expire.
		if !keepAccess || remnant(obj) || !mappers.Expiry(obj).IsZero() {
			ending = append(ending, obj)
			continue
		}
		kept := mappers.Copy(obj)
		mappers.Unstamp(kept)
		changes.Removals = append(changes.Removals, Change{Before: obj, After: kept})
	}
	changes.remove(ending...)
	return changes.Removals
}

func (s *Snapshot) owned() []client.Object {
	return slices.DeleteFunc(s.Local(), func(obj client.Object) bool {
		_, ours := mappers.Owner(obj)
		return !ours
	})
}

// Apply makes in the zone the changes that plan returns, until it returns none.
func (s *Snapshot) Apply(ctx context.Context, plan func() []Change) error {
	s.engine.leading.Store(true) // So that each loss of access is logged.
	p := &pass{Engine: s.engine, record: &record{}}
	for range manualRounds {
		changes := plan()
		if len(changes) == 0 {
			return nil
		}
		err := p.each(changes, removalsPerKind, func(change Change) error {
			return p.apply(ctx, p.feeds[change.Key().Kind].removeSlots, change)
		})
		if err == nil || raced(err) {
			err = p.resolveDoubts(ctx)
		}
		if err != nil {
			return err
		}
	}
	return errors.New("something else keeps changing the same objects; stop it and try again")
}

// EndHold removes the hold's marker.
func (s *Snapshot) EndHold(ctx context.Context) error {
	return client.IgnoreNotFound(s.engine.local.Live.Delete(ctx, newHoldMarker()))
}

// Holding returns the sources that have this zone's finalizer.
func (s *Snapshot) Holding() []mappers.Key {
	return slices.DeleteFunc(s.Sources(), func(key mappers.Key) bool {
		return !controllerutil.ContainsFinalizer(s.Get(key), s.engine.kinds[key.Kind].Finalizer)
	})
}

// Withdraw takes this zone's finalizers, status entries and published objects out of the control cluster.
func (s *Snapshot) Withdraw(ctx context.Context) error {
	e := s.engine
	upstream := e.control(e.link()).Client
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(upstreamWrites)
	for _, key := range s.Sources() {
		group.Go(func() error {
			return failedTo("release "+key.String(), patch.Forget(ctx, upstream, s.Get(key), []string{e.kinds[key.Kind].Finalizer}, []string{e.Zone}))
		})
	}
	for _, output := range e.Outputs {
		for _, obj := range e.feeds[output.Name].List() {
			group.Go(func() error {
				return failedTo("delete "+mappers.KeyOf(output.Name, obj).String(), client.IgnoreNotFound(upstream.Delete(ctx, obj)))
			})
		}
	}
	return group.Wait()
}

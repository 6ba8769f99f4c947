package engine

import (
	"context"
	"maps"
	"slices"
	"sync/atomic"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zone-agent/zone-agent/internal/parallel"
	"github.com/zone-agent/zone-agent/mappers"
)

const (
	// addFor is how long a source with many additions keeps its turn before it looks for removals again.
	addFor = 200 * time.Millisecond
	// discardAfter lets the rest of a `kubectl delete -f` arrive before a namespace is deleted.
	discardAfter = 2 * time.Second
)

// remove makes every removal, whatever becomes of the others.
func (p *pass) remove(ctx context.Context) error {
	return p.each(p.Removals, removalsPerKind, func(change Change) error {
		slots := p.feeds[change.Key().Kind].removeSlots
		if change.Whole != nil && p.mayAdd(change.Whole) {
			err := p.apply(ctx, slots, Change{Before: change.Before, After: change.Whole})
			if err == nil || raced(err) {
				return err
			}
		}
		err := p.apply(ctx, slots, change)
		// A binding that cannot be narrowed can still be deleted.
		if unbindable(err) && len(change.Before.GetFinalizers()) == 0 {
			return p.apply(ctx, slots, Change{Before: change.Before})
		}
		return err
	})
}

// add makes the additions stage by stage.
func (p *pass) add(ctx context.Context) error {
	stages := map[int][]Change{}
	for _, change := range p.Additions {
		stage := p.feeds[change.Key().Kind].shape.stage
		stages[stage] = append(stages[stage], change)
	}
	deadline := time.Now().Add(addFor)
	for _, stage := range slices.Sorted(maps.Keys(stages)) {
		var made, skipped atomic.Bool
		err := p.each(stages[stage], additionsPerKind, func(change Change) error {
			if !p.mayAdd(change.After) || (made.Load() && time.Now().After(deadline)) {
				skipped.Store(true)
				return nil
			}
			err := p.apply(ctx, p.feeds[change.Key().Kind].addSlots, change)
			made.CompareAndSwap(false, err == nil)
			return err
		})
		if err != nil || skipped.Load() {
			return err
		}
	}
	return nil
}

// discard deletes the source's namespace or, if that is part of a cascade from above, lets it go.
func (p *pass) discard(ctx context.Context) error {
	if p.record.discardAt == nil {
		p.record.discardAt = new(time.Now().Add(discardAfter))
	}
	if wait := time.Until(*p.record.discardAt); wait > 0 {
		return notYet(wait)
	}
	var confirmed bool
	err := p.upstream(ctx, func(ctx context.Context, control *Control) (err error) {
		confirmed, err = p.record.kind.ConfirmDiscard(ctx, control.Client, p.source)
		return failedTo("check whether the organization lives on", err)
	})
	if err != nil {
		return err
	}
	changes := Changes{Removals: []Change{{Before: p.desired.Discard}}}
	if confirmed {
		p.Log.Info("deleting a namespace with its workloads", "namespace", p.desired.Discard.Name, "source", p.record.key.String())
	} else {
		changes = compare(nil, []client.Object{p.desired.Discard}, nil, p.input.Now)
	}
	p.Removals = changes.Removals
	return p.remove(ctx)
}

// each makes changes side by side. Of their errors it returns the same one on every try.
func (p *pass) each(changes []Change, limit int, write func(Change) error) error {
	var first error
	for i, err := range parallel.Each(changes, limit, write) {
		// What a finalizer keeps alive is still there after its delete.
		lingers := changes[i].After == nil && (isNamespace(changes[i].Before) || len(changes[i].Before.GetFinalizers()) > 0)
		if (err == nil && lingers) || (err != nil && !refused(err)) {
			p.ledger.doubt(p.record, changes[i].Key())
		}
		p.wrote = p.wrote || err == nil
		if err != nil && (first == nil || (!raced(err) && (raced(first) || err.Error() < first.Error()))) {
			first = err
		}
	}
	return first
}

// apply makes one write in the zone. It is conditional on the version that the
// plan saw, so an object that has changed hands meanwhile is left alone.
func (e *Engine) apply(ctx context.Context, slots slots, change Change) error {
	key := change.Key()
	f, local := e.feeds[key.Kind], e.local.Live
	verb := "update"
	err := slots.do(ctx, func(request context.Context) error {
		if change.After == nil {
			verb = "delete"
			err := local.Delete(request, change.Before, client.PropagationPolicy(metav1.DeletePropagationBackground),
				client.Preconditions{UID: new(change.Before.GetUID()), ResourceVersion: new(change.Before.GetResourceVersion())})
			if err == nil && !isNamespace(change.Before) && len(change.Before.GetFinalizers()) == 0 {
				f.Deleted(change.Before)
			}
			return err
		}
		var err error
		obj := mappers.Copy(change.After)
		if change.Before == nil {
			verb, err = "create", local.Create(request, obj)
		} else {
			err = local.Update(request, obj)
		}
		if err != nil {
			return err
		}
		kept := satisfies(obj, change.After)
		if f.Wrote(ctx, obj); !kept {
			return errMutated
		}
		return nil
	})
	e.metrics.countWrite("local", key.Kind, verb, err)
	if role := mappers.RoleRef(either(change.Before, change.After)).Name; role != "" && change.After != nil && lacks(err, "clusterroles", role) {
		err = errNoRole
	} else if apierrors.IsNotFound(err) && change.Before != nil && f.State().Current() {
		return errRaced
	}
	return failedTo(verb+" "+key.String(), err)
}

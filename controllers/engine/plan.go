package engine

import (
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/zone-agent/zone-agent/apis/v1alpha1"
	"github.com/zone-agent/zone-agent/mappers"
)

// plan is everything that is to be done for one source. Making it writes nothing.
type plan struct {
	Changes
	input mappers.Input
	view  *view
	// source is nil if it is missing.
	source  client.Object
	desired mappers.Desired
	// mirrored says that the source has local objects.
	mirrored bool
	// wanted says that the source gives access here, so that the zone must hold its finalizer.
	wanted bool
	// lingering says that some of what the source gave may still be there.
	lingering bool
	// wake is when time alone calls for another plan.
	wake time.Time
}

// plan reads both clusters' replicas and decides.
func (e *Engine) plan(r *record) *plan {
	for {
		p := e.draft(r)
		if !p.view.torn() {
			return p
		}
		e.ledger.keepReads(r, p.view.reads)
	}
}

func (e *Engine) draft(r *record) *plan {
	v := &view{engine: e, record: r, trust: current}
	p := &plan{view: v, input: mappers.Input{View: v, Config: e.Config, Now: time.Now(), Key: r.key, Established: r.established}}
	owned := v.owned()
	p.mirrored = anyLive(owned)

	if e.retired.Load() {
		// Retirement depends on nothing upstream. Finalizers of live sources are left to `zone-agent control`.
		if source := e.get(r.key); source != nil && mappers.Terminating(source) {
			p.source = source
		}
		p.Changes = compare(nil, owned, nil, p.input.Now)
		p.lingering = p.mirrored || (p.source != nil && v.restedOn())
		return p
	}

	p.source = v.get(r.key)
	v.ending = p.source != nil && mappers.Terminating(p.source)
	p.input.Zone = e.zone(v)
	if (p.input.Zone == nil && (!v.ending || !p.held())) || !r.kind.installed() {
		v.trust = blind
	}
	if v.trust > blind {
		p.desired = e.desire(p, owned)
	}
	if v.trust == blind {
		p.desired = mappers.Desired{}
		p.Changes = e.ended(owned, p.input.Now)
	} else {
		e.decide(p, owned)
	}
	for _, obj := range owned {
		if at := mappers.Expiry(obj); at.After(p.input.Now) {
			p.wake = earlier(p.wake, at)
		}
	}
	p.wake = earlier(p.wake, p.desired.Until)
	return p
}

// zone returns this zone's Zone, or nil if it needs one and has none.
func (e *Engine) zone(v *view) *v1alpha1.Zone {
	if v.state(v.use(mappers.KindZone)).Absent {
		return &v1alpha1.Zone{ObjectMeta: metav1.ObjectMeta{Name: e.Zone}}
	}
	return e.ownZone()
}

func (e *Engine) ownZone() *v1alpha1.Zone {
	zone, _ := e.get(mappers.Key{Kind: mappers.KindZone, Name: e.Zone}).(*v1alpha1.Zone)
	return zone
}

func (e *Engine) desire(p *plan, owned []client.Object) mappers.Desired {
	switch {
	case p.source != nil:
		return mappers.Desire(p.input, p.view.record.kind.Map, p.source)
	case p.mirrored && p.view.Held(p.input.Key):
		held := make([]mappers.Object, len(owned))
		for i, obj := range owned {
			held[i] = obj
		}
		return mappers.Hold(p.input, held)
	default:
		return mappers.Desired{}
	}
}

func (e *Engine) decide(p *plan, owned []client.Object) {
	v := p.view
	if v.ending && (p.desired.Discard != nil || v.trust < current) {
		// Whether a namespace goes with its source is decided once, on current facts.
		owned = slices.DeleteFunc(slices.Clone(owned), isNamespace)
	}
	p.Changes = compare(p.desired.Objects, owned, v.get, p.input.Now)
	if len(p.Stuck) > 0 {
		p.block(fmt.Sprintf("%s cannot be replaced while a finalizer keeps it; remove that finalizer", p.Stuck[0]))
	}
	if e.Config.RemovalsOnly && len(p.Additions) > 0 {
		p.Additions = nil
		p.block("this zone runs with removalsOnly and adds nothing; unset that once the control cluster is restored")
	}
	if p.source == nil {
		return
	}
	p.wanted = p.desired.GivesAccess || len(p.desired.Objects) > 0
	if e.Config.RemovalsOnly && !p.held() {
		p.wanted = p.wanted && p.mirrored
	}
	if !p.wanted {
		restedOn := v.restedOn()
		p.wanted = restedOn && !v.ending
		p.lingering = restedOn || p.mirrored
	}
}

// ended is all that can be done without a trustworthy picture: remove what has
// expired, and what rests on a source that waits for this zone's finalizer.
func (e *Engine) ended(owned []client.Object, now time.Time) Changes {
	waits := func(key mappers.Key) bool {
		source, k := e.get(key), e.kinds[key.Kind]
		return k != nil && source != nil && mappers.Terminating(source) && controllerutil.ContainsFinalizer(source, k.Finalizer)
	}
	var changes Changes
	changes.remove(slices.DeleteFunc(slices.Clone(owned), func(obj client.Object) bool {
		owner, _ := mappers.Owner(obj)
		return !mappers.Expired(obj, now) && !slices.ContainsFunc(mappers.Via(obj), waits) && (!waits(owner) || isNamespace(obj))
	})...)
	return changes
}

// held reports whether the source has this zone's finalizer.
func (p *plan) held() bool {
	return p.source != nil && controllerutil.ContainsFinalizer(p.source, p.view.record.kind.Finalizer)
}

func (p *plan) block(message string) {
	p.desired.Verdict = mappers.Verdict{State: v1alpha1.StateBlocked, Message: mappers.Clip(message, v1alpha1.MaxMessageLength)}
}

func isNamespace(obj client.Object) bool {
	_, ok := obj.(*corev1.Namespace)
	return ok
}

// earlier treats the zero time as never.
func earlier(a, b time.Time) time.Time {
	if a.IsZero() || (!b.IsZero() && b.Before(a)) {
		return b
	}
	return a
}

package engine

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zone-agent/zone-agent/apis/v1alpha1"
	"github.com/zone-agent/zone-agent/clustersource"
	"github.com/zone-agent/zone-agent/internal/parallel"
	"github.com/zone-agent/zone-agent/mappers"
)

// Snapshot is an engine that has read both clusters once, for a command that
// previews or makes changes by hand. It is for one goroutine.
type Snapshot struct {
	engine *Engine
	woken  sets.Set[mappers.Key]
}

// Load reads both clusters. The snapshot can write to them until ctx ends.
func (e *Engine) Load(ctx context.Context, local, control *clustersource.Connection) (*Snapshot, error) {
	s := &Snapshot{engine: e, woken: sets.New[mappers.Key]()}
	link := &clustersource.Link{Connection: control, Context: ctx}
	e.local, e.link = local, func() *clustersource.Link { return link }
	e.ledger.enqueue = func(r *record, _ urgency) { s.woken.Insert(r.key) }

	load := func(feeds []*feed, connection *clustersource.Connection) error {
		return cmp.Or(parallel.Each(feeds, len(feeds), func(f *feed) error {
			if err := f.Load(ctx, connection); err != nil {
				return fmt.Errorf("%s cluster: %w", f.cluster(), err)
			}
			return nil
		})...)
	}
	if err := load(slices.DeleteFunc(slices.Clone(e.ordered), func(f *feed) bool { return f.shape != nil }), control); err != nil {
		return nil, err
	}
	return s, load(e.neededLocally(), local)
}

// Zone returns the zone's Zone. It is nil if none is needed, and an error if one is missing.
func (s *Snapshot) Zone() (*v1alpha1.Zone, error) {
	zone := s.engine.ownZone()
	if zone == nil && !s.engine.feeds[mappers.KindZone].State().Absent {
		return nil, fmt.Errorf("the control cluster has no Zone %q", s.engine.Zone)
	}
	return zone, nil
}

// ClusterID identifies the local cluster.
func (s *Snapshot) ClusterID() string { return s.engine.clusterID() }

// Get returns an object of either cluster, or nil.
func (s *Snapshot) Get(key mappers.Key) client.Object { return s.engine.get(key) }

// Local returns every object of the zone, the agent's or not.
func (s *Snapshot) Local() []client.Object {
	var all []client.Object
	for _, f := range s.engine.neededLocally() {
		all = append(all, f.List()...)
	}
	return all
}

// Sources returns the keys of every source upstream, in order.
func (s *Snapshot) Sources() []mappers.Key {
	var keys []mappers.Key
	for _, k := range s.engine.kinds {
		for _, source := range k.feed.List() {
			keys = append(keys, mappers.KeyOf(k.Name, source))
		}
	}
	slices.SortFunc(keys, mappers.Key.Compare)
	return keys
}

// Assume puts an object into the snapshot, and into no cluster.
func (s *Snapshot) Assume(kind mappers.Kind, obj client.Object) { s.engine.feeds[kind].Assume(obj) }

// Forecast is how the agent would leave things.
type Forecast struct {
	// Verdicts are its answers to the sources.
	Verdicts map[mappers.Key]mappers.Verdict
	// Held is the number of missing sources whose access the orphan hold keeps.
	Held int
}

// Simulate runs the agent's own planner until nothing is left to do, and
// makes its local writes in the snapshot instead of the zone.
func (s *Snapshot) Simulate() Forecast {
	e := s.engine
	forecast := Forecast{Verdicts: map[mappers.Key]mappers.Verdict{}}
	if c, ok := e.census(); ok && (c.alarming(c.missing) || e.get(holdMarker) != nil) {
		forecast.Held = c.missing.Len()
	} else {
		e.release(c.missing, nil)
	}
	for s.woken.Len() > 0 {
		keys := slices.SortedFunc(maps.Keys(s.woken), mappers.Key.Compare)
		s.woken.Clear()
		for _, key := range keys {
			if r := e.ledger.begin(key); r != nil {
				forecast.Verdicts[key] = s.simulate(r)
			}
		}
	}
	return forecast
}

func (s *Snapshot) simulate(r *record) mappers.Verdict {
	e := s.engine
	p := e.plan(r)
	e.ledger.keepReads(r, p.view.reads)
	changes := p.Removals
	if len(changes) == 0 {
		changes = p.Additions
	}
	if len(changes) == 0 && p.desired.Discard != nil {
		changes = []Change{{Before: p.desired.Discard}}
	}
	s.AssumeChanges(changes)
	e.ledger.finish(r, outcome{applied: true})
	return p.desired.Verdict
}

// AssumeChanges makes local changes in the snapshot alone.
func (s *Snapshot) AssumeChanges(changes []Change) {
	for _, change := range changes {
		if f := s.engine.feeds[change.Key().Kind]; change.After != nil {
			f.Assume(change.After)
		} else {
			f.Deleted(change.Before)
		}
	}
}

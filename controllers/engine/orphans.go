package engine

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/zone-agent/zone-agent/apis/v1alpha1"
	"github.com/zone-agent/zone-agent/clustersource"
	"github.com/zone-agent/zone-agent/mappers"
)

const (
	// holdFrom is the least number of missing sources that can mean a wrong control cluster.
	holdFrom = 10

	surveyEvery = 500 * time.Millisecond
	// Sources that vanish one after another are counted together: removal waits
	// until no more have gone for quietFor, but no longer than quietAtMost.
	quietFor    = 1500 * time.Millisecond
	quietAtMost = 20 * time.Second
)

// orphans decides which missing sources may lose their access. None may until a survey has seen the whole zone.
type orphans struct {
	// suspect asks for a survey.
	suspect atomic.Bool
	cleared atomic.Pointer[sets.Set[mappers.Key]]
	// held is the number of missing sources while the hold is on.
	held atomic.Int32

	// Only the surveying goroutine uses these.
	latched                 bool
	known                   sets.Set[mappers.Key]
	burstBegan, burstLatest time.Time
}

func (o *orphans) holds(key mappers.Key) bool {
	if cleared := o.cleared.Load(); cleared != nil && cleared.Has(key) {
		return false
	}
	o.suspect.Store(true)
	return true
}

// census counts the sources that local objects belong to or rest on.
type census struct {
	// missing are known to be gone, and unknown belong to kinds that cannot be read.
	missing, unknown sets.Set[mappers.Key]
	// live are those whose objects give access, missing or not.
	live sets.Set[mappers.Key]
}

func (c census) alarming(suspects sets.Set[mappers.Key]) bool {
	count := suspects.Intersection(c.live).Len()
	return count >= holdFrom && 2*count > c.live.Len()
}

// census returns false if the zone, or its Zone, cannot be seen as it is now.
func (e *Engine) census() (census, bool) {
	c := census{missing: sets.New[mappers.Key](), unknown: sets.New[mappers.Key](), live: sets.New[mappers.Key]()}
	var states [maxFeeds]*clustersource.State
	for _, f := range e.ordered {
		states[f.index] = f.State()
	}
	zone := states[e.feeds[mappers.KindZone].index]
	if !zone.Current() || (!zone.Absent && e.ownZone() == nil) {
		return c, false
	}
	for _, f := range e.neededLocally() {
		if states[f.index].From == nil {
			return c, false
		}
		for obj := range f.All {
			for _, key := range mappers.Concerned(obj) {
				k := e.kinds[key.Kind]
				if k == nil || !k.installed() || remnant(obj) {
					continue
				}
				if givesAccess(obj) {
					c.live.Insert(key)
				}
				switch state := states[k.feed.index]; {
				case state.From == zone.From && e.get(key) != nil:
				case state.From == zone.From && state.Current():
					c.missing.Insert(key)
				default:
					c.unknown.Insert(key)
				}
			}
		}
	}
	return c, !slices.ContainsFunc(e.ordered, func(f *feed) bool { return f.State().From != states[f.index].From })
}

// watchOrphans surveys the zone whenever a source may be missing.
func (e *Engine) watchOrphans(ctx context.Context) error {
	var complaint clustersource.Complaint
	wait.UntilWithContext(ctx, func(ctx context.Context) {
		if !e.orphans.suspect.Swap(false) {
			return
		}
		again, err := e.survey(ctx, time.Now())
		if again || err != nil {
			e.orphans.suspect.Store(true)
		}
		if err != nil && !raced(err) {
			complaint.Log(e.Log, err, "cannot store the state of the orphan hold")
		}
	}, surveyEvery)
	return nil
}

// survey starts or ends the hold, or clears missing sources for removal. It reports whether another is needed.
func (e *Engine) survey(ctx context.Context, now time.Time) (bool, error) {
	o := &e.orphans
	c, ok := e.census()
	if !ok {
		o.cleared.Store(nil)
		return false, nil // The feed that ends this asks for a survey.
	}
	absent := c.missing.Union(c.unknown)
	marker := e.get(holdMarker)
	wasLatched := o.latched
	o.latched = absent.Len() > 0 && (o.latched || marker != nil || c.alarming(c.missing))
	if o.latched {
		o.cleared.Store(nil)
		o.held.Store(int32(absent.Len())) //nolint:gosec // A count of objects in memory.
		if !wasLatched {
			e.Log.Error(errors.New(holdMessage(absent.Len(), e.Zone)), "orphan removal is held")
		}
		if marker != nil {
			return true, nil
		}
		return true, e.apply(ctx, e.feeds[holdMarker.Kind].removeSlots, Change{After: newHoldMarker()})
	}
	if o.held.Store(0); wasLatched {
		e.Log.Info("the orphan hold has ended")
	}
	e.clear(c, now)
	if marker != nil {
		return true, e.apply(ctx, e.feeds[holdMarker.Kind].removeSlots, Change{Before: marker})
	}
	return c.missing.Len() > 0, nil
}

func (e *Engine) clear(c census, now time.Time) {
	o := &e.orphans
	if c.missing.Difference(o.known).Len() > 0 {
		o.burstBegan, o.burstLatest = earlier(o.burstBegan, now), now
	}
	o.known = c.missing
	var before sets.Set[mappers.Key]
	if cleared := o.cleared.Load(); cleared != nil {
		before = *cleared
	}
	quiet := now.Sub(o.burstLatest) >= quietFor || (!o.burstBegan.IsZero() && now.Sub(o.burstBegan) >= quietAtMost)
	if quiet {
		o.burstBegan = time.Time{}
	}
	if !quiet || c.alarming(c.missing.Union(c.unknown)) {
		o.cleared.Store(new(before.Intersection(c.missing)))
		return
	}
	e.release(c.missing, before)
}

// release lets missing sources lose their access, and wakes those that did not know yet.
func (e *Engine) release(missing, already sets.Set[mappers.Key]) {
	e.orphans.cleared.Store(&missing)
	for key := range missing.Difference(already) {
		e.wake(key, news)
		e.ledger.wakeReaders(onObject(key), news)
	}
}

var holdMarker = mappers.Key{Kind: mappers.KindClusterRole, Name: mappers.HoldMarker}

// newHoldMarker returns the object by which the hold survives a restart. As a
// ClusterRole it needs no namespace, watch or permission of its own.
func newHoldMarker() *rbacv1.ClusterRole {
	return &rbacv1.ClusterRole{ObjectMeta: metav1.ObjectMeta{
		Name:        mappers.HoldMarker,
		Labels:      map[string]string{v1alpha1.ManagedByLabel: v1alpha1.ManagedBy},
		Annotations: map[string]string{"kubernetes.io/description": "Gives nothing. It exists while zone-agent holds orphan removal; see `zone-agent prune`."},
	}}
}

func holdMessage(missing int, zone string) string {
	return fmt.Sprintf("%d sources of access in this zone are missing upstream, which looks like a wrong or half-restored control cluster; "+
		"restore them, or run `zone-agent prune --zone %s --confirm`", missing, zone)
}

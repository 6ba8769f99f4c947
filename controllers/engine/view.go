package engine

import (
	"slices"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zone-agent/zone-agent/clustersource"
	"github.com/zone-agent/zone-agent/mappers"
)

// trust is what may be done on the strength of what a plan has read.
type trust int

const (
	// blind has missed something altogether, or mixes two control clusters. Only expiry and deletions go on.
	blind trust = iota
	// stale has a whole picture that may be out of date. Removals go on.
	stale
	// current allows everything.
	current
)

// view is what one plan reads through. It notes each read before making it, so
// that no change can slip between the two, and works out how far the sum of them can be trusted.
type view struct {
	engine *Engine
	record *record
	trust  trust
	// ending says that the source is terminating. It does not wait for a kind whose CRD is gone.
	ending bool

	states [maxFeeds]*clustersource.State
	reads  map[dependency]struct{}
}

var _ mappers.View = &view{}

// use returns a feed and lowers the trust to what the feed deserves.
func (v *view) use(name mappers.Kind) *feed {
	f := v.engine.feeds[name]
	v.trust = min(v.trust, v.judge(f))
	return f
}

// useSoftly is for a feed whose absence makes the mapper desire more, never less.
func (v *view) useSoftly(name mappers.Kind) *feed {
	f := v.engine.feeds[name]
	v.trust = min(v.trust, max(stale, v.judge(f)))
	return f
}

func (v *view) state(f *feed) *clustersource.State {
	if v.states[f.index] == nil {
		v.states[f.index] = f.State()
	}
	return v.states[f.index]
}

func (v *view) judge(f *feed) trust {
	state, upstream := v.state(f), f.shape == nil
	switch {
	case upstream && v.ending && state.Uninstalled:
		return current
	case state.From == nil, upstream && state.From != v.state(v.record.kind.feed).From:
		return blind
	case !state.Current():
		return stale
	default:
		return current
	}
}

// torn reports whether a replica was listed again while the view was in use.
func (v *view) torn() bool {
	for _, f := range v.engine.ordered {
		if state := v.states[f.index]; state != nil && state != f.State() {
			return true
		}
	}
	return false
}

func (v *view) note(d dependency) {
	if _, noted := v.reads[d]; noted {
		return
	}
	if v.reads == nil {
		v.reads = map[dependency]struct{}{}
	}
	v.reads[d] = struct{}{}
	v.engine.ledger.addRead(v.record, d)
}

func (v *view) get(key mappers.Key) client.Object {
	if v.engine.feeds[key.Kind] == nil {
		return nil
	}
	local := v.use(key.Kind).shape != nil
	// Changes to the source and to its own objects reach it without a note.
	if obj := v.engine.get(key); key == v.record.key || (local && obj != nil && mappers.OwnedBy(obj, v.record.key)) {
		return obj
	}
	v.note(onObject(key))
	return v.engine.get(key)
}

func (v *view) Get(key mappers.Key) mappers.Object {
	if obj := v.get(key); obj != nil {
		return obj
	}
	return nil
}

func (v *view) Find(kind mappers.Kind, index, value string) []mappers.Object {
	f := v.use(kind)
	if index != mappers.ByOwner || value != v.record.key.String() {
		v.note(onIndex(kind, index, value))
	}
	found := f.Find(index, value)
	objects := make([]mappers.Object, len(found))
	for i, obj := range found {
		objects[i] = obj
	}
	return objects
}

func (v *view) Suspended(username string) bool {
	v.record.usernames.add(username)
	return len(v.useSoftly(mappers.KindUser).Find(mappers.BySuspension, username)) > 0
}

func (v *view) Held(key mappers.Key) bool {
	k := v.engine.kinds[key.Kind]
	return k != nil && v.get(key) == nil && k.installed() && v.engine.orphans.holds(key)
}

func (v *view) Groups() mappers.GroupAPI {
	switch state := v.state(v.useSoftly(mappers.KindGroup)); {
	case state.From == nil:
		return mappers.GroupsUnknown
	case state.Absent:
		return mappers.GroupsAbsent
	default:
		return mappers.GroupsServed
	}
}

// owned returns the local objects that are stamped with the source.
func (v *view) owned() []client.Object {
	var owned []client.Object
	stamp := v.record.key.String()
	for _, f := range v.record.kind.writes {
		owned = append(owned, v.use(f.name).Find(mappers.ByOwner, stamp)...)
	}
	return owned
}

// restedOn reports whether another source's local object still rests on this source.
func (v *view) restedOn() bool {
	stamp := v.record.key.String()
	for _, reader := range v.record.kind.readers {
		if !reader.installed() {
			continue
		}
		for _, f := range reader.writes {
			if v.use(f.name).Any(mappers.ByVia, stamp, func(obj client.Object) bool { return !remnant(obj) }) {
				return true
			}
		}
	}
	return false
}

func anyLive(objects []client.Object) bool {
	return slices.ContainsFunc(objects, func(obj client.Object) bool { return !remnant(obj) })
}

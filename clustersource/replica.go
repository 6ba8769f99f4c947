package clustersource

import (
	"context"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"

	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Presence says what it means when a cluster does not serve a type's API group.
type Presence int

const (
	// Required types must be served. Their absence is an error.
	Required Presence = iota
	// Optional types may come and go.
	Optional
	// OptionalUntilSeen types may be absent, but once they were served their absence is an outage.
	OptionalUntilSeen
)

// Index files an object under any number of values.
type Index func(client.Object) []string

// Observer hears of a replica's changes, one at a time and in order. Its methods
// may read any replica, but must not block or write to one.
type Observer interface {
	// Changed reports that before became after. Either may be nil.
	Changed(before, after client.Object, cause Origin)
	// Advanced says that Changed has reported every change up to version.
	Advanced(version uint64)
	// Restarted says that versions reported so far no longer count, because a new list follows.
	Restarted()
	// StateChanged says that State has a new answer.
	StateChanged()
}

// Origin is how a replica learned of a change.
type Origin int

const (
	// FirstList is the state that the process found. It is no change to the cluster.
	FirstList Origin = iota
	// Watched is any later change, including the process's own writes.
	Watched
)

// ReplicaOptions describe what a Replica follows.
type ReplicaOptions struct {
	// Object is an empty object of the type.
	Object client.Object
	// Fields, if set, limits the objects.
	Fields   fields.Selector
	Presence Presence
	Indexes  map[string]Index
	// Trim, if set, returns what to keep of an object.
	Trim func(client.Object) client.Object
	// Pack, if set, keeps each object in less memory, at the price of unpacking it for each read. Readers
	// may or may not see what it leaves out.
	Pack func(client.Object) Packed
	// Admit, if set, may edit a version of an object that the process did not
	// knowingly write, before it replaces the kept one.
	Admit    func(kept, incoming client.Object)
	Observer Observer
}

// Replica is a copy of one type of object that outlives connections. It
// differs from an informer in the two ways that proving a revocation needs: it
// shows the process's own writes at once, and it tells its observer exactly up
// to which resourceVersion changes have been delivered.
//
// Objects that it returns are shared, and must not be modified.
type Replica struct {
	options ReplicaOptions
	state   atomic.Pointer[State]
	table   table

	// feed orders changes and their delivery. Readers do not take it.
	feed sync.Mutex
	// version is how far the watch has come.
	version uint64
	// ahead holds the objects that are known better than the watch has told yet.
	ahead map[types.NamespacedName]foreknown
}

// foreknown says which of an object's watch events are old news.
type foreknown struct {
	version uint64
	deleted types.UID
}

// NewReplica returns an empty replica. Follow or Load fills it.
func NewReplica(options ReplicaOptions) *Replica {
	r := &Replica{options: options, table: newTable(options.Indexes, options.Pack), ahead: map[types.NamespacedName]foreknown{}}
	r.state.Store(&State{})
	return r
}

// State is how far a replica can be trusted.
type State struct {
	// From is the connection that gave the last list. It is nil before the first.
	From *Connection
	// Absent says that the cluster does not serve the type, and need not.
	Absent bool
	// Err is why the replica does not follow the cluster, if that is known.
	Err error
	// Uninstalled says that Err is the cluster's answer that it does not serve the type.
	Uninstalled bool

	following context.Context
}

// Current reports whether the replica follows the cluster at this moment.
func (s *State) Current() bool { return s.following != nil && s.following.Err() == nil }

// State returns how far the replica can be trusted.
func (r *Replica) State() *State { return r.state.Load() }

// Get returns an object, or nil.
func (r *Replica) Get(key types.NamespacedName) client.Object { return r.table.get(key) }

// Len returns the number of objects.
func (r *Replica) Len() int { return r.table.len() }

// List returns every object, in no order.
func (r *Replica) List() []client.Object { return slices.Collect(r.All) }

// All is List, one object at a time.
func (r *Replica) All(yield func(client.Object) bool) { r.table.all(yield) }

// Find returns the objects that an index files under value, in no order.
func (r *Replica) Find(index, value string) []client.Object {
	return slices.Collect(r.table.under(index, value))
}

// Any reports whether an object that an index files under value passes the test.
func (r *Replica) Any(index, value string, test func(client.Object) bool) bool {
	for obj := range r.table.under(index, value) {
		if test(obj) {
			return true
		}
	}
	return false
}

// Wrote shows the result of the process's own write ahead of the watch.
func (r *Replica) Wrote(ctx context.Context, obj client.Object) { r.foresee(ctx, obj, true) }

// Read shows the result of a live read ahead of the watch.
func (r *Replica) Read(ctx context.Context, obj client.Object) { r.foresee(ctx, obj, false) }

func (r *Replica) foresee(ctx context.Context, obj client.Object, own bool) {
	r.feed.Lock()
	defer r.feed.Unlock()
	if ctx.Err() != nil {
		return // The answer may be from a cluster that the replica no longer follows.
	}
	key, version := client.ObjectKeyFromObject(obj), Version(obj)
	kept, known := r.table.get(key), r.ahead[key]
	switch {
	case version > r.version && version > known.version && obj.GetUID() != known.deleted:
		r.ahead[key] = foreknown{version: version}
		r.put(kept, obj, own)
	case own && r.options.Admit != nil && kept != nil && Version(kept) == version:
		// The watch came first, and Admit took the write for someone else's.
		r.put(kept, obj, own)
	}
}

// Assume shows an object that no cluster has, to preview its effect.
func (r *Replica) Assume(obj client.Object) {
	r.feed.Lock()
	defer r.feed.Unlock()
	r.put(r.table.get(client.ObjectKeyFromObject(obj)), obj, true)
}

// Deleted shows, ahead of the watch, that obj no longer exists.
func (r *Replica) Deleted(obj client.Object) {
	r.feed.Lock()
	defer r.feed.Unlock()
	key := client.ObjectKeyFromObject(obj)
	if kept := r.table.get(key); kept != nil && kept.GetUID() == obj.GetUID() {
		r.ahead[key] = foreknown{version: Version(kept), deleted: kept.GetUID()}
		r.table.set(key, nil)
		r.options.Observer.Changed(kept, nil, Watched)
	}
}

func (r *Replica) put(kept, obj client.Object, own bool) {
	obj = r.trim(obj)
	if !own && kept != nil && r.options.Admit != nil {
		r.options.Admit(kept, obj)
	}
	r.table.set(client.ObjectKeyFromObject(obj), obj)
	r.options.Observer.Changed(kept, obj, Watched)
}

func (r *Replica) trim(obj client.Object) client.Object {
	obj.SetManagedFields(nil)
	if r.options.Trim != nil {
		return r.options.Trim(obj)
	}
	return obj
}

// Version returns an object's resourceVersion, which orders the changes to one type in one cluster.
func Version(obj client.Object) uint64 { return ParseVersion(obj.GetResourceVersion()) }

// ParseVersion returns a resourceVersion as a number, or 0 if it is none.
func ParseVersion(resourceVersion string) uint64 {
	version, _ := strconv.ParseUint(resourceVersion, 10, 64)
	return version
}

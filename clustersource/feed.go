package clustersource

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	toolscache "k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// feed passes one list, and the watch after it, from a reflector into a replica.
type feed struct {
	*Replica
	// following ends when the list and watch do. Nothing is accepted after that.
	following  context.Context
	connection *Connection
	absent     bool
	listed     func()
}

var _ toolscache.TransformingStore = &feed{}

// begin must precede the list, which will include every write that is finished by now.
func (f *feed) begin() {
	f.feed.Lock()
	defer f.feed.Unlock()
	clear(f.ahead)
}

func (f *feed) Add(item any) error    { return f.event(item, false) }
func (f *feed) Update(item any) error { return f.event(item, false) }
func (f *feed) Delete(item any) error { return f.event(item, true) }
func (f *feed) Resync() error         { return nil }

// Transformer packs the objects of a streamed list while the reflector collects them.
func (f *feed) Transformer() toolscache.TransformFunc {
	return func(item any) (any, error) {
		obj, err := asObject(item)
		if err != nil {
			return nil, err
		}
		return f.wrap(obj), nil
	}
}

func (f *feed) event(item any, deleted bool) error {
	obj, err := asObject(item)
	if err != nil {
		return err
	}
	f.feed.Lock()
	defer f.feed.Unlock()
	if f.following.Err() != nil {
		return nil
	}
	key, version := client.ObjectKeyFromObject(obj), Version(obj)
	switch known := f.ahead[key]; {
	case version < known.version, obj.GetUID() == known.deleted && !deleted:
		// The replica shows something later.
	case deleted:
		delete(f.ahead, key)
		if kept := f.table.get(key); kept != nil {
			f.table.set(key, nil)
			f.options.Observer.Changed(kept, nil, Watched)
		}
	default:
		delete(f.ahead, key)
		if version > known.version {
			f.put(f.table.get(key), obj, false)
		}
	}
	f.version = version
	f.options.Observer.Advanced(version)
	return nil
}

// Replace takes a list. Readers see all of its differences at once.
func (f *feed) Replace(items []any, resourceVersion string) error {
	f.feed.Lock()
	defer f.feed.Unlock()
	if f.following.Err() != nil {
		return nil
	}
	version := ParseVersion(resourceVersion)
	changes, err := f.differences(items, version)
	if err != nil {
		return err
	}
	origin := Watched
	if f.State().From == nil {
		origin = FirstList
	}

	f.options.Observer.Restarted()
	// Between the two stores nobody may combine the new list with what the old state promised.
	f.state.Store(&State{})
	f.table.setAll(changes)
	f.version = version
	f.state.Store(&State{From: f.connection, Absent: f.absent, following: f.following})
	for _, c := range changes {
		f.options.Observer.Changed(f.table.unpack(c.before), f.table.unpack(c.after), origin)
	}
	f.options.Observer.StateChanged()
	f.options.Observer.Advanced(version)
	f.listed()
	return nil
}

// differences returns what a list changes, in the order of Turn.
func (f *feed) differences(items []any, version uint64) ([]change, error) {
	var changes []change
	// Writes made while the list was on its way are newer than it.
	settled := sets.New[types.NamespacedName]()
	for key, known := range f.ahead {
		if known.version > version {
			settled.Insert(key)
		}
	}
	unlisted := sets.New(f.table.keys()...)
	for _, item := range items {
		obj, err := asObject(item)
		if err != nil {
			return nil, err
		}
		key := client.ObjectKeyFromObject(obj)
		if unlisted.Delete(key); obj.GetUID() == f.ahead[key].deleted && obj.GetUID() != "" {
			settled.Insert(key)
		}
		c := change{key: key, before: f.table.packed(key), after: f.wrap(obj).Packed}
		if settled.Has(key) || c.before == c.after || (c.before != nil && sameVersion(c.before.Unpack(), obj)) {
			continue
		}
		if c.before != nil && f.options.Admit != nil {
			incoming := c.after.Unpack().DeepCopyObject().(client.Object) //nolint:forcetypeassert // A copy has the original's type.
			f.options.Admit(c.before.Unpack(), incoming)
			c.after = f.table.pack(incoming)
		}
		changes = append(changes, c)
	}
	for key := range unlisted.Difference(settled) {
		changes = append(changes, change{key: key, before: f.table.packed(key)})
	}
	maps.DeleteFunc(f.ahead, func(key types.NamespacedName, _ foreknown) bool { return !settled.Has(key) })
	slices.SortFunc(changes, func(a, b change) int { return cmp.Compare(Turn(a.key), Turn(b.key)) })
	return changes, nil
}

func asObject(item any) (client.Object, error) {
	obj, ok := item.(client.Object)
	if !ok {
		return nil, fmt.Errorf("%T is not a Kubernetes object", item)
	}
	return obj, nil
}

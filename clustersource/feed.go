package clustersource

import (
	"context"
	"fmt"

	"k8s.io/apimachinery/pkg/types"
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
	f.Replica.feed.Lock()
	defer f.Replica.feed.Unlock()
	clear(f.ahead)
}

func (f *feed) Add(item any) error    { return f.event(item, false) }
func (f *feed) Update(item any) error { return f.event(item, false) }
func (f *feed) Delete(item any) error { return f.event(item, true) }
func (f *feed) Resync() error         { return nil }

// Transformer trims the objects of a streamed list while the reflector collects them.
func (f *feed) Transformer() toolscache.TransformFunc {
	return func(item any) (any, error) {
		obj, err := asObject(item)
		if err != nil {
			return nil, err
		}
		return f.trim(obj), nil
	}
}

func (f *feed) event(item any, deleted bool) error {
	obj, err := asObject(item)
	if err != nil {
		return err
	}
	f.Replica.feed.Lock()
	defer f.Replica.feed.Unlock()
	if f.following.Err() != nil {
		return nil
	}
	key, version := client.ObjectKeyFromObject(obj), Version(obj)
	kept, known := f.table.get(key), f.ahead[key]
	switch {
	case version < known.version, obj.GetUID() == known.deleted && !deleted:
		// The replica shows something later.
	case deleted:
		delete(f.ahead, key)
		if kept != nil {
			f.table.set(key, nil)
			f.options.Observer.Changed(kept, nil, Watched)
		}
	default:
		delete(f.ahead, key)
		if version > known.version {
			f.put(kept, obj, false)
		}
	}
	f.version = version
	f.options.Observer.Advanced(version)
	return nil
}

// Replace takes a list. Readers see all of its differences at once.
func (f *feed) Replace(items []any, resourceVersion string) error {
	f.Replica.feed.Lock()
	defer f.Replica.feed.Unlock()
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
	before := make(map[types.NamespacedName]client.Object)
	for key := range changes {
		if kept := f.table.get(key); kept != nil {
			before[key] = kept
		}
	}

	f.options.Observer.Restarted()
	// Between the two stores nobody may combine the new list with what the old state promised.
	f.state.Store(&State{})
	f.table.setAll(changes)
	f.version = version
	f.state.Store(&State{From: f.connection, Absent: f.absent, following: f.following})
	for key, after := range changes {
		f.options.Observer.Changed(before[key], after, origin)
	}
	f.options.Observer.StateChanged()
	f.options.Observer.Advanced(version)
	f.listed()
	return nil
}

// differences returns what a list changes. A nil object is a deletion.
func (f *feed) differences(items []any, version uint64) (map[types.NamespacedName]client.Object, error) {
	changes := make(map[types.NamespacedName]client.Object, len(items))
	for _, kept := range f.table.list() {
		changes[client.ObjectKeyFromObject(kept)] = nil
	}
	stillDeleted := map[types.NamespacedName]bool{}
	for _, item := range items {
		obj, err := asObject(item)
		if err != nil {
			return nil, err
		}
		key := client.ObjectKeyFromObject(obj)
		kept := f.table.get(key)
		switch {
		case obj.GetUID() == f.ahead[key].deleted && obj.GetUID() != "":
			stillDeleted[key] = true
		case kept != nil && kept.GetUID() == obj.GetUID() && Version(kept) == Version(obj):
			delete(changes, key)
		default:
			obj = f.trim(obj)
			if kept != nil && f.options.Admit != nil {
				f.options.Admit(kept, obj)
			}
			changes[key] = obj
		}
	}
	// Writes made while the list was on its way are newer than it.
	for key, known := range f.ahead {
		if known.version > version || stillDeleted[key] {
			delete(changes, key)
		} else {
			delete(f.ahead, key)
		}
	}
	return changes, nil
}

func asObject(item any) (client.Object, error) {
	obj, ok := item.(client.Object)
	if !ok {
		return nil, fmt.Errorf("%T is not a Kubernetes object", item)
	}
	return obj, nil
}

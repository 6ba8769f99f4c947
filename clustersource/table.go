package clustersource

import (
	"maps"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// table holds a replica's objects and indexes. client-go's indexer spends a map
// on every index value, which costs more than the objects when most values
// have one object each.
type table struct {
	indexes map[string]Index

	lock    sync.RWMutex
	objects map[types.NamespacedName]client.Object
	filed   map[string]map[string]*bucket
}

// bucket is a set of objects that needs no map while it has one member.
type bucket struct {
	one  client.Object
	many map[client.Object]struct{}
}

func newTable(indexes map[string]Index) table {
	filed := map[string]map[string]*bucket{}
	for name := range indexes {
		filed[name] = map[string]*bucket{}
	}
	return table{indexes: indexes, objects: map[types.NamespacedName]client.Object{}, filed: filed}
}

func (t *table) get(key types.NamespacedName) client.Object {
	t.lock.RLock()
	defer t.lock.RUnlock()
	return t.objects[key]
}

func (t *table) list() []client.Object {
	t.lock.RLock()
	defer t.lock.RUnlock()
	return slices.AppendSeq(make([]client.Object, 0, len(t.objects)), maps.Values(t.objects))
}

func (t *table) find(index, value string) []client.Object {
	t.lock.RLock()
	defer t.lock.RUnlock()
	b := t.filed[index][value]
	if b == nil {
		return nil
	}
	found := slices.Collect(maps.Keys(b.many))
	if b.one != nil {
		found = append(found, b.one)
	}
	return found
}

func (t *table) any(index, value string, test func(client.Object) bool) bool {
	t.lock.RLock()
	defer t.lock.RUnlock()
	b := t.filed[index][value]
	if b == nil {
		return false
	}
	for obj := range b.many {
		if test(obj) {
			return true
		}
	}
	return b.one != nil && test(b.one)
}

// set stores obj under key, or removes the key if obj is nil.
func (t *table) set(key types.NamespacedName, obj client.Object) {
	t.lock.Lock()
	defer t.lock.Unlock()
	t.setLocked(key, obj)
}

// setAll is set for many keys in one step: no reader sees only some of them.
func (t *table) setAll(changes map[types.NamespacedName]client.Object) {
	t.lock.Lock()
	defer t.lock.Unlock()
	for key, obj := range changes {
		t.setLocked(key, obj)
	}
}

func (t *table) setLocked(key types.NamespacedName, obj client.Object) {
	if old := t.objects[key]; old != nil {
		for name, index := range t.indexes {
			for _, value := range index(old) {
				t.unfile(name, value, old)
			}
		}
		delete(t.objects, key)
	}
	if obj == nil {
		return
	}
	t.objects[client.ObjectKeyFromObject(obj)] = obj
	for name, index := range t.indexes {
		for _, value := range index(obj) {
			t.file(name, value, obj)
		}
	}
}

func (t *table) file(index, value string, obj client.Object) {
	switch b := t.filed[index][value]; {
	case b == nil:
		t.filed[index][value] = &bucket{one: obj}
	case b.one == obj:
	case b.many == nil:
		b.many = map[client.Object]struct{}{obj: {}}
	default:
		b.many[obj] = struct{}{}
	}
}

func (t *table) unfile(index, value string, obj client.Object) {
	b := t.filed[index][value]
	if b == nil {
		return
	}
	if b.one == obj {
		b.one = nil
	}
	delete(b.many, obj)
	if b.one == nil && len(b.many) == 0 {
		delete(t.filed[index], value)
	}
}

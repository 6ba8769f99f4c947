package clustersource

import (
	"hash/maphash"
	"iter"
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// table holds a replica's objects and indexes. client-go's indexer spends a map
// on every index value, which costs more than the objects when most values
// have one object each.
type table struct {
	indexes map[string]Index
	pack    func(client.Object) Packed

	// recent spares an object that is being worked on from being unpacked at each read.
	recent [128]atomic.Pointer[unpacked]

	lock    sync.RWMutex
	objects map[types.NamespacedName]Packed
	filed   map[string]map[string]*bucket
}

type unpacked struct {
	from Packed
	obj  client.Object
}

func (t *table) slot(packed Packed) *atomic.Pointer[unpacked] {
	return &t.recent[maphash.Comparable(seed, packed)%uint64(len(t.recent))]
}

func (t *table) unpack(packed Packed) client.Object {
	switch packed := packed.(type) {
	case nil:
		return nil
	case whole:
		return packed.Object
	}
	slot := t.slot(packed)
	found := slot.Load()
	if found == nil || found.from != packed {
		found = &unpacked{packed, packed.Unpack()}
		slot.Store(found)
	}
	return found.obj
}

// bucket is a set of objects that needs no map while it has one member.
type bucket struct {
	one  Packed
	many map[Packed]struct{}
}

func newTable(indexes map[string]Index, pack func(client.Object) Packed) table {
	filed := map[string]map[string]*bucket{}
	for name := range indexes {
		filed[name] = map[string]*bucket{}
	}
	if pack == nil {
		pack = func(obj client.Object) Packed { return whole{obj} }
	}
	return table{indexes: indexes, pack: pack, objects: map[types.NamespacedName]Packed{}, filed: filed}
}

func (t *table) packed(key types.NamespacedName) Packed {
	t.lock.RLock()
	defer t.lock.RUnlock()
	return t.objects[key]
}

func (t *table) get(key types.NamespacedName) client.Object { return t.unpack(t.packed(key)) }

func (t *table) len() int {
	t.lock.RLock()
	defer t.lock.RUnlock()
	return len(t.objects)
}

func (t *table) keys() []types.NamespacedName {
	t.lock.RLock()
	defer t.lock.RUnlock()
	return slices.AppendSeq(make([]types.NamespacedName, 0, len(t.objects)), maps.Keys(t.objects))
}

// all yields the objects as they were when it was called.
func (t *table) all(yield func(client.Object) bool) {
	t.lock.RLock()
	all := slices.AppendSeq(make([]Packed, 0, len(t.objects)), maps.Values(t.objects))
	t.lock.RUnlock()
	for _, packed := range all {
		if !yield(packed.Unpack()) {
			return
		}
	}
}

// under yields the objects that an index files under value. The loop must not use the table.
func (t *table) under(index, value string) iter.Seq[client.Object] {
	return func(yield func(client.Object) bool) {
		t.lock.RLock()
		defer t.lock.RUnlock()
		b := t.filed[index][value]
		if b == nil || (b.one != nil && !yield(t.unpack(b.one))) {
			return
		}
		for packed := range b.many {
			if !yield(t.unpack(packed)) {
				return
			}
		}
	}
}

// set stores obj under key, or removes the key if obj is nil.
func (t *table) set(key types.NamespacedName, obj client.Object) {
	var packed Packed
	if obj != nil {
		packed = t.pack(obj)
	}
	if _, asItIs := packed.(whole); obj != nil && !asItIs {
		t.slot(packed).Store(&unpacked{packed, obj})
	}
	t.lock.Lock()
	defer t.lock.Unlock()
	t.setLocked(key, packed)
}

// change is what a list does to one object. Either side may be nil.
type change struct {
	key           types.NamespacedName
	before, after Packed
}

// setAll is set for many keys in one step: no reader sees only some of them.
func (t *table) setAll(changes []change) {
	t.lock.Lock()
	defer t.lock.Unlock()
	for _, c := range changes {
		t.setLocked(c.key, c.after)
	}
}

func (t *table) setLocked(key types.NamespacedName, packed Packed) {
	if old := t.objects[key]; old != nil {
		t.eachValue(old, t.unfile)
		delete(t.objects, key)
	}
	if packed != nil {
		t.objects[key] = packed
		t.eachValue(packed, t.file)
	}
}

func (t *table) eachValue(packed Packed, do func(index, value string, packed Packed)) {
	if len(t.indexes) == 0 {
		return
	}
	obj := t.unpack(packed)
	for name, index := range t.indexes {
		for _, value := range index(obj) {
			do(name, value, packed)
		}
	}
}

func (t *table) file(index, value string, obj Packed) {
	switch b := t.filed[index][value]; {
	case b == nil:
		t.filed[index][value] = &bucket{one: obj}
	case b.one == obj:
	case b.many == nil:
		b.many = map[Packed]struct{}{obj: {}}
	default:
		b.many[obj] = struct{}{}
	}
}

func (t *table) unfile(index, value string, obj Packed) {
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

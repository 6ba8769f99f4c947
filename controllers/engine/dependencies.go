package engine

import (
	"hash/maphash"
	"maps"
	"slices"
	"sync/atomic"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/zone-agent/zone-agent/mappers"
)

// This file is the ledger's index from a change to the sources that it
// concerns. It is built from what each plan read, so no mapper can have a
// dependency that nobody watches.

// dependency is the hash of something that was read. A collision costs one needless plan.
type dependency uint64

var seed = maphash.MakeSeed()

func onObject(key mappers.Key) dependency { return dependency(maphash.Comparable(seed, key)) }

func onIndex(kind mappers.Kind, index, value string) dependency {
	return dependency(maphash.Comparable(seed, [3]string{string(kind), index, value}))
}

// nameFilter remembers the usernames that a source has asked about, in a
// fraction of an index's memory. It may claim a name wrongly, but never denies one.
type nameFilter [8]atomic.Uint64

func (f *nameFilter) locate(name string) (*atomic.Uint64, uint64) {
	hash := maphash.String(seed, name)
	return &f[hash/64%uint64(len(f))], 1 << (hash % 64)
}

func (f *nameFilter) add(name string) {
	word, bit := f.locate(name)
	word.Or(bit)
}

func (f *nameFilter) mayHave(name string) bool {
	word, bit := f.locate(name)
	return word.Load()&bit != 0
}

// addRead makes changes to d wake the source. A view calls it once for each d.
func (l *ledger) addRead(r *record, d dependency) {
	if _, known := slices.BinarySearch(r.reads, d); known {
		return
	}
	l.lock.Lock()
	defer l.lock.Unlock()
	l.readers[d] = append(l.readers[d], r)
}

// keepReads must follow the last use of each view. It forgets what that view did not read.
func (l *ledger) keepReads(r *record, reads map[dependency]struct{}) {
	sorted := slices.Sorted(maps.Keys(reads))
	if slices.Equal(sorted, r.reads) {
		return
	}
	l.lock.Lock()
	defer l.lock.Unlock()
	l.setReadsLocked(r, sorted)
}

func (l *ledger) setReadsLocked(r *record, sorted []dependency) {
	for _, d := range r.reads {
		if _, kept := slices.BinarySearch(sorted, d); kept {
			continue
		}
		if l.readers[d] = slices.DeleteFunc(l.readers[d], func(reader *record) bool { return reader == r }); len(l.readers[d]) == 0 {
			delete(l.readers, d)
		}
	}
	r.reads = sorted
}

// wakeReaders wakes the sources whose last plans read d.
func (l *ledger) wakeReaders(d dependency, urgency urgency) {
	l.lock.Lock()
	defer l.lock.Unlock()
	for _, r := range l.readers[d] {
		l.wakeLocked(r, urgency)
	}
}

// need says which other sources' finalizers a source is about to rely on. None
// of them is released until it says otherwise. The answer has those that are
// being released right now (false), or whose last pass failed (true).
func (l *ledger) need(r *record, keys []mappers.Key) map[mappers.Key]bool {
	l.lock.Lock()
	defer l.lock.Unlock()
	for _, key := range mappers.Subtract(r.needs, keys) {
		if l.neededBy[key].Delete(r).Len() == 0 {
			delete(l.neededBy, key)
			if other := l.records[key]; other != nil {
				l.wakeLocked(other, routine)
			}
		}
	}
	r.needs = keys
	var troubled map[mappers.Key]bool
	for _, key := range keys {
		other := l.records[key]
		if l.neededBy[key] == nil {
			l.neededBy[key] = sets.New[*record]()
			if other != nil {
				l.wakeLocked(other, routine)
			}
		}
		l.neededBy[key].Insert(r)
		if other != nil && (other.releasing || other.failed) {
			if troubled == nil {
				troubled = map[mappers.Key]bool{}
			}
			troubled[key] = !other.releasing
		}
	}
	return troubled
}

// needed reports whether another source is about to rely on this one's finalizer.
func (l *ledger) needed(r *record) bool {
	l.lock.Lock()
	defer l.lock.Unlock()
	return l.neededBy[r.key].Len() > 0
}

// neededAmong returns those of the sources whose finalizers another is about to rely on.
func (l *ledger) neededAmong(keys []mappers.Key) []mappers.Key {
	l.lock.Lock()
	defer l.lock.Unlock()
	return slices.DeleteFunc(keys, func(key mappers.Key) bool { return l.neededBy[key].Len() == 0 })
}

// startRelease reports whether the finalizer may go. If so, nobody can come to rely on it until the pass ends.
func (l *ledger) startRelease(r *record) bool {
	l.lock.Lock()
	defer l.lock.Unlock()
	// A change since the plan may be the object that someone made while they needed the finalizer.
	r.releasing = l.neededBy[r.key].Len() == 0 && r.waiting == nil
	return r.releasing
}

// wakeNeedy wakes the sources that need this one's finalizer.
func (l *ledger) wakeNeedy(key mappers.Key) {
	l.lock.Lock()
	defer l.lock.Unlock()
	l.wakeNeedyLocked(key)
}

func (l *ledger) wakeNeedyLocked(key mappers.Key) {
	for r := range l.neededBy[key] {
		l.wakeLocked(r, echo)
	}
}

// await reports whether one of the sources has changes that it has not yet
// tried to apply. If so, r is woken when it has.
func (l *ledger) await(r *record, keys []mappers.Key) bool {
	l.lock.Lock()
	defer l.lock.Unlock()
	for _, key := range keys {
		if other := l.records[key]; other != nil && l.behind.Has(other) && !other.failed {
			if l.awaiting[key] == nil {
				l.awaiting[key] = sets.New[*record]()
			}
			l.awaiting[key].Insert(r)
			return true
		}
	}
	return false
}

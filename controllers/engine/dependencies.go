package engine

import (
	"hash/maphash"
	"maps"
	"slices"
	"sync/atomic"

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

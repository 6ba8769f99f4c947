package engine

import (
	"maps"
	"time"

	"github.com/zone-agent/zone-agent/apis/v1alpha1"
	"github.com/zone-agent/zone-agent/mappers"
)

// advance notes that every change of a feed up to the version has been entered.
func (l *ledger) advance(f *feed, version uint64) {
	l.lock.Lock()
	defer l.lock.Unlock()
	l.seen[f.index], l.listed[f.index] = version, true
}

// restart forgets a feed's versions, which may have been another cluster's.
func (l *ledger) restart(f *feed) {
	l.lock.Lock()
	defer l.lock.Unlock()
	l.seen[f.index], l.listed[f.index] = 0, false
	for r := range l.behind {
		for _, m := range []*mark{r.waiting, r.taken} {
			if m != nil {
				m.since[f.index] = 0
			}
		}
	}
}

// progress is the ledger at one moment.
type progress struct {
	// applied is, for each upstream feed, a version up to which no change waits. Zero vouches for nothing.
	applied  versions
	failures map[mappers.Key]mappers.Verdict
	mirrored map[mappers.Kind]int32
	// behind counts the sources with changes to apply, and oldest is when the first of those came.
	behind int
	oldest time.Time
}

func (l *ledger) progress(kinds map[mappers.Kind]*kind) progress {
	l.lock.Lock()
	defer l.lock.Unlock()
	p := progress{applied: l.seen, failures: maps.Clone(l.failures), mirrored: maps.Clone(l.mirrored), behind: len(l.behind)}
	for r := range l.behind {
		m := r.taken
		if m == nil {
			m = r.waiting
		}
		p.oldest = earlier(p.oldest, m.at)
		for _, f := range r.kind.inputs {
			p.applied[f.index] = min(p.applied[f.index], m.since[f.index])
		}
	}
	// A local kind that has not been listed may hide anything.
	for _, k := range kinds {
		for _, written := range k.writes {
			if k.installed() && !l.listed[written.index] {
				for _, f := range k.inputs {
					p.applied[f.index] = 0
				}
			}
		}
	}
	return p
}

// failure returns the message of a source's failure, if it has one.
func (l *ledger) failure(key mappers.Key) string {
	l.lock.Lock()
	defer l.lock.Unlock()
	return l.failures[key].Message
}

func (p progress) blocked() map[mappers.Kind]int32 {
	counts := map[mappers.Kind]int32{}
	for key, verdict := range p.failures {
		if verdict.State == v1alpha1.StateBlocked {
			counts[key.Kind]++
		}
	}
	return counts
}

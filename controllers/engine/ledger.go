package engine

import (
	"cmp"
	"slices"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zone-agent/zone-agent/clustersource"
	"github.com/zone-agent/zone-agent/mappers"
)

// ledger is the engine's memory of its sources: whose turn it is, which have
// changes to apply, what each has read, and how each fared. Nothing in it needs
// to survive a restart.
type ledger struct {
	// enqueue asks for a pass over a source. It is called with the lock held.
	enqueue func(r *record, urgency urgency)

	lock    sync.Mutex
	records map[mappers.Key]*record
	// behind are the records with changes to apply.
	behind sets.Set[*record]
	// seen is how far each feed's changes have been entered here, and listed whether any have.
	seen   versions
	listed [maxFeeds]bool
	// lastSeen is a copy of seen that marks share.
	lastSeen *versions

	failures map[mappers.Key]mappers.Verdict
	mirrored map[mappers.Kind]int32

	readers  map[dependency][]*record
	neededBy map[mappers.Key]sets.Set[*record]
	awaiting map[mappers.Key]sets.Set[*record]
}

type versions [maxFeeds]uint64

// urgency is why a source is woken.
type urgency int

const (
	// routine is a look at a source that is probably as it was.
	routine urgency = iota
	// echo follows a change in the zone, most often the agent's own.
	echo
	// news follows a change upstream.
	news
)

// record is the ledger's entry for one source.
type record struct {
	key  mappers.Key
	kind *kind

	// The ledger's lock guards these.

	// waiting is the oldest change that no pass has seen, and taken the oldest that the running pass has.
	waiting, taken *mark
	// busy says that a pass is running, and missed that another was turned away.
	busy, missed bool
	// failed says that the last pass that could try did not succeed.
	failed    bool
	releasing bool
	mirrored  bool
	// cost is how long the last plan took.
	cost  time.Duration
	needs []mappers.Key

	// The running pass owns these.

	established bool
	retries     uint8
	reads       []dependency
	// doubts are local objects whose replica may be wrong, because a write to them failed.
	doubts []mappers.Key
	told   *mappers.Verdict
	// discardAt is when the namespace of a terminating source may be deleted.
	discardAt *time.Time

	usernames nameFilter
}

// mark is a change that is not applied yet.
type mark struct {
	at time.Time
	// since is how far the feeds had come before it.
	since *versions
	wrote bool
}

func newLedger() *ledger {
	return &ledger{
		records: map[mappers.Key]*record{}, behind: sets.New[*record](),
		failures: map[mappers.Key]mappers.Verdict{}, mirrored: map[mappers.Kind]int32{},
		readers:  map[dependency][]*record{},
		neededBy: map[mappers.Key]sets.Set[*record]{}, awaiting: map[mappers.Key]sets.Set[*record]{},
	}
}

// wake enters a change to a source, and asks for a pass.
func (l *ledger) wake(k *kind, key mappers.Key, urgency urgency) {
	l.lock.Lock()
	defer l.lock.Unlock()
	r := l.records[key]
	if r == nil {
		// The kind's own name is shared, while the key's may keep a whole annotation alive.
		r = &record{key: mappers.Key{Kind: k.Name, Namespace: key.Namespace, Name: key.Name}, kind: k}
		l.records[r.key] = r
	}
	l.wakeLocked(r, urgency)
}

// wakeEach wakes every known source that the test picks.
func (l *ledger) wakeEach(urgency urgency, picks func(*record) bool) {
	l.lock.Lock()
	defer l.lock.Unlock()
	var picked []*record
	for _, r := range l.records {
		if picks(r) {
			picked = append(picked, r)
		}
	}
	turn := func(r *record) uint64 {
		return clustersource.Turn(client.ObjectKey{Namespace: r.key.Namespace, Name: r.key.Name})
	}
	slices.SortFunc(picked, func(a, b *record) int { return cmp.Compare(turn(a), turn(b)) })
	for _, r := range picked {
		l.wakeLocked(r, urgency)
	}
}

func (l *ledger) wakeLocked(r *record, urgency urgency) {
	if l.records[r.key] != r {
		return // Its source has gone since it asked to be woken, so no pass would ever follow.
	}
	if r.waiting == nil {
		if l.lastSeen == nil || *l.lastSeen != l.seen {
			l.lastSeen = new(l.seen)
		}
		r.waiting = &mark{at: time.Now(), since: l.lastSeen}
		l.behind.Insert(r)
	}
	if r.busy {
		r.missed = true
		return
	}
	l.enqueue(r, urgency)
}

// begin gives the caller the source's turn, or returns nil. A pass that is
// turned away loses nothing: the running one is followed by another.
func (l *ledger) begin(key mappers.Key) *record {
	l.lock.Lock()
	defer l.lock.Unlock()
	r := l.records[key]
	if r == nil {
		return nil
	}
	if r.busy {
		r.missed = true
		return nil
	}
	r.busy = true
	l.takeLocked(r)
	return r
}

// nudged reports whether the running pass has missed a change since it last asked. It must then plan again before it ends.
func (l *ledger) nudged(r *record) (missed bool) {
	l.lock.Lock()
	defer l.lock.Unlock()
	missed, r.missed = r.missed, false
	return missed
}

// take must precede each further plan of a pass: that plan sees every change entered so far.
func (l *ledger) take(r *record) {
	l.lock.Lock()
	defer l.lock.Unlock()
	l.takeLocked(r)
}

func (l *ledger) takeLocked(r *record) {
	if r.taken == nil {
		r.taken = r.waiting
	}
	r.waiting, r.missed = nil, false
}

// outcome is how a pass ended.
type outcome struct {
	// applied says that the changes that the pass saw are applied, or are failed additions.
	applied bool
	// concluded says that verdict is the source's present one.
	concluded bool
	verdict   mappers.Verdict
	failed    bool
	wrote     bool
	mirrored  bool
	// gone says that nothing is left of the source in either cluster.
	gone bool
	cost time.Duration
}

// finish ends a pass. It returns how long the applied changes took, if they needed a write.
func (l *ledger) finish(r *record, result outcome) (lag time.Duration) {
	l.lock.Lock()
	defer l.lock.Unlock()
	r.busy, r.cost = false, result.cost
	if r.taken != nil {
		r.taken.wrote = r.taken.wrote || result.wrote
		if !result.applied {
			r.waiting = r.taken
		} else if r.taken.wrote {
			lag = time.Since(r.taken.at)
		}
		r.taken = nil
	}
	if r.waiting == nil {
		l.behind.Delete(r)
	}
	l.enterLocked(r, result)
	switch {
	case r.missed:
		r.missed = false
		l.enqueue(r, news)
	case result.gone && r.waiting == nil:
		l.setReadsLocked(r, nil)
		delete(l.records, r.key)
	}
	return lag
}

func (l *ledger) enterLocked(r *record, result outcome) {
	if r.mirrored != result.mirrored {
		if r.mirrored = result.mirrored; r.mirrored {
			l.mirrored[r.key.Kind]++
		} else {
			l.mirrored[r.key.Kind]--
		}
	}
	if result.concluded {
		delete(l.failures, r.key)
		if result.verdict.Failed() {
			l.failures[r.key] = result.verdict
		}
		for waiter := range l.awaiting[r.key] {
			l.wakeLocked(waiter, echo)
		}
		delete(l.awaiting, r.key)
	}
	if r.releasing || (result.concluded && r.failed != result.failed) {
		l.wakeNeedyLocked(r.key)
	}
	if r.releasing = false; result.concluded {
		r.failed = result.failed
	}
}

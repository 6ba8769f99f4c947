// Package capacity measures what a zone could offer, for as long as a request asks.
package capacity

import (
	"cmp"
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zone-agent/zone-agent/clustersource"
	"github.com/zone-agent/zone-agent/mappers"
)

// measureEvery batches the changes of nodes and pods.
const measureEvery = 500 * time.Millisecond

// Reading is the zone's offer at one moment. Amounts is nil while it is not known.
type Reading struct {
	Amounts mappers.Amounts
	// Problem says why it cannot be known.
	Problem string
}

// Meter watches nodes and pods while anyone needs it to.
type Meter struct {
	percent int
	// early asks for a reading ahead of measureEvery.
	early clustersource.Bell

	lock    sync.Mutex
	needed  sets.Set[mappers.Key]
	reading Reading
}

// NewMeter returns a meter for a zone that shares this percentage of its free capacity.
func NewMeter(percent int) *Meter {
	return &Meter{percent: percent, early: make(clustersource.Bell, 1), needed: sets.New[mappers.Key]()}
}

// Need says whether a request needs the meter.
func (m *Meter) Need(request mappers.Key, needed bool) {
	m.lock.Lock()
	defer m.lock.Unlock()
	if !needed {
		m.needed.Delete(request)
		return
	}
	if m.needed.Len() == 0 {
		m.early.Ring()
	}
	m.needed.Insert(request)
}

// Reading returns the latest reading.
func (m *Meter) Reading() Reading {
	m.lock.Lock()
	defer m.lock.Unlock()
	return m.reading
}

// Run measures until ctx ends, and calls changed after each new reading. No request needs it in a retired zone.
func (m *Meter) Run(ctx context.Context, local *clustersource.Connection, log logr.Logger, retired func() bool, changed func()) {
	var running *watch
	for {
		select {
		case <-ctx.Done():
			return
		case <-m.early:
		case <-time.After(measureEvery):
		}
		m.lock.Lock()
		needed, last := m.needed.Len() > 0 && !retired(), m.reading
		m.lock.Unlock()

		var reading Reading
		switch {
		case needed && running == nil:
			running = startWatch(ctx, local, log, m.early)
		case needed:
			reading = running.read(last, m.percent)
		case running != nil:
			running.stop()
			running = nil
		}
		if !equality.Semantic.DeepEqual(reading, last) {
			m.lock.Lock()
			m.reading = reading
			m.lock.Unlock()
			changed()
		}
	}
}

// watch is one spell of following nodes and pods.
type watch struct {
	nodes, pods *clustersource.Replica
	stop        context.CancelFunc
	dirty       atomic.Bool
	// Bell rings when a list has come.
	clustersource.Bell
}

func startWatch(ctx context.Context, local *clustersource.Connection, log logr.Logger, listed clustersource.Bell) *watch {
	w := &watch{Bell: listed}
	ctx, w.stop = context.WithCancel(ctx)
	w.nodes = clustersource.NewReplica(clustersource.ReplicaOptions{Object: &corev1.Node{}, Trim: trimNode, Observer: w})
	w.pods = clustersource.NewReplica(clustersource.ReplicaOptions{
		Object: &corev1.Pod{}, Trim: trimPod, Observer: w,
		Fields: fields.AndSelectors(
			fields.OneTermNotEqualSelector("spec.nodeName", ""),
			fields.OneTermNotEqualSelector("status.phase", string(corev1.PodSucceeded)),
			fields.OneTermNotEqualSelector("status.phase", string(corev1.PodFailed)),
		),
	})
	go w.nodes.Follow(ctx, local, log.WithValues("cluster", "local", "kind", "Node"))
	go w.pods.Follow(ctx, local, log.WithValues("cluster", "local", "kind", "Pod"))
	return w
}

// Changed does not ring, so that changes are batched.
func (w *watch) Changed(_, _ client.Object, _ clustersource.Origin) { w.dirty.Store(true) }

func (w *watch) StateChanged() {
	w.dirty.Store(true)
	w.Ring()
}

func (w *watch) read(last Reading, percent int) Reading {
	nodes, pods := w.nodes.State(), w.pods.State()
	if !nodes.Current() || !pods.Current() {
		if err := cmp.Or(nodes.Err, pods.Err); err != nil {
			return Reading{Problem: "cannot measure the zone's capacity: " + err.Error()}
		}
		return Reading{}
	}
	if !w.dirty.Swap(false) && last.Amounts != nil {
		return last
	}
	allocatable, requested := total(w.nodes.List(), w.pods.List())
	return Reading{Amounts: mappers.Share(allocatable, requested, percent)}
}

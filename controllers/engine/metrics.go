package engine

import (
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/zone-agent/zone-agent/mappers"
)

// instruments are the metrics that count events. No label holds a user's text.
type instruments struct {
	writes      *prometheus.CounterVec
	propagation *prometheus.HistogramVec
}

func newInstruments() *instruments {
	return &instruments{
		writes: prometheus.NewCounterVec(prometheus.CounterOpts{
			Name: "zoneagent_writes_total", Help: "Writes sent to either cluster.",
		}, []string{"cluster", "kind", "verb", "result"}),
		propagation: prometheus.NewHistogramVec(prometheus.HistogramOpts{
			Name: "zoneagent_propagation_seconds", Help: "Time from seeing a change to having applied it, for changes that needed a local write.",
			Buckets: prometheus.ExponentialBuckets(0.005, 3, 11),
		}, []string{"kind"}),
	}
}

func (m *instruments) countWrite(cluster string, kind mappers.Kind, verb string, err error) {
	result := "error"
	switch {
	case err == nil:
		result = "ok"
	case raced(err):
		result = "conflict"
	}
	m.writes.WithLabelValues(cluster, string(kind), verb, result).Inc()
}

func describe(name, help string, labels ...string) *prometheus.Desc {
	return prometheus.NewDesc("zoneagent_"+name, help, labels, nil)
}

var (
	linkUp         = describe("control_link_up", "Whether the control cluster answers and accepts the credential.")
	watchUp        = describe("watch_up", "Whether the agent follows a kind at this moment.", "cluster", "kind")
	leader         = describe("leader", "Whether this replica is the one that writes.")
	zoneRegistered = describe("zone_registered", "Whether the Zone exists, or none is needed.")
	mirrored       = describe("mirrored_sources", "Sources that have local objects.", "kind")
	blockedSources = describe("blocked_sources", "Sources that cannot be applied.", "kind")
	failingSources = describe("failing_sources", "Sources that are blocked, failing or applied only in part.")
	pendingSources = describe("pending_sources", "Sources with changes that are not applied yet.")
	lag            = describe("lag_seconds", "Age of the oldest change that is not applied yet.")
	holding        = describe("orphan_hold", "Whether orphan removal is held.")
	heldOrphans    = describe("held_orphans", "Missing sources whose access the hold keeps.")
	overdue        = describe("overdue_expiries", "Bindings that still give access after their expiry.")
)

// collector reads the engine's state at each scrape.
type collector struct{ *Engine }

// Describe names nothing, which lets a standby leave metrics out.
func (collector) Describe(chan<- *prometheus.Desc) {}

func (c collector) Collect(out chan<- prometheus.Metric) {
	gauge := func(desc *prometheus.Desc, value float64, labels ...string) {
		out <- prometheus.MustNewConstMetric(desc, prometheus.GaugeValue, value, labels...)
	}
	flag := func(desc *prometheus.Desc, on bool, labels ...string) {
		gauge(desc, map[bool]float64{true: 1}[on], labels...)
	}
	c.metrics.writes.Collect(out)
	c.metrics.propagation.Collect(out)
	flag(linkUp, c.link() != nil)
	flag(leader, c.leading.Load())
	flag(zoneRegistered, c.ownZone() != nil || c.feeds[mappers.KindZone].State().Absent)
	for _, f := range c.ordered {
		flag(watchUp, f.State().Current(), f.cluster(), string(f.name))
	}
	if !c.leading.Load() {
		return
	}

	progress := c.ledger.progress(c.kinds)
	blocked := progress.blocked()
	for name := range c.kinds {
		gauge(mirrored, float64(progress.mirrored[name]), string(name))
		gauge(blockedSources, float64(blocked[name]), string(name))
	}
	gauge(failingSources, float64(len(progress.failures)))
	gauge(pendingSources, float64(progress.behind))
	now := time.Now()
	gauge(lag, now.Sub(earlier(progress.oldest, now)).Seconds())
	flag(holding, c.orphans.held.Load() > 0)
	gauge(heldOrphans, float64(c.orphans.held.Load()))
	gauge(overdue, float64(c.countOverdue(now)))
}

func (e *Engine) countOverdue(now time.Time) int {
	count := 0
	for _, kind := range []mappers.Kind{mappers.KindRoleBinding, mappers.KindClusterRoleBinding} {
		for _, obj := range e.feeds[kind].Find(mappers.Expiring, "") {
			if mappers.Expired(obj, now) && givesAccess(obj) {
				count++
			}
		}
	}
	return count
}

package control

import (
	"context"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zone-agent/zone-agent/apis/v1alpha1"
	"github.com/zone-agent/zone-agent/internal/fleet"
	"github.com/zone-agent/zone-agent/mappers"
)

// No label holds an organization's text. Zones are the platform's, and few.
var (
	zoneState = prometheus.NewDesc("zoneagent_zone_state", "Is 1 for each zone's present state: the reason of its Ready condition.", []string{"zone", "state"}, nil)
	deletion  = prometheus.NewDesc("zoneagent_oldest_deletion_seconds", "Age of the oldest deletion that waits for a zone.", []string{"kind"}, nil)
	requests  = prometheus.NewDesc("zoneagent_requests", "Requests in each phase.", []string{"kind", "phase"}, nil)
)

// collector reads the cache at each scrape.
type collector struct{ upstream }

func (collector) Describe(out chan<- *prometheus.Desc) {
	out <- zoneState
	out <- deletion
	out <- requests
}

func (c collector) Collect(out chan<- prometheus.Metric) {
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
	defer cancel()
	zones, err := c.zones(ctx)
	if err != nil {
		return // The cache has not synced, which the readiness probe says.
	}
	now := time.Now()
	for i := range zones {
		out <- prometheus.MustNewConstMetric(zoneState, prometheus.GaugeValue, 1, zones[i].Name, fleet.Health(&zones[i], now).Reason)
	}
	for _, kind := range fleet.Kinds(fleet.MembershipOf(zones)) {
		var oldest time.Duration
		for _, obj := range c.cached(ctx, kind.List) {
			if mappers.Terminating(obj) && len(fleet.Holders(obj)) > 0 {
				oldest = max(oldest, now.Sub(obj.GetDeletionTimestamp().Time))
			}
		}
		out <- prometheus.MustNewConstMetric(deletion, prometheus.GaugeValue, oldest.Seconds(), string(kind.Name))
	}
	for kind, list := range map[string]client.ObjectList{"OperationRequest": &v1alpha1.OperationRequestList{}, "DeleteRequest": &v1alpha1.DeleteRequestList{}} {
		counts := map[v1alpha1.Phase]float64{}
		for _, obj := range c.cached(ctx, list) {
			counts[obj.(v1alpha1.Request).Progress().Phase]++ //nolint:forcetypeassert // Both lists hold requests.
		}
		for _, phase := range []v1alpha1.Phase{v1alpha1.PhasePending, v1alpha1.PhaseProcessing, v1alpha1.PhaseCompleted, v1alpha1.PhaseFailed} {
			out <- prometheus.MustNewConstMetric(requests, prometheus.GaugeValue, counts[phase], kind, string(phase))
		}
	}
}

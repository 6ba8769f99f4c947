package controllers

import (
	"github.com/zone-agent/zone-agent/apis/v1alpha1"
	"github.com/zone-agent/zone-agent/clustersource"
	"github.com/zone-agent/zone-agent/controllers/capacity"
	"github.com/zone-agent/zone-agent/controllers/engine"
	"github.com/zone-agent/zone-agent/mappers"
)

func resourceRequest(meter *capacity.Meter) engine.Kind {
	complete := func(in mappers.Input, _ *v1alpha1.ResourceRequest, common v1alpha1.ZoneEntry, present v1alpha1.ResourceRequestEntry) v1alpha1.ResourceRequestEntry {
		if common.State == v1alpha1.StateReady && common.Message == "" {
			common.Message = mappers.Clip(meter.Reading().Problem, v1alpha1.MaxMessageLength)
		}
		return mappers.RequestEntry(in, common, present)
	}
	return engine.Kind{
		Upstream: engine.Upstream{Name: mappers.KindResourceRequest, Type: clustersource.Type{Object: &v1alpha1.ResourceRequest{}, Namespaced: true}},
		Map:      mappers.Typed(mappers.ResourceRequest),
		Writes:   []mappers.Kind{mappers.KindClusterRole, mappers.KindClusterRoleBinding},
		Publish:  publishOffer(meter),
		Report:   engine.StatusEntry(func(r *v1alpha1.ResourceRequest) []v1alpha1.ResourceRequestEntry { return r.Status.Zones }, complete),
	}
}

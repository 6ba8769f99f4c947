package controllers

import (
	"github.com/zone-agent/zone-agent/apis/v1alpha1"
	"github.com/zone-agent/zone-agent/clustersource"
	"github.com/zone-agent/zone-agent/controllers/engine"
	"github.com/zone-agent/zone-agent/mappers"
)

func accessGrant() engine.Kind {
	return engine.Kind{
		Upstream: engine.Upstream{Name: mappers.KindAccessGrant, Type: clustersource.Type{Object: &v1alpha1.AccessGrant{}, Namespaced: true}},
		Map:      mappers.Typed(mappers.AccessGrant),
		// The first two say where it may bind, and the rosters whom.
		Reads:  append([]mappers.Kind{mappers.KindTenant, mappers.KindTenantNamespace}, rosters...),
		Writes: []mappers.Kind{mappers.KindRoleBinding},
		Report: engine.StatusEntry(func(g *v1alpha1.AccessGrant) []v1alpha1.PlainEntry { return g.Status.Zones }, engine.PlainEntry),
	}
}

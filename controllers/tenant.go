package controllers

import (
	"github.com/zone-agent/zone-agent/apis/v1alpha1"
	"github.com/zone-agent/zone-agent/clustersource"
	"github.com/zone-agent/zone-agent/controllers/engine"
	"github.com/zone-agent/zone-agent/mappers"
)

func tenant() engine.Kind {
	return engine.Kind{
		Upstream: engine.Upstream{Name: mappers.KindTenant, Type: clustersource.Type{Object: &v1alpha1.Tenant{}}},
		Map:      mappers.Typed(mappers.Tenant),
		// Its role names its namespaces, and its admins may be a team.
		Reads:  append([]mappers.Kind{mappers.KindTenantNamespace}, rosters...),
		Writes: []mappers.Kind{mappers.KindClusterRole, mappers.KindClusterRoleBinding},
		Report: engine.StatusEntry(func(t *v1alpha1.Tenant) []v1alpha1.PlainEntry { return t.Status.Zones }, engine.PlainEntry),
	}
}

package controllers

import (
	"github.com/zone-agent/zone-agent/apis/v1alpha1"
	"github.com/zone-agent/zone-agent/clustersource"
	"github.com/zone-agent/zone-agent/controllers/engine"
	"github.com/zone-agent/zone-agent/mappers"
)

func clusterAccessGrant() engine.Kind {
	return engine.Kind{
		Upstream: engine.Upstream{Name: mappers.KindClusterAccessGrant, Type: clustersource.Type{Object: &v1alpha1.ClusterAccessGrant{}}},
		Map:      mappers.Typed(mappers.ClusterAccessGrant),
		Reads:    rosters,
		Writes:   []mappers.Kind{mappers.KindClusterRoleBinding},
		Report:   engine.StatusEntry(func(g *v1alpha1.ClusterAccessGrant) []v1alpha1.PlainEntry { return g.Status.Zones }, engine.PlainEntry),
	}
}

package controllers

import (
	"slices"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zone-agent/zone-agent/apis"
	"github.com/zone-agent/zone-agent/apis/v1alpha1"
	"github.com/zone-agent/zone-agent/clustersource"
	"github.com/zone-agent/zone-agent/controllers/engine"
	"github.com/zone-agent/zone-agent/mappers"
)

// rosters are the kinds that a subject can name.
var rosters = []mappers.Kind{mappers.KindOrganizationMembers, mappers.KindTeam}

// membership returns OrganizationMembers and Team, which differ only in the name of their Group.
func membership(api apis.MembershipAPI, zone string) []engine.Kind {
	types := api.Types()
	kind := func(name mappers.Kind, object client.Object) engine.Kind {
		return engine.Kind{
			Upstream: engine.Upstream{
				Name: name, Type: clustersource.Type{Object: object, Namespaced: true},
				// APPUiO's members are in the status, which has no generation.
				Differs: func(before, after client.Object) bool { return !slices.Equal(members(before), members(after)) },
				Pack:    packRoster,
			},
			Finalizer: types.FinalizerPrefix + zone,
			Map:       mappers.Typed(mappers.Membership),
			Writes:    []mappers.Kind{mappers.KindGroup},
			Report:    engine.WarningEvent,
		}
	}
	return []engine.Kind{kind(mappers.KindOrganizationMembers, types.Members), kind(mappers.KindTeam, types.Team)}
}

func members(obj client.Object) []v1alpha1.UserRef {
	return obj.(mappers.Roster).Members() //nolint:forcetypeassert // Both kinds are rosters.
}

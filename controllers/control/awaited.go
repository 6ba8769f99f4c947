package control

import (
	"maps"
	"slices"
	"strconv"
	"time"

	"github.com/zone-agent/zone-agent/apis/v1alpha1"
	"github.com/zone-agent/zone-agent/clustersource"
	"github.com/zone-agent/zone-agent/internal/fleet"
	"github.com/zone-agent/zone-agent/mappers"
)

// A request stores the versions that it waits for. The latest ones would never stop moving.

func versionsOf(state *fleet.State) (awaited []v1alpha1.KindVersion) {
	for _, kind := range slices.Sorted(maps.Keys(state.Target.Versions)) {
		awaited = append(awaited, v1alpha1.KindVersion{Kind: string(kind), ResourceVersion: strconv.FormatUint(state.Target.Versions[kind], 10)})
	}
	return awaited
}

// behind returns the unretired zones that are concerned, and have not applied the versions.
func behind(awaited []v1alpha1.KindVersion, zones []v1alpha1.Zone, concerned func(*v1alpha1.Zone) bool) (standings []fleet.Standing) {
	target := fleet.Target{Versions: map[mappers.Kind]uint64{}, Membership: fleet.MembershipOf(zones)}
	for _, version := range awaited {
		target.Versions[mappers.Kind(version.Kind)] = clustersource.ParseVersion(version.ResourceVersion)
	}
	for i := range zones {
		if standing := target.Reached(&zones[i], time.Now()); !standing.Done() && !zones[i].Spec.Retired && concerned(&zones[i]) {
			standings = append(standings, standing)
		}
	}
	return standings
}

package mappers

import (
	"slices"

	userv1 "github.com/openshift/api/user/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/zone-agent/zone-agent/apis/v1alpha1"
)

// Membership maps a Team or an OrganizationMembers to a Group, where the zone has Groups.
func Membership(in Input, roster Roster) Desired {
	if Terminating(roster) || in.Groups() == GroupsAbsent {
		return Desired{}
	}
	isOrganization := in.Key.Kind == KindOrganizationMembers
	if isOrganization && in.Key.Name != v1alpha1.MembersName {
		return answer(v1alpha1.StateReady, "ignored: only the OrganizationMembers named %q counts; rename it", v1alpha1.MembersName)
	}
	name := GroupName(in.Key)
	if in.Config.ReservesGroup(name) {
		return blocked("the Group name %q is reserved in this zone; choose another name", name)
	}
	// An organization that is named like a group of the platform must not inherit that group's rights.
	if isOrganization && !in.Established && in.Get(Key{Kind: KindGroup, Name: name}) == nil {
		if bindings := names(in.Find(KindClusterRoleBinding, byForeignGroup, name)); len(bindings) > 0 {
			return blocked("ClusterRoleBinding %q already gives rights to a group %q; remove that subject, or have the zone's admin create the Group with %s=%s",
				bindings[0], name, v1alpha1.AdoptAnnotation, name)
		}
	}

	var found findings
	group := &userv1.Group{ObjectMeta: metav1.ObjectMeta{Name: name}, Users: localUsers(in, roster, true, &found)}
	return found.conclude([]Object{group})
}

func names(objects []Object) []string {
	sorted := make([]string, len(objects))
	for i, obj := range objects {
		sorted[i] = obj.GetName()
	}
	slices.Sort(sorted)
	return sorted
}

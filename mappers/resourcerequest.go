package mappers

import (
	"slices"
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/zone-agent/zone-agent/apis/v1alpha1"
)

// ResourceRequest maps a request to a ClusterRole and its binding for the cluster that asks.
func ResourceRequest(in Input, request *v1alpha1.ResourceRequest) Desired {
	id, config := request.Spec.ClusterIdentity.ClusterID, in.Config.ResourceRequests
	switch {
	case !active(in, request):
		return Desired{}
	case request.Spec.WithdrawalTimestamp != nil:
		return answer(v1alpha1.StateWithdrawn, "")
	case denies(config.Deny, id):
		return answer(v1alpha1.StateDenied, "cluster %q is on this zone's resourceRequests.deny list; ask the zone's admin", id)
	case len(config.Allow) > 0 && !matchesAny(config.Allow, id):
		return answer(v1alpha1.StateDenied, "cluster %q is not on this zone's resourceRequests.allow list; ask the zone's admin", id)
	}

	name := RequestName(in.Key)
	role := &rbacv1.ClusterRole{ObjectMeta: metav1.ObjectMeta{Name: name}}
	for _, template := range config.Rules {
		rule := template.DeepCopy()
		for i, resourceName := range rule.ResourceNames {
			rule.ResourceNames[i] = strings.ReplaceAll(resourceName, clusterIDPlaceholder, id)
		}
		role.Rules = append(role.Rules, *rule)
	}
	objects := []Object{role}
	if !in.Suspended(id) {
		objects = append(objects, newBinding("", name, name, []rbacv1.Subject{userSubject(id)}))
	}
	return new(findings).conclude(objects)
}

// denies ignores case, because a UUID may be written in either.
func denies(patterns []string, id string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		return matchesAny([]string{strings.ToLower(pattern)}, strings.ToLower(id))
	})
}

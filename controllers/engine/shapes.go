package engine

import (
	"slices"

	userv1 "github.com/openshift/api/user/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zone-agent/zone-agent/clustersource"
	"github.com/zone-agent/zone-agent/mappers"
)

// shape is a local kind.
type shape struct {
	name mappers.Kind
	clustersource.Type
	presence clustersource.Presence
	pack     func(client.Object) clustersource.Packed
	// stage orders additions: nothing is bound before what it rests on exists.
	stage int
}

var shapes = []*shape{
	{name: mappers.KindGroup, Type: clustersource.Type{Object: &userv1.Group{}}, presence: clustersource.OptionalUntilSeen, pack: clustersource.PackProtobuf[userv1.Group]},
	{name: mappers.KindNamespace, Type: clustersource.Type{Object: &corev1.Namespace{}}},
	{name: mappers.KindResourceQuota, Type: clustersource.Type{Object: &corev1.ResourceQuota{}, Namespaced: true}, stage: 1},
	{name: mappers.KindClusterRole, Type: clustersource.Type{Object: &rbacv1.ClusterRole{}}, stage: 1},
	{name: mappers.KindClusterRoleBinding, Type: clustersource.Type{Object: &rbacv1.ClusterRoleBinding{}}, stage: 2},
	{name: mappers.KindRoleBinding, Type: clustersource.Type{Object: &rbacv1.RoleBinding{}, Namespaced: true}, stage: 2, pack: clustersource.PackProtobuf[rbacv1.RoleBinding]},
}

// An object's content is what the agent sets beyond metadata. The functions
// below take two objects of the same kind.

func sameContent(a, b client.Object) bool {
	switch a := a.(type) {
	case *userv1.Group:
		return slices.Equal(a.Users, like(a, b).Users)
	case *corev1.ResourceQuota:
		return equality.Semantic.DeepEqual(a.Spec, like(a, b).Spec)
	case *rbacv1.ClusterRole:
		return equality.Semantic.DeepEqual(a.Rules, like(a, b).Rules)
	default:
		return slices.Equal(mappers.Subjects(a), mappers.Subjects(b))
	}
}

func copyContent(to, from client.Object) {
	from = mappers.Copy(from)
	switch to := to.(type) {
	case *corev1.ResourceQuota:
		to.Spec = like(to, from).Spec
	case *rbacv1.ClusterRole:
		to.Rules = like(to, from).Rules
	default:
		mappers.SetSubjects(to, mappers.Subjects(from))
	}
}

// narrowContent drops from obj whatever access limit does not give.
func narrowContent(obj, limit client.Object) {
	switch obj := obj.(type) {
	case *rbacv1.ClusterRole:
		obj.Rules = commonRules(obj.Rules, like(obj, limit).Rules)
	case *corev1.ResourceQuota:
		copyContent(obj, limit) // A new quota revokes nothing, so it goes with the additions.
	default:
		mappers.SetSubjects(obj, mappers.Intersect(mappers.Subjects(obj), mappers.Subjects(limit)))
	}
}

func emptyContent(obj client.Object) {
	if role, ok := obj.(*rbacv1.ClusterRole); ok {
		role.Rules, role.AggregationRule = nil, nil
	}
	mappers.SetSubjects(obj, nil)
}

// updatable reports whether an update can turn one into the other. A roleRef
// is immutable, and only a cluster admin may write an aggregated role.
func updatable(existing, desired client.Object) bool {
	if role, ok := existing.(*rbacv1.ClusterRole); ok {
		return role.AggregationRule == nil
	}
	return mappers.RoleRef(existing) == mappers.RoleRef(desired)
}

func givesAccess(obj client.Object) bool {
	switch obj := obj.(type) {
	case *userv1.Group:
		return len(obj.Users) > 0
	case *rbacv1.ClusterRole:
		return len(obj.Rules) > 0
	default:
		return len(mappers.Subjects(obj)) > 0
	}
}

// bearsAccess reports whether objects of a local kind can give anyone anything.
func bearsAccess(key mappers.Key) bool {
	return key.Kind != mappers.KindNamespace && key.Kind != mappers.KindResourceQuota
}

// remnant reports whether obj gives nothing and only waits for someone else to let it go.
func remnant(obj client.Object) bool { return mappers.Terminating(obj) && !givesAccess(obj) }

func like[T client.Object](_ T, obj client.Object) T {
	return obj.(T) //nolint:forcetypeassert // Callers pair objects of one kind.
}

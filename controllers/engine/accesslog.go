package engine

import (
	"cmp"
	"slices"

	"github.com/go-logr/logr"
	userv1 "github.com/openshift/api/user/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zone-agent/zone-agent/mappers"
)

// access is one thing that a local object gives.
type access struct{ kind, who, what string }

// logAccess writes one line for each gain and loss through an object that is
// or was the agent's. It goes by what the zone shows, so a write whose answer
// was lost is logged, and so is someone else's.
func logAccess(log logr.Logger, before, after client.Object) {
	obj := either(before, after)
	source, ours := mappers.Owner(obj)
	if !ours && before != nil {
		source, ours = mappers.Owner(before)
	}
	if _, isRole := obj.(*rbacv1.ClusterRole); !ours || (isRole && (before == nil || after == nil)) {
		return // A role that comes or goes does so with its binding, whose line says who.
	}
	had, has := accessOf(before), accessOf(after)
	lost, gained := mappers.Subtract(had, has), mappers.Subtract(has, had)
	if len(lost)+len(gained) == 0 {
		return
	}
	log = log.WithValues("where", cmp.Or(obj.GetNamespace(), "*"), "source", source.String(), "object", mappers.LocalKey(obj).String())
	for _, a := range lost {
		log.Info("access lost", "who", a.who, "whoKind", a.kind, "what", a.what)
	}
	for _, a := range gained {
		log.Info("access gained", "who", a.who, "whoKind", a.kind, "what", a.what)
	}
}

func accessOf(obj client.Object) []access {
	var all []access
	what := "role " + mappers.RoleRef(obj).Name
	switch obj := obj.(type) {
	case *userv1.Group:
		what = "group " + obj.Name
	case *rbacv1.ClusterRole:
		for _, p := range permissions(obj.Rules) {
			all = append(all, access{kind: string(mappers.KindClusterRole), who: obj.Name, what: p.String()})
		}
	}
	subjects := mappers.Subjects(obj)
	all = slices.Grow(all, len(subjects))
	for _, subject := range subjects {
		all = append(all, access{kind: subject.Kind, who: mappers.SubjectName(subject), what: what})
	}
	return all
}

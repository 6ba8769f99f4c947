package engine

import (
	"cmp"
	"context"
	"log/slog"
	"slices"
	"sync"
	"time"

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
	if _, isRole := obj.(*rbacv1.ClusterRole); !ours || !log.Enabled() || (isRole && (before == nil || after == nil)) {
		return // A role that comes or goes does so with its binding, whose line says who.
	}
	had, has := accessOf(before), accessOf(after)
	// logr would walk the stack for each line.
	handler := sync.OnceValue(func() slog.Handler {
		return logr.ToSlogHandler(log.WithValues("where", cmp.Or(obj.GetNamespace(), "*"), "source", source.String(), "object", mappers.LocalKey(obj).String()))
	})
	write := func(message string, all []access) {
		for _, a := range all {
			line := slog.NewRecord(time.Now(), slog.LevelInfo, message, 0)
			line.AddAttrs(slog.String("who", a.who), slog.String("whoKind", a.kind), slog.String("what", a.what))
			_ = handler().Handle(context.Background(), line) // There is nowhere else to say it.
		}
	}
	write("access lost", mappers.Subtract(had, has))
	write("access gained", mappers.Subtract(has, had))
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
		if subject.Kind == rbacv1.ServiceAccountKind {
			subject.Namespace = cmp.Or(subject.Namespace, obj.GetNamespace())
		}
		all = append(all, access{kind: subject.Kind, who: mappers.SubjectName(subject), what: what})
	}
	return all
}

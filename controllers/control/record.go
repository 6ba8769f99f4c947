package control

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zone-agent/zone-agent/apis/v1alpha1"
	"github.com/zone-agent/zone-agent/mappers"
)

// A subject's record is its one live AccessGrant. Earlier ones may still be
// terminating, so each is named after the request that made it.

func (s subject) record() string { return s.user + "/" + s.namespace }

func (s subject) recordLabels() client.MatchingLabels {
	digest := sha256.Sum256([]byte(s.record()))
	return client.MatchingLabels{v1alpha1.RecordLabel: fmt.Sprintf("%x", digest[:16])}
}

// recordOf returns the subject that a grant records, if it is a record.
func recordOf(grant client.Object) (subject, bool) {
	user, namespace, ok := strings.Cut(grant.GetAnnotations()[v1alpha1.RecordAnnotation], "/")
	return subject{grant.GetNamespace(), user, namespace}, ok
}

func recordedFor(_ context.Context, grant client.Object) []subject {
	if about, ok := recordOf(grant); ok {
		return []subject{about}
	}
	return nil
}

// records asks the API server for a subject's grants, the terminating ones too.
func (o operations) records(ctx context.Context, about subject) ([]*v1alpha1.AccessGrant, error) {
	var list v1alpha1.AccessGrantList
	if err := o.live.List(ctx, &list, client.InNamespace(about.organization), about.recordLabels()); err != nil {
		return nil, fmt.Errorf("list AccessGrants: %w", err)
	}
	return mappers.Pointers(list.Items), nil
}

// record makes the subject's grants say what the request does, and returns them as they then are.
func (o operations) record(ctx context.Context, r operationRequest, grants []*v1alpha1.AccessGrant) ([]*v1alpha1.AccessGrant, error) {
	about, deprive := o.SubjectOf(r), r.Spec.Action == v1alpha1.ActionDeprive
	live := slices.DeleteFunc(slices.Clone(grants), func(g *v1alpha1.AccessGrant) bool { return mappers.Terminating(g) })
	surplus := live
	if !deprive {
		var kept *v1alpha1.AccessGrant
		if len(live) > 0 {
			kept, surplus = live[0], live[1:]
		}
		written, err := o.writeGrant(ctx, r, kept)
		if err != nil {
			return nil, fmt.Errorf("write the AccessGrant: %w", err)
		}
		if kept == nil {
			grants = append(grants, written)
		}
	}
	for _, grant := range surplus {
		if len(grant.Spec.Subjects) > 0 {
			r.Status.Username = cmp.Or(r.Status.Username, grant.Spec.Subjects[0].Name)
		}
		if err := o.Delete(ctx, grant, client.Preconditions{UID: &grant.UID}); client.IgnoreNotFound(err) != nil {
			return nil, fmt.Errorf("delete AccessGrant %s: %w", grant.Name, err)
		}
	}
	namespace, err := find[v1alpha1.TenantNamespace](ctx, o.live, about.organization, about.namespace)
	if namespace != nil {
		err = o.setOwner(ctx, namespace, about.user, !deprive && r.Spec.Role == v1alpha1.RoleOwner)
	}
	if err != nil || len(surplus) == 0 {
		return grants, err
	}
	return o.records(ctx, about)
}

// writeGrant updates the grant in place or, given none, returns a new one.
func (o operations) writeGrant(ctx context.Context, r operationRequest, grant *v1alpha1.AccessGrant) (*v1alpha1.AccessGrant, error) {
	about := o.SubjectOf(r)
	spec := v1alpha1.AccessGrantSpec{
		Subjects: v1alpha1.OwnSubjects{{Kind: v1alpha1.SubjectUser, Name: r.Status.Username}}, Role: r.Spec.Role.ClusterRole(),
		Namespaces: []string{about.namespace}, GrantTerms: v1alpha1.GrantTerms{Reason: "OperationRequest " + r.Name},
	}
	if grant != nil {
		before := grant.DeepCopy()
		grant.Spec = spec
		return grant, o.Patch(ctx, grant, client.MergeFrom(before))
	}
	grant = &v1alpha1.AccessGrant{Spec: spec, ObjectMeta: metav1.ObjectMeta{
		Namespace: r.Namespace, Name: mappers.RecordName(about.user, about.namespace, r.UID),
		Labels: about.recordLabels(), Annotations: map[string]string{v1alpha1.RecordAnnotation: about.record()},
	}}
	return grant, o.Create(ctx, grant)
}

// setOwner names a user as a namespace's owner, or sees to it that it does not name them.
func (u upstream) setOwner(ctx context.Context, namespace *v1alpha1.TenantNamespace, user string, owns bool) error {
	if (namespace.Annotations[v1alpha1.OwnerAnnotation] == user) == owns {
		return nil
	}
	changed := namespace.DeepCopy()
	if metav1.SetMetaDataAnnotation(&changed.ObjectMeta, v1alpha1.OwnerAnnotation, user); !owns {
		delete(changed.Annotations, v1alpha1.OwnerAnnotation)
	}
	if err := u.Patch(ctx, changed, client.MergeFromWithOptions(namespace, client.MergeFromWithOptimisticLock{})); client.IgnoreNotFound(err) != nil {
		return fmt.Errorf("set the owner of TenantNamespace %s: %w", namespace.Name, err)
	}
	return nil
}

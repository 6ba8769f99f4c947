package fleet

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"sigs.k8s.io/controller-runtime/pkg/client"

	appuiov1 "github.com/zone-agent/zone-agent/apis/appuio/v1"
	"github.com/zone-agent/zone-agent/apis/v1alpha1"
	"github.com/zone-agent/zone-agent/internal/parallel"
	"github.com/zone-agent/zone-agent/internal/patch"
	"github.com/zone-agent/zone-agent/mappers"
)

// Mention is an upstream object that names a user.
type Mention struct {
	Key    mappers.Key
	object client.Object
	// list is the JSON pointer of the list that an admin writes, and names are its entries.
	list  string
	names []string
}

// Mentions returns the rosters, Tenants and grants that name a user.
func (s *State) Mentions(username string) []Mention {
	var mentions []Mention
	for _, kind := range Kinds(s.Target.Membership) {
		for _, obj := range s.objects[kind.Name] {
			m, resolved := Mention{Key: mappers.KeyOf(kind.Name, obj), object: obj}, false
			switch obj := obj.(type) {
			case appuiov1.Roster:
				spec, status := obj.Membership()
				m.list, m.names = "/spec/userRefs", memberNames(spec.UserRefs)
				resolved = slices.Contains(status.ResolvedUserRefs, v1alpha1.UserRef{Name: username})
			case mappers.Roster:
				m.list, m.names = "/spec/userRefs", memberNames(obj.Members())
			case *v1alpha1.Tenant:
				m.list, m.names = "/spec/tenantAdmins", userNames(obj.Spec.TenantAdmins)
			case *v1alpha1.AccessGrant:
				m.list, m.names = "/spec/subjects", userNames(obj.Spec.Subjects)
			case *v1alpha1.ClusterAccessGrant:
				m.list, m.names = "/spec/subjects", userNames(obj.Spec.Subjects)
			}
			if resolved || slices.Contains(m.names, username) {
				mentions = append(mentions, m)
			}
		}
	}
	return mentions
}

func memberNames(members []v1alpha1.UserRef) []string {
	names := make([]string, len(members))
	for i, member := range members {
		names[i] = member.Name
	}
	return names
}

// userNames leaves the places of other subjects empty.
func userNames(subjects []v1alpha1.Subject) []string {
	names := make([]string, len(subjects))
	for i, subject := range subjects {
		if subject.Kind == v1alpha1.SubjectUser {
			names[i] = subject.Name
		}
	}
	return names
}

// TakeOut removes a user from the objects, and reports whether there was anything to
// write. One that has changed meanwhile may still name them, so read again to be sure.
func TakeOut(ctx context.Context, c client.Client, username string, mentions []Mention) (bool, error) {
	mentions = slices.DeleteFunc(slices.Clone(mentions), func(m Mention) bool { return !slices.Contains(m.names, username) })
	errs := parallel.Each(mentions, 16, func(m Mention) (err error) {
		if m.object.GetLabels()[v1alpha1.RecordLabel] != "" && len(m.names) == 1 && !mappers.Terminating(m.object) {
			err = c.Delete(ctx, mappers.Copy(m.object), client.Preconditions{UID: new(m.object.GetUID())})
		} else {
			_, err = patch.Send(ctx, c, m.object, "", patch.Without(m.object, m.list, "/name", m.names, []string{username}))
		}
		if err != nil && !patch.Outdated(err) {
			return fmt.Errorf("take the user out of %s: %w", m.Key, err)
		}
		return nil
	})
	return len(mentions) > 0, errors.Join(errs...)
}

package fleet

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zone-agent/zone-agent/apis"
	"github.com/zone-agent/zone-agent/apis/v1alpha1"
	"github.com/zone-agent/zone-agent/clustersource"
	"github.com/zone-agent/zone-agent/internal/parallel"
	"github.com/zone-agent/zone-agent/mappers"
)

// Kind is an upstream kind that zones apply.
type Kind struct {
	Name mappers.Kind
	clustersource.Type
	List client.ObjectList
}

// Kinds returns every kind that zones apply, each with empty objects of its own.
func Kinds(membership apis.MembershipAPI) []Kind {
	types := membership.Types()
	namespaced := func(obj client.Object) clustersource.Type { return clustersource.Type{Object: obj, Namespaced: true} }
	return []Kind{
		{mappers.KindTeam, namespaced(types.Team), types.TeamList},
		{mappers.KindOrganizationMembers, namespaced(types.Members), types.MembersList},
		{mappers.KindUser, clustersource.Type{Object: &v1alpha1.User{}}, &v1alpha1.UserList{}},
		{mappers.KindResourceRequest, namespaced(&v1alpha1.ResourceRequest{}), &v1alpha1.ResourceRequestList{}},
		{mappers.KindTenant, clustersource.Type{Object: &v1alpha1.Tenant{}}, &v1alpha1.TenantList{}},
		{mappers.KindTenantNamespace, namespaced(&v1alpha1.TenantNamespace{}), &v1alpha1.TenantNamespaceList{}},
		{mappers.KindAccessGrant, namespaced(&v1alpha1.AccessGrant{}), &v1alpha1.AccessGrantList{}},
		{mappers.KindClusterAccessGrant, clustersource.Type{Object: &v1alpha1.ClusterAccessGrant{}}, &v1alpha1.ClusterAccessGrantList{}},
	}
}

// Rosters returns the kinds that a membership API brings.
func Rosters(membership apis.MembershipAPI) []Kind {
	return slices.DeleteFunc(Kinds(membership), func(kind Kind) bool { return !IsRoster(kind.Name) })
}

// Items lists objects into an empty list, and returns them in the order of their names.
func Items(ctx context.Context, reader client.Reader, list client.ObjectList, options ...client.ListOption) ([]client.Object, error) {
	if err := reader.List(ctx, list, options...); err != nil {
		return nil, err
	}
	items := make([]client.Object, 0, meta.LenList(list))
	err := meta.EachListItem(list, func(item runtime.Object) error {
		items = append(items, item.(client.Object)) //nolint:forcetypeassert // Every item of an ObjectList is one.
		return nil
	})
	slices.SortFunc(items, func(a, b client.Object) int {
		return cmp.Or(cmp.Compare(a.GetNamespace(), b.GetNamespace()), cmp.Compare(a.GetName(), b.GetName()))
	})
	return items, err
}

// State is the control cluster's sources, or one organization's share of them. Its objects must not be modified.
type State struct {
	// Target is the newest version of each kind that the state holds.
	Target Target
	// Hidden are the kinds that the reader has no permission for.
	Hidden []mappers.Kind

	objects map[mappers.Kind][]client.Object
	byKey   map[mappers.Key]client.Object
}

// Read reads the sources of one organization or, without one, of all. An
// organization's admin need not be allowed to read more than its own kinds.
func Read(ctx context.Context, reader client.Reader, membership apis.MembershipAPI, organization string) (*State, error) {
	s := &State{
		Target:  Target{Versions: map[mappers.Kind]uint64{}, Membership: membership},
		objects: map[mappers.Kind][]client.Object{}, byKey: map[mappers.Key]client.Object{},
	}
	var lock sync.Mutex
	kinds := Kinds(membership)
	errs := parallel.Each(kinds, len(kinds), func(kind Kind) error {
		options := &client.ListOptions{UnsafeDisableDeepCopy: new(true)}
		if kind.Namespaced {
			options.Namespace = organization
		}
		items, err := Items(ctx, reader, kind.List, options)
		lock.Lock()
		defer lock.Unlock()
		switch {
		case apierrors.IsForbidden(err) && organization != "" && (!kind.Namespaced || kind.Name == mappers.KindResourceRequest):
			s.Hidden = append(s.Hidden, kind.Name)
		case err != nil:
			return fmt.Errorf("list %s: %w", kind.Name, err)
		}
		for _, obj := range items {
			if kind.Name != mappers.KindTenant || organization == "" || mappers.Organization(obj) == organization {
				s.add(kind.Name, obj)
			}
		}
		return nil
	})
	slices.Sort(s.Hidden)
	if err := cmp.Or(errs...); err != nil || organization == "" {
		return s, err
	}
	return s, s.readNamedRosters(ctx, reader, organization)
}

// readNamedRosters adds the other organizations' rosters that have access to whole zones.
func (s *State) readNamedRosters(ctx context.Context, reader client.Reader, organization string) error {
	for _, grant := range All[*v1alpha1.ClusterAccessGrant](s, mappers.KindClusterAccessGrant) {
		for _, subject := range grant.Spec.Subjects {
			key, ok := mappers.RosterKey(subject, "")
			if !ok || key.Namespace == organization || s.byKey[key] != nil {
				continue
			}
			roster, err := getRoster(ctx, reader, s.Target.Membership, key)
			if err != nil {
				return err
			} else if roster != nil {
				s.byKey[key] = roster
			}
		}
	}
	return nil
}

func (s *State) add(kind mappers.Kind, obj client.Object) {
	s.objects[kind] = append(s.objects[kind], obj)
	s.byKey[mappers.KeyOf(kind, obj)] = obj
	s.Target.Versions[kind] = max(s.Target.Versions[kind], clustersource.Version(obj))
}

// Knows reports whether the state has anything of an organization.
func (s *State) Knows(organization string) bool {
	for _, obj := range s.byKey {
		if mappers.Organization(obj) == organization {
			return true
		}
	}
	return false
}

// Get returns an object, or nil.
func (s *State) Get(key mappers.Key) client.Object { return s.byKey[key] }

// All returns the objects of a kind, which are of type T, in the order of their names.
func All[T client.Object](s *State, kind mappers.Kind) []T {
	typed := make([]T, len(s.objects[kind]))
	for i, obj := range s.objects[kind] {
		typed[i] = obj.(T) //nolint:forcetypeassert // A kind has one type.
	}
	return typed
}

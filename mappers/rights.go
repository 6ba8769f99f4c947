package mappers

import (
	"cmp"
	"maps"
	"slices"

	userv1 "github.com/openshift/api/user/v1"
	rbacv1 "k8s.io/api/rbac/v1"
)

// Right is one thing that someone has in a zone: a role, or a place in a Group.
type Right struct {
	// Kind is User, Group or ServiceAccount.
	Kind string `json:"kind"`
	Who  string `json:"who"`
	Role string `json:"role,omitempty"`
	// Namespace is empty for a role in the whole zone.
	Namespace string `json:"namespace,omitempty"`
	// Group is set, instead of Role, for a membership.
	Group string `json:"group,omitempty"`
}

// Rights returns, in order, what a zone's Groups and bindings come to. A bound
// Group that the zone has stands for its members.
func Rights[T Object](objects []T) []Right {
	rights := map[Right]bool{}
	groups := map[string][]string{}
	for _, obj := range objects {
		if group, ok := Object(obj).(*userv1.Group); ok {
			groups[group.Name] = group.Users
			for _, user := range group.Users {
				rights[Right{Kind: rbacv1.UserKind, Who: user, Group: group.Name}] = true
			}
		}
	}
	for _, obj := range objects {
		role := RoleRef(obj).Name
		if role == "" {
			continue
		}
		for _, subject := range Subjects(obj) {
			holders := []rbacv1.Subject{subject}
			if users, known := groups[subject.Name]; known && subject.Kind == rbacv1.GroupKind {
				holders = userSubjects(users)
			}
			for _, holder := range holders {
				rights[Right{Kind: holder.Kind, Who: SubjectName(holder), Role: role, Namespace: obj.GetNamespace()}] = true
			}
		}
	}
	return slices.SortedFunc(maps.Keys(rights), Right.Compare)
}

// Compare orders rights by who has them.
func (r Right) Compare(other Right) int {
	return cmp.Or(cmp.Compare(r.Who, other.Who), cmp.Compare(r.Kind, other.Kind),
		cmp.Compare(r.Group, other.Group), cmp.Compare(r.Namespace, other.Namespace), cmp.Compare(r.Role, other.Role))
}

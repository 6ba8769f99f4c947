package mappers

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/zone-agent/zone-agent/apis/v1alpha1"
)

// parties sorts subjects by the upstream object that they come through: a Team,
// an OrganizationMembers, a service account's TenantNamespace, or none. Each
// party gets a binding of its own, so the zone can always tell whose members a
// binding holds, and one large team cannot crowd out the others.
type parties map[Key][]rbacv1.Subject

// RosterKey returns the Team or OrganizationMembers that a subject of the organization names, if it names one.
func RosterKey(subject v1alpha1.Subject, organization string) (Key, bool) {
	organization = cmp.Or(organization, string(subject.Organization))
	switch subject.Kind {
	case v1alpha1.SubjectTeam:
		return Key{Kind: KindTeam, Namespace: organization, Name: subject.Name}, true
	case v1alpha1.SubjectOrganization:
		return Key{Kind: KindOrganizationMembers, Namespace: organization, Name: v1alpha1.MembersName}, true
	default:
		return Key{}, false
	}
}

// resolve turns the subjects of an organization into the zone's. Without an organization they are the platform's.
func resolve(in Input, subjects []v1alpha1.Subject, organization string, found *findings) parties {
	resolved := parties{}
	var direct Key
	for _, subject := range subjects {
		switch subject.Kind {
		case v1alpha1.SubjectTeam, v1alpha1.SubjectOrganization:
			key, _ := RosterKey(subject, organization)
			resolved[key] = rosterSubjects(in, key, found)
		case v1alpha1.SubjectUser:
			if name, ok := localUser(in, subject.Name, false, found); ok {
				resolved[direct] = append(resolved[direct], userSubject(name))
			}
		case v1alpha1.SubjectGroup:
			if name, ok := claimedGroup(in, subject.Name, found); ok {
				resolved[direct] = append(resolved[direct], groupSubject(name))
			}
		case v1alpha1.SubjectServiceAccount:
			through, account := serviceAccount(in, subject, organization, found)
			resolved[through] = append(resolved[through], account...)
		}
	}
	for key, party := range resolved {
		slices.SortFunc(party, compareSubjects)
		resolved[key] = slices.Compact(party)
	}
	return resolved
}

// rosterSubjects returns the roster's Group or, where there are no Groups, its members.
func rosterSubjects(in Input, key Key, found *findings) []rbacv1.Subject {
	roster := get[Roster](in, key)
	if roster == nil || Terminating(roster) {
		found.missing = append(found.missing, fmt.Sprintf("%s does not exist; create it or remove the subject", describe(key)))
		return nil
	}
	group := groupSubject(GroupName(key))
	switch in.Groups() {
	case GroupsAbsent:
		return userSubjects(localUsers(in, roster, false, found))
	case GroupsUnknown:
		return append(userSubjects(localUsers(in, roster, false, found)), group)
	case GroupsServed:
	}
	local := in.Get(Key{Kind: KindGroup, Name: group.Name})
	if local == nil || !OwnedBy(local, key) || in.Config.ReservesGroup(group.Name) {
		found.missing = append(found.missing, fmt.Sprintf("%s has no Group in this zone; see its Events", describe(key)))
		found.awaits = append(found.awaits, key)
		return nil
	}
	return []rbacv1.Subject{group}
}

// claimedGroup returns the zone's name for a group of the identity provider.
func claimedGroup(in Input, name string, found *findings) (string, bool) {
	local := in.Config.GroupPrefix + name
	problem := Unusable(name, local)
	if problem == "" && in.Get(GroupSource(local)) != nil && in.Groups() == GroupsServed {
		problem = "in this zone that is the Group of a Team or an organization, which is granted as such"
	}
	if problem != "" {
		found.skip("group", name, problem)
	}
	return local, problem == ""
}

// serviceAccount returns the account, if it can be bound, and the TenantNamespace that it lives in.
func serviceAccount(in Input, subject v1alpha1.Subject, organization string, found *findings) (Key, []rbacv1.Subject) {
	account := rbacv1.Subject{Kind: rbacv1.ServiceAccountKind, Namespace: string(subject.Namespace), Name: subject.Name}
	if len(validation.IsDNS1123Subdomain(account.Name)) > 0 {
		found.skip("service account", SubjectName(account), "no service account can have that name")
		return Key{}, nil
	}
	if organization == "" {
		if len(validation.IsDNS1123Label(account.Namespace)) > 0 {
			found.skip("service account", SubjectName(account), "no namespace can have that name")
			return Key{}, nil
		}
		return Key{}, []rbacv1.Subject{account}
	}
	key := Key{Kind: KindTenantNamespace, Namespace: organization, Name: account.Namespace}
	place, usable := usablePlace(in, key, found)
	if !usable {
		return key, nil
	}
	account.Namespace = place.name
	return key, []rbacv1.Subject{account}
}

// terms are what all bindings of one grant, or of one tenant's admins, have in common.
type terms struct {
	name    string
	role    string
	expires time.Time
	parties parties
}

// bindings returns one binding for each party that has anyone in it.
func (t terms) bindings(namespace string, via ...Key) []Object {
	var bindings []Object
	for through, subjects := range t.parties {
		if len(subjects) == 0 {
			continue
		}
		binding := newBinding(namespace, t.name+partySuffix(through), t.role, subjects)
		if through == (Key{}) {
			SetVia(binding, via)
		} else {
			SetVia(binding, append(slices.Clip(via), through))
		}
		SetExpiry(binding, t.expires)
		bindings = append(bindings, binding)
	}
	return bindings
}

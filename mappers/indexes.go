package mappers

import (
	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/zone-agent/zone-agent/apis/v1alpha1"
)

// The names of the indexes.
const (
	// ByOwner files a local object under its stamp.
	ByOwner = "owner"
	// ByVia files a local object under each other source that it rests on.
	ByVia = "via"
	// BySuspension files a suspended User under its username.
	BySuspension = "suspension"
	// byOrganization files a Tenant or TenantNamespace under its organization.
	byOrganization = "organization"
	// Expiring files the agent's bindings that have an end under "".
	Expiring = "expiring"

	byForeignGroup     = "foreignGroup"
	byUnmanagedInSpace = "unmanaged"
)

// Index files an object under any number of values.
type Index func(Object) []string

// Indexes returns the indexes of a kind.
func Indexes(kind Kind) map[string]Index { return indexes[kind] }

var indexes = map[Kind]map[string]Index{
	KindGroup:              {ByOwner: indexOwner},
	KindNamespace:          {ByOwner: indexOwner, ByVia: indexVia},
	KindResourceQuota:      {ByOwner: indexOwner, ByVia: indexVia},
	KindClusterRole:        {ByOwner: indexOwner, ByVia: indexVia},
	KindClusterRoleBinding: {ByOwner: indexOwner, ByVia: indexVia, Expiring: indexExpiring, byForeignGroup: indexForeignGroups},
	KindRoleBinding:        {ByOwner: indexOwner, ByVia: indexVia, Expiring: indexExpiring, byUnmanagedInSpace: indexUnmanaged},
	KindUser:               {BySuspension: indexSuspension},
	KindTenant:             {byOrganization: indexOrganization},
	KindTenantNamespace:    {byOrganization: indexOrganization},
}

func indexOwner(obj Object) []string {
	if _, ok := Owner(obj); ok {
		return []string{stampOf(obj)}
	}
	return nil
}

func indexVia(obj Object) []string {
	if _, ok := Owner(obj); !ok {
		return nil
	}
	var values []string
	for _, key := range Via(obj) {
		values = append(values, key.String())
	}
	return values
}

func indexExpiring(obj Object) []string {
	if _, ours := Owner(obj); ours && !Expiry(obj).IsZero() {
		return []string{""}
	}
	return nil
}

func indexForeignGroups(obj Object) []string {
	if _, ours := Owner(obj); ours {
		return nil
	}
	var groups []string
	for _, subject := range Subjects(obj) {
		if subject.Kind == rbacv1.GroupKind {
			groups = append(groups, subject.Name)
		}
	}
	return groups
}

func indexUnmanaged(obj Object) []string {
	if len(unmanagedSubjects(obj)) > 0 {
		return []string{obj.GetNamespace()}
	}
	return nil
}

func indexSuspension(obj Object) []string {
	if user, ok := obj.(*v1alpha1.User); ok && user.Spec.Suspended {
		return []string{user.Username()}
	}
	return nil
}

func indexOrganization(obj Object) []string { return []string{Organization(obj)} }

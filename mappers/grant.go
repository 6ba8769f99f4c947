package mappers

import (
	"slices"
	"strings"
	"time"

	"github.com/zone-agent/zone-agent/apis/v1alpha1"
)

// AccessGrant maps to RoleBindings in each of its namespaces that the organization owns here.
func AccessGrant(in Input, grant *v1alpha1.AccessGrant) Desired {
	if Terminating(grant) {
		return Desired{}
	}
	organization, spec := grant.Namespace, grant.Spec
	tenants := tenantsOf(in, organization)
	switch {
	case !Selects(grant, tenants, in.Zone):
		return Desired{}
	case Lapsed(spec.GrantTerms, in.Now):
		return expired(spec.GrantTerms)
	case !slices.Contains(in.Config.Roles, string(spec.Role)):
		return denied(spec.Role, "roles", in.Config.Roles)
	}

	var found findings
	t := terms{name: grantName(grant.Name, spec.Role), role: string(spec.Role), expires: End(spec.GrantTerms)}
	t.parties = resolve(in, spec.Subjects, organization, &found)
	var bindings []Object
	for _, key := range grantedNamespaces(in, grant) {
		if p, usable := usablePlace(in, key, &found); usable {
			bindings = append(bindings, t.bindings(p.name, key, KeyOf(KindTenant, p.tenant))...)
		}
	}
	if problem := CharterProblem(tenants, organization); problem != "" {
		found = findings{missing: []string{problem}}
	}
	desired := found.conclude(bindings)
	desired.Until = t.expires
	t.addHeld(in, &desired, KindRoleBinding, func(key Key) bool { return Covers(grant.Spec.Namespaces, key.Name) })
	return desired
}

// Covers reports whether a grant's namespaces name a TenantNamespace of its organization.
func Covers(granted []string, namespace string) bool {
	return slices.Contains(granted, v1alpha1.AllNamespaces) || slices.Contains(granted, namespace)
}

func grantedNamespaces(view View, grant *v1alpha1.AccessGrant) []Key {
	if Covers(grant.Spec.Namespaces, v1alpha1.AllNamespaces) {
		return liveNamespaces(view, grant.Namespace)
	}
	var keys []Key
	for _, name := range slices.Compact(slices.Sorted(slices.Values(grant.Spec.Namespaces))) {
		keys = append(keys, Key{Kind: KindTenantNamespace, Namespace: grant.Namespace, Name: name})
	}
	return keys
}

// ClusterAccessGrant maps to ClusterRoleBindings, if the zone lets its role be granted for that long.
func ClusterAccessGrant(in Input, grant *v1alpha1.ClusterAccessGrant) Desired {
	spec := grant.Spec
	if !active(in, grant) {
		return Desired{}
	}
	if Lapsed(spec.GrantTerms, in.Now) {
		return expired(spec.GrantTerms)
	}
	var grantable []string
	for _, role := range in.Config.GrantableClusterRoles {
		grantable = append(grantable, role.Name)
	}
	index := slices.Index(grantable, string(spec.ClusterRole))
	if index < 0 {
		return denied(spec.ClusterRole, "grantableClusterRoles", grantable)
	}
	// Counting from now instead would let a denied grant come to life as its end draws near.
	if limit := in.Config.GrantableClusterRoles[index].MaxDuration; limit != nil {
		if latest := grant.CreationTimestamp.Add(limit.Duration); spec.ExpiresAt == nil || End(spec.GrantTerms).After(latest) {
			return answer(v1alpha1.StateDenied, "this zone grants %q for at most %s from the grant's creation; set expiresAt to %s or earlier, or create a new grant",
				spec.ClusterRole, limit.Duration, latest.UTC().Format(time.RFC3339))
		}
	}

	var found findings
	t := terms{name: grantName(grant.Name, spec.ClusterRole), role: string(spec.ClusterRole), expires: End(spec.GrantTerms)}
	t.parties = resolve(in, spec.Subjects, "", &found)
	desired := found.conclude(t.bindings(""))
	desired.Until = t.expires
	t.addHeld(in, &desired, KindClusterRoleBinding, anywhere)
	return desired
}

// Lapsed reports whether a grant's end has come.
func Lapsed(terms v1alpha1.GrantTerms, now time.Time) bool {
	return terms.ExpiresAt != nil && !now.Before(End(terms))
}

// endOfTime is the last moment that RFC 3339 can spell in UTC.
var endOfTime = time.Date(9999, time.December, 31, 23, 59, 59, 0, time.UTC)

// End is when a grant ends, in whole seconds, as it is stored on the bindings.
func End(terms v1alpha1.GrantTerms) time.Time {
	if terms.ExpiresAt == nil {
		return time.Time{}
	}
	if terms.ExpiresAt.After(endOfTime) {
		return endOfTime
	}
	return terms.ExpiresAt.Truncate(time.Second)
}

func expired(terms v1alpha1.GrantTerms) Desired {
	return answer(v1alpha1.StateExpired, "expired at %s", End(terms).UTC().Format(time.RFC3339))
}

func denied(role v1alpha1.RoleName, setting string, allowed []string) Desired {
	return answer(v1alpha1.StateDenied, "%q is not among this zone's %s [%s]; name one of those, or ask the zone's admin",
		role, setting, strings.Join(allowed, ", "))
}

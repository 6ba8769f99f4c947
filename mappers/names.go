package mappers

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"strings"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/zone-agent/zone-agent/apis/v1alpha1"
)

// Every derived name is in this file. They are unique because the names of
// upstream objects contain neither ":" nor "+", and no local one is shortened,
// because Groups and RBAC objects have no limit on their length.

const (
	// HoldMarker is the name of an empty ClusterRole that exists while orphan removal is held.
	HoldMarker = "zone-agent:orphan-hold"
	// PresenceCheck is the name of an empty ClusterRole that a running agent deletes on sight.
	PresenceCheck = "zone-agent:presence-check"

	quotaName        = "zone-agent"
	tenantAdminsName = "zone-agent:tenant-admins"

	// TenantAdminRole is what a Tenant's admins are in its namespaces.
	TenantAdminRole = "admin"
)

// GroupName returns the name of the Group for a Team or an OrganizationMembers.
func GroupName(source Key) string {
	if source.Kind == KindTeam {
		return source.Namespace + "+" + source.Name
	}
	return source.Namespace
}

// GroupSource returns the source that a Group of this name would mirror.
func GroupSource(group string) Key {
	if organization, team, ok := strings.Cut(group, "+"); ok {
		return Key{Kind: KindTeam, Namespace: organization, Name: team}
	}
	return Key{Kind: KindOrganizationMembers, Namespace: group, Name: v1alpha1.MembersName}
}

// NamespaceName returns the local name of a TenantNamespace, which need not be a valid one.
func NamespaceName(tenant *v1alpha1.Tenant, namespace *v1alpha1.TenantNamespace) string {
	name := cmp.Or(string(namespace.Spec.Name), namespace.Name)
	if namespace.Spec.Existing {
		return name
	}
	return tenant.Prefix() + name
}

// RequestName returns the name of a ResourceRequest's ClusterRole and binding.
func RequestName(request Key) string {
	return "zone-agent:request:" + request.Namespace + ":" + request.Name
}

func tenantRoleName(tenant string) string { return tenant + "-tenant-admin-role" }

func tenantBindingName(tenant string) string { return tenant + "-tenant-admin-rolebinding" }

// grantName includes the role, so that a binding that someone pins cannot hold up a role change.
func grantName(grant string, role v1alpha1.RoleName) string {
	return "zone-agent:grant:" + grant + ":" + string(role)
}

// partySuffix sets apart the binding for the subjects that come through one other source.
func partySuffix(through Key) string {
	switch through.Kind {
	case KindTeam, KindOrganizationMembers:
		return ":" + GroupName(through)
	case KindTenantNamespace:
		return ":serviceaccounts:" + through.Name
	default:
		return ""
	}
}

// OfferName returns the name of a zone's offer. It ends with a dot and the
// zone's name, which has no dot; the control cluster's policy relies on that.
func OfferName(request, zone string) string {
	return shorten(request, validation.DNS1123SubdomainMaxLength-len(zone)-1) + "." + zone
}

// RecordName returns the name of the AccessGrant that an OperationRequest makes.
func RecordName(user, namespace string, request types.UID) string {
	digest := sha256.Sum256([]byte(request))
	return shorten(user+"."+namespace, 100) + "." + hex.EncodeToString(digest[:4])
}

// UserName returns the name for a new User object: the username itself, if that can be one.
func UserName(username string) string {
	if len(validation.IsDNS1123Subdomain(username)) == 0 {
		return username
	}
	words := strings.FieldsFunc(strings.ToLower(username), func(r rune) bool { return (r < 'a' || r > 'z') && (r < '0' || r > '9') })
	digest := sha256.Sum256([]byte(username))
	return shorten(strings.Join(append(words, hex.EncodeToString(digest[:5])), "-"), 100)
}

// shorten fits the name of an upstream object into limit characters, and keeps different names different.
func shorten(name string, limit int) string {
	if len(name) <= limit {
		return name
	}
	digest := sha256.Sum256([]byte(name))
	suffix := "-" + hex.EncodeToString(digest[:10])
	return strings.TrimRight(name[:limit-len(suffix)], ".") + suffix
}

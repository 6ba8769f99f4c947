package mappers

import (
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/zone-agent/zone-agent/apis/v1alpha1"
)

// place is where a TenantNamespace stands in this zone. Everything that is
// bound in a namespace, or to its service accounts, goes by it.
type place struct {
	// selected is false if the TenantNamespace does not concern this zone.
	selected bool
	// problem says why it is blocked.
	problem string

	tenant *v1alpha1.Tenant
	name   string
	// local is the namespace of that name, whoever's it is.
	local *corev1.Namespace
	// owned says that the namespace is there and is the organization's.
	owned bool
}

// Organization returns whose a source is. It is empty for the platform's.
func Organization(source Object) string {
	if tenant, ok := source.(*v1alpha1.Tenant); ok {
		return tenant.Organization()
	}
	return source.GetNamespace()
}

func tenantsOf(view View, organization string) []*v1alpha1.Tenant {
	var tenants []*v1alpha1.Tenant
	for _, obj := range view.Find(KindTenant, byOrganization, organization) {
		if tenant, ok := obj.(*v1alpha1.Tenant); ok {
			tenants = append(tenants, tenant)
		}
	}
	return tenants
}

// CharterProblem says why an organization with these Tenants can have nothing.
func CharterProblem(tenants []*v1alpha1.Tenant, organization string) string {
	switch {
	case len(tenants) == 0:
		return fmt.Sprintf("no Tenant has tenantAdminNamespaceName %q; ask the platform for one", organization)
	case len(tenants) > 1:
		return fmt.Sprintf("%d Tenants have tenantAdminNamespaceName %q; the platform must delete all but one", len(tenants), organization)
	case Terminating(tenants[0]):
		return fmt.Sprintf("Tenant %q is being deleted", tenants[0].Name)
	}
	return ""
}

func placeOf(in Input, source *v1alpha1.TenantNamespace) place {
	tenants := tenantsOf(in, source.Namespace)
	if !Selects(source, tenants, in.Zone) {
		return place{}
	}
	p := place{selected: true, problem: CharterProblem(tenants, source.Namespace)}
	if p.problem != "" {
		return p
	}
	p.tenant = tenants[0]
	p.name = NamespaceName(p.tenant, source)
	p.local = get[*corev1.Namespace](in, Key{Kind: KindNamespace, Name: p.name})
	p.problem = p.check(in, source)
	p.owned = p.problem == "" && p.local != nil && (source.Spec.Existing || OwnedBy(p.local, KeyOf(KindTenantNamespace, source)))
	return p
}

func (p place) check(in Input, source *v1alpha1.TenantNamespace) string {
	key := KeyOf(KindTenantNamespace, source)
	switch {
	case len(p.name) > validation.DNS1123LabelMaxLength || strings.Contains(p.name, "."):
		return fmt.Sprintf("%q cannot be a namespace's name, which has at most 63 characters and no dots; create the TenantNamespace with another spec.name", p.name)
	case in.Config.ReservesNamespace(p.name):
		return fmt.Sprintf("the namespace name %q is reserved in this zone; choose another name", p.name)
	case p.local != nil && Terminating(p.local):
		return fmt.Sprintf("Namespace %q is being deleted in this zone; wait until it is gone", p.name)
	case source.Spec.Existing:
		return p.checkHandedOver(source.Namespace)
	case p.local == nil:
		return p.checkPrefix(in)
	}
	if problem := taken(in, key, p.local); problem != "" || len(p.tenant.Spec.NamespaceQuota) == 0 {
		return problem
	}
	return taken(in, key, in.Get(Key{Kind: KindResourceQuota, Namespace: p.name, Name: quotaName}))
}

func (p place) checkHandedOver(organization string) string {
	if p.local == nil {
		return fmt.Sprintf("Namespace %q does not exist in this zone; have the zone's admin create it and annotate it with %s=%s",
			p.name, v1alpha1.AdoptAnnotation, organization)
	}
	if _, stamped := Owner(p.local); stamped {
		return fmt.Sprintf("Namespace %q belongs to another source; choose another name", p.name)
	}
	if !handedOver(p.local, organization) {
		return fmt.Sprintf("Namespace %q has not been handed over; have the zone's admin annotate it with %s=%s",
			p.name, v1alpha1.AdoptAnnotation, organization)
	}
	return ""
}

// checkPrefix keeps organization a from taking a-b-c while organization a-b exists.
func (p place) checkPrefix(in Input) string {
	for end := len(p.name) - 1; end >= len(p.tenant.Prefix()); end-- {
		if p.name[end] != '-' {
			continue
		}
		if p.name[:end] == p.tenant.Organization() {
			break
		}
		for _, other := range tenantsOf(in, p.name[:end]) {
			if other.Prefix() != "" {
				return fmt.Sprintf("names that begin with %q belong to another Tenant; choose another name", other.Prefix())
			}
		}
	}
	return ""
}

// retainedFor reports whether obj is a namespace that the organization let go under its present Tenant.
func retainedFor(view View, obj Object, organization string) bool {
	if _, ok := obj.(*corev1.Namespace); !ok || obj.GetLabels()[v1alpha1.OrganizationLabel] != organization {
		return false
	}
	tenants := tenantsOf(view, organization)
	return len(tenants) == 1 && obj.GetAnnotations()[v1alpha1.TenantAnnotation] == string(tenants[0].UID)
}

// usablePlace returns the place of a TenantNamespace if things may be bound
// there. One that is not meant for this zone is no finding.
func usablePlace(in Input, key Key, found *findings) (place, bool) {
	source := get[*v1alpha1.TenantNamespace](in, key)
	if source == nil || Terminating(source) {
		found.missing = append(found.missing, fmt.Sprintf("%s does not exist; create it or stop naming it", describe(key)))
		return place{}, false
	}
	p := placeOf(in, source)
	if p.selected && !p.owned {
		found.missing = append(found.missing, fmt.Sprintf("%s has no namespace in this zone; see its status", describe(key)))
		if p.problem == "" {
			found.awaits = append(found.awaits, key)
		}
	}
	return p, p.owned
}

// liveNamespaces returns the keys of an organization's TenantNamespaces that are not being deleted.
func liveNamespaces(view View, organization string) []Key {
	var keys []Key
	for _, source := range view.Find(KindTenantNamespace, byOrganization, organization) {
		if !Terminating(source) {
			keys = append(keys, KeyOf(KindTenantNamespace, source))
		}
	}
	return keys
}

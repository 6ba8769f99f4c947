package mappers

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/zone-agent/zone-agent/apis/v1alpha1"
)

// Tenant maps to a ClusterRole that lets its admins get the Namespaces that it owns here.
func Tenant(in Input, tenant *v1alpha1.Tenant) Desired {
	if !active(in, tenant) {
		return Desired{}
	}
	organization := tenant.Organization()
	if problem := CharterProblem(tenantsOf(in, organization), organization); problem != "" {
		return blocked("%s", problem)
	}

	// What is wrong with a namespace is its TenantNamespace's to report.
	var ofNamespaces findings
	var owned []string
	var via []Key
	for _, key := range liveNamespaces(in, organization) {
		if p, usable := usablePlace(in, key, &ofNamespaces); usable {
			owned, via = append(owned, p.name), append(via, key)
		}
	}
	role := &rbacv1.ClusterRole{ObjectMeta: metav1.ObjectMeta{Name: tenantRoleName(tenant.Name)}}
	if len(owned) > 0 { // A rule with no resourceNames would cover every namespace.
		slices.Sort(owned)
		role.Rules = []rbacv1.PolicyRule{{
			APIGroups: []string{corev1.GroupName}, Resources: []string{"namespaces"}, Verbs: []string{"get"}, ResourceNames: slices.Compact(owned),
		}}
		SetVia(role, via)
	}

	found := findings{awaits: ofNamespaces.awaits}
	admins := terms{name: tenantBindingName(tenant.Name), role: role.Name, parties: resolve(in, tenant.Spec.TenantAdmins, organization, &found)}
	if len(tenant.Spec.TenantAdmins) > 0 && !slices.Contains(in.Config.Roles, TenantAdminRole) {
		found.skipped = append(found.skipped, "tenantAdmins are not admin here, because admin is not among this zone's roles; ask the zone's admin")
	}
	desired := found.conclude(append([]Object{role}, admins.bindings("")...))
	desired.Patient = true
	admins.addHeld(in, &desired, KindClusterRoleBinding, anywhere)
	return desired
}

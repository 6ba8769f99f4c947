package mappers

import (
	"cmp"
	"maps"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/zone-agent/zone-agent/apis/v1alpha1"
)

// TenantNamespace maps to a Namespace, its quota and the bindings of the tenant's admins.
func TenantNamespace(in Input, source *v1alpha1.TenantNamespace) Desired {
	if Terminating(source) {
		return Desired{Discard: discardable(in, source)}
	}
	p := placeOf(in, source)
	if !p.selected {
		return Desired{}
	}
	if p.problem != "" {
		return holdForTenant(in, blocked("%s", p.problem))
	}

	tenant := KeyOf(KindTenant, p.tenant)
	var objects []Object
	if !source.Spec.Existing {
		objects = append(objects, p.namespace(in))
		if len(p.tenant.Spec.NamespaceQuota) > 0 {
			objects = append(objects, p.quota())
		}
	}
	for _, obj := range objects {
		SetVia(obj, []Key{tenant})
	}

	// What is wrong with the admins is the Tenant's to report.
	var found findings
	admins := terms{name: tenantAdminsName, role: TenantAdminRole}
	if slices.Contains(in.Config.Roles, admins.role) {
		admins.parties = resolve(in, p.tenant.Spec.TenantAdmins, source.Namespace, &found)
	}
	desired := new(findings).conclude(append(objects, admins.bindings(p.name, tenant)...))
	desired.GivesAccess = true
	// Namespaces that awaited each other would never be made.
	desired.Awaits = slices.DeleteFunc(found.awaits, func(key Key) bool { return key.Kind == KindTenantNamespace })
	admins.addHeld(in, &desired, KindRoleBinding, anywhere)
	return desired
}

func (p place) namespace(in Input) *corev1.Namespace {
	namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: p.name, Labels: map[string]string{}}}
	// An adopted namespace gets no Pod Security label, which could stop the workloads that it came with.
	if p.local == nil || p.local.Annotations[v1alpha1.MadeForAnnotation] != "" {
		maps.Copy(namespace.Labels, in.Config.NamespaceLabels)
	}
	namespace.Labels[v1alpha1.OrganizationLabel] = p.tenant.Organization()
	annotate(namespace, v1alpha1.TenantAnnotation, string(p.tenant.UID))
	switch {
	case p.local == nil:
		annotate(namespace, v1alpha1.MadeForAnnotation, in.Key.String())
	case p.local.Annotations[v1alpha1.MadeForAnnotation] != "" && !OwnedBy(p.local, in.Key) && !retainedFor(in, p.local, p.tenant.Organization()):
		// Its workloads are from an earlier Tenant, even if the names are the same.
		annotate(namespace, v1alpha1.MadeForAnnotation, madeForEarlierTenant)
	}
	return namespace
}

const madeForEarlierTenant = "an earlier Tenant"

func (p place) quota() *corev1.ResourceQuota {
	quota := &corev1.ResourceQuota{ObjectMeta: metav1.ObjectMeta{Namespace: p.name, Name: quotaName}}
	quota.Spec.Hard = corev1.ResourceList{}
	for name, amount := range p.tenant.Spec.NamespaceQuota {
		rounded := amount.DeepCopy().Quantity
		rounded.RoundUp(-3) // As the API server does; otherwise the quota would never look settled.
		quota.Spec.Hard[name] = rounded
	}
	return quota
}

// holdForTenant keeps a blocked source's objects while their Tenant is missing and held.
func holdForTenant(in Input, desired Desired) Desired {
	var held []Object
	for _, kind := range []Kind{KindNamespace, KindResourceQuota, KindRoleBinding} {
		for _, obj := range in.Find(kind, ByOwner, in.Key.String()) {
			if slices.ContainsFunc(Via(obj), func(key Key) bool { return key.Kind == KindTenant && in.Held(key) }) {
				held = append(held, obj)
			}
		}
	}
	if len(held) > 0 {
		desired.Objects, desired.Held = Hold(in, held).Objects, true
	}
	return desired
}

// discardable returns the namespace that a terminating source may take with it.
func discardable(in Input, source *v1alpha1.TenantNamespace) *corev1.Namespace {
	if source.Spec.DeletionPolicy != v1alpha1.DeletionDelete || in.Zone == nil || len(in.Find(KindNamespace, ByOwner, in.Key.String())) == 0 {
		return nil
	}
	p := placeOf(in, source)
	if !p.owned || source.Spec.Existing || p.local.Annotations[v1alpha1.MadeForAnnotation] != in.Key.String() ||
		p.local.Annotations[v1alpha1.TenantAnnotation] != string(p.tenant.UID) {
		return nil
	}
	return p.local
}

// NamespaceEntry completes a zone's answer to a TenantNamespace.
func NamespaceEntry(in Input, source *v1alpha1.TenantNamespace, common v1alpha1.ZoneEntry) v1alpha1.TenantNamespaceEntry {
	entry := v1alpha1.TenantNamespaceEntry{ZoneEntry: common}
	p := placeOf(in, source)
	if !p.owned {
		return entry
	}
	entry.OwnedNamespace = p.name
	clip := func(text string) string { return Clip(text, v1alpha1.MaxUnmanagedText) }
	for _, binding := range in.Find(KindRoleBinding, byUnmanagedInSpace, p.name) {
		for _, subject := range unmanagedSubjects(binding) {
			entry.UnmanagedCount++
			entry.Unmanaged = append(entry.Unmanaged, v1alpha1.UnmanagedAccess{
				Binding: clip(binding.GetName()), Role: clip(RoleRef(binding).Name),
				Kind: v1alpha1.SubjectKind(subject.Kind), Name: clip(SubjectName(subject)),
			})
		}
	}
	slices.SortFunc(entry.Unmanaged, func(a, b v1alpha1.UnmanagedAccess) int {
		return cmp.Or(cmp.Compare(a.Binding, b.Binding), cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Name, b.Name), cmp.Compare(a.Role, b.Role))
	})
	entry.Unmanaged = entry.Unmanaged[:min(len(entry.Unmanaged), v1alpha1.MaxUnmanaged)]
	if len(entry.Unmanaged) > 0 && entry.Message == "" {
		entry.Message = Clip("RoleBinding "+strconv.Quote(entry.Unmanaged[0].Binding)+" gives access that no revocation reaches; replace it with an AccessGrant",
			v1alpha1.MaxMessageLength)
	}
	return entry
}

// unmanagedSubjects returns whom a foreign RoleBinding names, but for its namespace's own service accounts.
func unmanagedSubjects(binding Object) []rbacv1.Subject {
	if _, ours := Owner(binding); ours {
		return nil
	}
	namespace := binding.GetNamespace()
	return slices.DeleteFunc(slices.Clone(Subjects(binding)), func(subject rbacv1.Subject) bool {
		if subject.Kind == rbacv1.ServiceAccountKind {
			return subject.Namespace == "" || subject.Namespace == namespace
		}
		return subject == groupSubject("system:serviceaccounts:"+namespace)
	})
}

package controllers

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zone-agent/zone-agent/apis/v1alpha1"
	"github.com/zone-agent/zone-agent/clustersource"
	"github.com/zone-agent/zone-agent/controllers/engine"
	"github.com/zone-agent/zone-agent/mappers"
)

func tenantNamespace() engine.Kind {
	complete := func(in mappers.Input, n *v1alpha1.TenantNamespace, common v1alpha1.ZoneEntry, _ v1alpha1.TenantNamespaceEntry) v1alpha1.TenantNamespaceEntry {
		return mappers.NamespaceEntry(in, n, common)
	}
	return engine.Kind{
		Upstream: engine.Upstream{Name: mappers.KindTenantNamespace, Type: clustersource.Type{Object: &v1alpha1.TenantNamespace{}, Namespaced: true}},
		Map:      mappers.Typed(mappers.TenantNamespace),
		// The Tenant names it and says who its admins are; they may be a team, or an account in another namespace.
		Reads:          append([]mappers.Kind{mappers.KindTenant, mappers.KindTenantNamespace}, rosters...),
		Writes:         []mappers.Kind{mappers.KindNamespace, mappers.KindResourceQuota, mappers.KindRoleBinding},
		Report:         engine.StatusEntry(func(n *v1alpha1.TenantNamespace) []v1alpha1.TenantNamespaceEntry { return n.Status.Zones }, complete),
		ConfirmDiscard: deletedOnItsOwn,
	}
}

// deletedOnItsOwn reports whether all that stands above a TenantNamespace lives on: its
// upstream namespace, its Tenant, and the CRDs, whose deletion deletes every object of a kind.
func deletedOnItsOwn(ctx context.Context, upstream client.Reader, source client.Object) (bool, error) {
	above := map[string]client.Object{source.GetNamespace(): &corev1.Namespace{}}
	for _, resource := range []string{"tenantnamespaces", "tenants"} {
		above[resource+"."+v1alpha1.GroupVersion.Group] = &apiextensionsv1.CustomResourceDefinition{}
	}
	for name, obj := range above {
		if err := upstream.Get(ctx, client.ObjectKey{Name: name}, obj); err != nil || mappers.Terminating(obj) {
			return false, client.IgnoreNotFound(err)
		}
	}
	var tenants v1alpha1.TenantList
	if err := upstream.List(ctx, &tenants, client.MatchingFields{v1alpha1.TenantOrganizationField: source.GetNamespace()}); err != nil {
		return false, client.IgnoreNotFound(err)
	}
	return len(tenants.Items) == 1 && !mappers.Terminating(&tenants.Items[0]), nil
}

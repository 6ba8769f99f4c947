package fleet

import (
	"context"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zone-agent/zone-agent/apis"
	"github.com/zone-agent/zone-agent/apis/v1alpha1"
	"github.com/zone-agent/zone-agent/clustersource"
	"github.com/zone-agent/zone-agent/mappers"
)

// TargetFor returns what a zone must have applied to give an object's access as it is
// now: the object, the organization's Tenants, and the teams and namespaces that it names.
func TargetFor(ctx context.Context, reader client.Reader, membership apis.MembershipAPI, key mappers.Key, obj client.Object, tenants []*v1alpha1.Tenant) (Target, error) {
	target := Target{Versions: map[mappers.Kind]uint64{}, Membership: membership}
	add := func(kind mappers.Kind, obj client.Object) {
		target.Versions[kind] = max(target.Versions[kind], clustersource.Version(obj))
	}
	add(key.Kind, obj)

	var subjects []v1alpha1.Subject
	organization := key.Namespace
	switch obj := obj.(type) {
	case *v1alpha1.AccessGrant:
		namespaces, err := Items(ctx, reader, &v1alpha1.TenantNamespaceList{}, client.InNamespace(organization))
		if err != nil && !apierrors.IsForbidden(err) {
			return target, err
		}
		for _, namespace := range namespaces {
			if mappers.Covers(obj.Spec.Namespaces, namespace.GetName()) {
				add(mappers.KindTenantNamespace, namespace)
			}
		}
		subjects = obj.Spec.Subjects
	case *v1alpha1.ClusterAccessGrant:
		subjects = obj.Spec.Subjects
	case *v1alpha1.Tenant:
		subjects, organization = obj.Spec.TenantAdmins, obj.Organization()
	case *v1alpha1.TenantNamespace:
		for _, tenant := range tenants {
			subjects = append(subjects, tenant.Spec.TenantAdmins...)
		}
	default:
		return target, nil
	}
	for _, tenant := range tenants {
		add(mappers.KindTenant, tenant)
	}
	for _, subject := range subjects {
		if key, named := mappers.RosterKey(subject, organization); named {
			roster, err := getRoster(ctx, reader, membership, key)
			if err != nil {
				return target, err
			} else if roster != nil {
				add(key.Kind, roster)
			}
		}
	}
	return target, nil
}

// getRoster returns nil if there is none, or the reader may not see it.
func getRoster(ctx context.Context, reader client.Reader, membership apis.MembershipAPI, key mappers.Key) (client.Object, error) {
	roster := membership.Types().Team
	if key.Kind == mappers.KindOrganizationMembers {
		roster = membership.Types().Members
	}
	switch err := reader.Get(ctx, client.ObjectKey{Namespace: key.Namespace, Name: key.Name}, roster); {
	case apierrors.IsNotFound(err), apierrors.IsForbidden(err):
		return nil, nil
	case err != nil:
		return nil, fmt.Errorf("get %s: %w", key, err)
	}
	return roster, nil
}

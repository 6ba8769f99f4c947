// Package v1alpha1 is the zoneagent.dev API, served by the control cluster.
//
// +kubebuilder:object:generate=true
// +groupName=zoneagent.dev
package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// GroupVersion names this API.
var GroupVersion = schema.GroupVersion{Group: "zoneagent.dev", Version: "v1alpha1"}

// AddToScheme registers the kinds of this API.
func AddToScheme(scheme *runtime.Scheme) error {
	scheme.AddKnownTypes(GroupVersion,
		&Zone{}, &ZoneList{},
		&OrganizationMembers{}, &OrganizationMembersList{},
		&Team{}, &TeamList{},
		&ResourceRequest{}, &ResourceRequestList{},
		&ResourceOffer{}, &ResourceOfferList{},
		&Tenant{}, &TenantList{},
		&TenantNamespace{}, &TenantNamespaceList{},
		&AccessGrant{}, &AccessGrantList{},
		&ClusterAccessGrant{}, &ClusterAccessGrantList{},
		&User{}, &UserList{},
		&OperationRequest{}, &OperationRequestList{},
		&DeleteRequest{}, &DeleteRequestList{},
	)
	metav1.AddToGroupVersion(scheme, GroupVersion)
	return nil
}

// Package apis gathers the types of both clusters.
package apis

import (
	"sync"

	userv1 "github.com/openshift/api/user/v1"
	admissionregistrationv1 "k8s.io/api/admissionregistration/v1"
	authenticationv1 "k8s.io/api/authentication/v1"
	authorizationv1 "k8s.io/api/authorization/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	appuiov1 "github.com/zone-agent/zone-agent/apis/appuio/v1"
	"github.com/zone-agent/zone-agent/apis/v1alpha1"
)

var builder = runtime.NewSchemeBuilder(
	corev1.AddToScheme, rbacv1.AddToScheme, coordinationv1.AddToScheme, authorizationv1.AddToScheme, authenticationv1.AddToScheme,
	admissionregistrationv1.AddToScheme, apiextensionsv1.AddToScheme, userv1.Install, v1alpha1.AddToScheme, appuiov1.AddToScheme,
)

// AddToScheme registers every type that zone-agent reads or writes.
var AddToScheme = builder.AddToScheme

// Scheme returns a scheme that knows those types.
var Scheme = sync.OnceValue(func() *runtime.Scheme {
	scheme := runtime.NewScheme()
	utilruntime.Must(AddToScheme(scheme))
	return scheme
})

// MembershipAPI is the API group that Teams and OrganizationMembers are read from.
type MembershipAPI string

// The membership APIs.
const (
	MembershipOwn    MembershipAPI = "zoneagent.dev"
	MembershipAPPUiO MembershipAPI = "appuio.io"
)

// Membership is what differs between the membership APIs.
type Membership struct {
	Team, Members         client.Object
	TeamList, MembersList client.ObjectList
	FinalizerPrefix       string
}

// Types returns empty objects of the API's kinds.
func (m MembershipAPI) Types() Membership {
	if m == MembershipAPPUiO {
		return Membership{
			&appuiov1.Team{}, &appuiov1.OrganizationMembers{}, &appuiov1.TeamList{}, &appuiov1.OrganizationMembersList{}, appuiov1.FinalizerPrefix,
		}
	}
	return Membership{
		&v1alpha1.Team{}, &v1alpha1.OrganizationMembers{}, &v1alpha1.TeamList{}, &v1alpha1.OrganizationMembersList{}, v1alpha1.FinalizerPrefix,
	}
}

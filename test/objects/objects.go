// Package objects builds upstream objects for the suites, the demo and the benchmarks.
package objects

import (
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/zone-agent/zone-agent/apis/v1alpha1"
)

// Meta names an object.
func Meta(namespace, name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: namespace, Name: name}
}

// Namespace returns a namespace of either cluster.
func Namespace(name string) *corev1.Namespace { return &corev1.Namespace{ObjectMeta: Meta("", name)} }

// Refs returns a list of members.
func Refs(users ...string) []v1alpha1.UserRef {
	refs := make([]v1alpha1.UserRef, len(users))
	for i, user := range users {
		refs[i].Name = user
	}
	return refs
}

// Team returns a Team.
func Team(organization, name string, users ...string) *v1alpha1.Team {
	return &v1alpha1.Team{ObjectMeta: Meta(organization, name), Spec: v1alpha1.TeamSpec{UserRefs: Refs(users...)}}
}

// Members returns an organization's members.
func Members(organization string, users ...string) *v1alpha1.OrganizationMembers {
	return &v1alpha1.OrganizationMembers{ObjectMeta: Meta(organization, v1alpha1.MembersName), Spec: v1alpha1.OrganizationMembersSpec{UserRefs: Refs(users...)}}
}

// Tenant returns the Tenant of an organization, named after it.
func Tenant(organization string, admins ...v1alpha1.Subject) *v1alpha1.Tenant {
	return &v1alpha1.Tenant{
		ObjectMeta: Meta("", organization), Spec: v1alpha1.TenantSpec{TenantAdminNamespaceName: v1alpha1.NamespaceName(organization), TenantAdmins: admins},
	}
}

// TenantNamespace returns a TenantNamespace.
func TenantNamespace(organization, name string) *v1alpha1.TenantNamespace {
	return &v1alpha1.TenantNamespace{ObjectMeta: Meta(organization, name)}
}

// Grant returns an AccessGrant for one namespace.
func Grant(organization, name, role, namespace string, subjects ...v1alpha1.Subject) *v1alpha1.AccessGrant {
	return &v1alpha1.AccessGrant{
		ObjectMeta: Meta(organization, name), Spec: v1alpha1.AccessGrantSpec{Role: v1alpha1.RoleName(role), Namespaces: []string{namespace}, Subjects: subjects},
	}
}

// ClusterGrant returns a ClusterAccessGrant.
func ClusterGrant(name, role string, subjects ...v1alpha1.Subject) *v1alpha1.ClusterAccessGrant {
	return &v1alpha1.ClusterAccessGrant{ObjectMeta: Meta("", name), Spec: v1alpha1.ClusterAccessGrantSpec{ClusterRole: v1alpha1.RoleName(role), Subjects: subjects}}
}

// ResourceRequest returns a cluster's request.
func ResourceRequest(namespace, name, clusterID string) *v1alpha1.ResourceRequest {
	return &v1alpha1.ResourceRequest{ObjectMeta: Meta(namespace, name), Spec: v1alpha1.ResourceRequestSpec{ClusterIdentity: v1alpha1.ClusterIdentity{ClusterID: clusterID}}}
}

// User returns a User.
func User(name string) *v1alpha1.User { return &v1alpha1.User{ObjectMeta: Meta("", name)} }

// Operation returns an OperationRequest whose name the server makes up.
func Operation(organization string, action v1alpha1.Action, user, namespace string, role v1alpha1.OperationRole) *v1alpha1.OperationRequest {
	return &v1alpha1.OperationRequest{
		ObjectMeta: metav1.ObjectMeta{Namespace: organization, GenerateName: "request-"},
		Spec:       v1alpha1.OperationRequestSpec{Action: action, User: v1alpha1.ObjectName(user), Namespace: v1alpha1.ObjectName(namespace), Role: role},
	}
}

// ToUser returns a User subject.
func ToUser(name string) v1alpha1.Subject {
	return v1alpha1.Subject{Kind: v1alpha1.SubjectUser, Name: name}
}

// ToTeam returns a Team subject.
func ToTeam(name string) v1alpha1.Subject {
	return v1alpha1.Subject{Kind: v1alpha1.SubjectTeam, Name: name}
}

// ToGroup returns a subject for a group of the identity provider.
func ToGroup(name string) v1alpha1.Subject {
	return v1alpha1.Subject{Kind: v1alpha1.SubjectGroup, Name: name}
}

// Labelled selects the zones that have a label.
func Labelled(key, value string) v1alpha1.ZoneSelector {
	return v1alpha1.ZoneSelector{MatchLabels: map[string]v1alpha1.LabelValue{key: v1alpha1.LabelValue(value)}}
}

// Only selects one zone.
func Only(zone string) v1alpha1.ZoneSelector { return Labelled(v1alpha1.ZoneLabel, zone) }

// At returns a time for a spec.
func At(at time.Time) *v1alpha1.Time { return &v1alpha1.Time{Time: metav1.NewTime(at).Rfc3339Copy()} }

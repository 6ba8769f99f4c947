package fleet

import (
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zone-agent/zone-agent/apis/v1alpha1"
)

const (
	// ZoneRole is in config/policy/control.
	ZoneRole = "zone-agent-zone"
	// zoneUserPrefix, followed by its name, is a zone that signs in with a certificate or OIDC.
	zoneUserPrefix = "zoneagent:zone:"
)

// Identity returns what makes a zone's credential work in the control cluster. The Zone does not own
// these: a restored backup or a deleted CRD would have them collected while the agent still needs them.
func Identity(name string) []client.Object {
	own := metav1.ObjectMeta{Namespace: v1alpha1.ZonesNamespace, Name: name}
	account := rbacv1.Subject{Kind: rbacv1.ServiceAccountKind, Namespace: own.Namespace, Name: name}
	return []client.Object{
		&corev1.ServiceAccount{ObjectMeta: own, AutomountServiceAccountToken: new(false)},
		&rbacv1.ClusterRoleBinding{
			ObjectMeta: metav1.ObjectMeta{Name: ZoneRole + ":" + name},
			RoleRef:    rbacv1.RoleRef{APIGroup: rbacv1.GroupName, Kind: "ClusterRole", Name: ZoneRole},
			Subjects:   []rbacv1.Subject{account, {APIGroup: rbacv1.GroupName, Kind: rbacv1.UserKind, Name: zoneUserPrefix + name}},
		},
		// To renew its token.
		&rbacv1.Role{ObjectMeta: own, Rules: []rbacv1.PolicyRule{{
			APIGroups: []string{corev1.GroupName}, Resources: []string{"serviceaccounts/token"}, ResourceNames: []string{name}, Verbs: []string{"create"},
		}}},
		&rbacv1.RoleBinding{ObjectMeta: own, RoleRef: rbacv1.RoleRef{APIGroup: rbacv1.GroupName, Kind: "Role", Name: name}, Subjects: []rbacv1.Subject{account}},
	}
}

// Package mappers holds the agent's rules as pure functions: from a local event
// to the queue keys that it concerns, and from upstream state to the local
// objects that a zone should have. It has no client, clock or logger.
package mappers

import (
	"cmp"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
)

// Object is an upstream or local object.
type Object interface {
	metav1.Object
	runtime.Object
}

// Kind is the kind of an upstream or local object. No name is used on both sides.
type Kind string

// The upstream kinds.
const (
	KindZone                Kind = "Zone"
	KindUser                Kind = "User"
	KindOrganizationMembers Kind = "OrganizationMembers"
	KindTeam                Kind = "Team"
	KindResourceRequest     Kind = "ResourceRequest"
	KindResourceOffer       Kind = "ResourceOffer"
	KindTenant              Kind = "Tenant"
	KindTenantNamespace     Kind = "TenantNamespace"
	KindAccessGrant         Kind = "AccessGrant"
	KindClusterAccessGrant  Kind = "ClusterAccessGrant"
)

// The local kinds.
const (
	KindGroup              Kind = "Group"
	KindNamespace          Kind = "Namespace"
	KindResourceQuota      Kind = "ResourceQuota"
	KindClusterRole        Kind = "ClusterRole"
	KindClusterRoleBinding Kind = "ClusterRoleBinding"
	KindRoleBinding        Kind = "RoleBinding"
)

// Key identifies an object. It leaves out the UID, so that a restored source keeps its local objects.
type Key struct {
	Kind      Kind
	Namespace string
	Name      string
}

// KeyOf returns the key of an object of the given kind.
func KeyOf(kind Kind, obj metav1.Object) Key {
	return Key{Kind: kind, Namespace: obj.GetNamespace(), Name: obj.GetName()}
}

// String returns Kind/namespace/name, or Kind/name. This is the stored form of a stamp.
func (k Key) String() string {
	if k.Namespace == "" {
		return string(k.Kind) + "/" + k.Name
	}
	return string(k.Kind) + "/" + k.Namespace + "/" + k.Name
}

// ParseKey reads what String wrote.
func ParseKey(text string) (Key, bool) {
	kind, rest, _ := strings.Cut(text, "/")
	namespace, name, namespaced := strings.Cut(rest, "/")
	if !namespaced {
		namespace, name = "", rest
	}
	if kind == "" || name == "" || (namespaced && namespace == "") || strings.Contains(name, "/") {
		return Key{}, false
	}
	return Key{Kind: Kind(kind), Namespace: namespace, Name: name}, true
}

// Compare orders keys by kind, namespace and name.
func (k Key) Compare(other Key) int {
	return cmp.Or(cmp.Compare(k.Kind, other.Kind), cmp.Compare(k.Namespace, other.Namespace), cmp.Compare(k.Name, other.Name))
}

// Terminating reports whether an object's deletion has begun.
func Terminating(obj metav1.Object) bool { return obj.GetDeletionTimestamp() != nil }

// Copy returns a deep copy of an object.
func Copy[T Object](obj T) T {
	return obj.DeepCopyObject().(T) //nolint:forcetypeassert // A copy has the original's type.
}

package mappers

import (
	"fmt"
	"slices"
	"strings"
	"time"

	userv1 "github.com/openshift/api/user/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/zone-agent/zone-agent/apis/v1alpha1"
)

// RememberedStamp is an annotation that exists only in the agent's memory. It
// holds the stamp that an object had before someone removed or changed it. Its
// key is one that no API server accepts, so nobody can forge it.
const RememberedStamp = "(remembered stamp)"

// LocalKey returns the key of a local object.
func LocalKey(obj Object) Key {
	var kind Kind
	switch obj.(type) {
	case *userv1.Group:
		kind = KindGroup
	case *corev1.Namespace:
		kind = KindNamespace
	case *corev1.ResourceQuota:
		kind = KindResourceQuota
	case *rbacv1.ClusterRole:
		kind = KindClusterRole
	case *rbacv1.ClusterRoleBinding:
		kind = KindClusterRoleBinding
	case *rbacv1.RoleBinding:
		kind = KindRoleBinding
	default:
		panic(fmt.Sprintf("%T is not a local kind", obj))
	}
	return KeyOf(kind, obj)
}

func stampOf(obj metav1.Object) string {
	annotations := obj.GetAnnotations()
	if stamp, ok := annotations[RememberedStamp]; ok {
		return stamp
	}
	return annotations[v1alpha1.SourceAnnotation]
}

// Owner returns the source that a local object is stamped with.
func Owner(obj metav1.Object) (Key, bool) { return ParseKey(stampOf(obj)) }

// OwnedBy reports whether a local object is stamped with the source.
func OwnedBy(obj metav1.Object, source Key) bool {
	owner, ok := Owner(obj)
	return ok && owner == source
}

// RememberOwner keeps an object ours when someone removes or changes its stamp.
func RememberOwner(before, after metav1.Object) {
	if _, ours := Owner(before); ours && before.GetUID() == after.GetUID() && stampOf(before) != stampOf(after) {
		annotate(after, RememberedStamp, stampOf(before))
	}
}

// Concerned maps an event on a local object to queue keys: its owner, and the sources that it rests on.
func Concerned(obj metav1.Object) []Key {
	owner, ok := Owner(obj)
	if !ok {
		return nil
	}
	return append(Via(obj), owner)
}

// Via returns the sources other than its owner that a local object rests on.
func Via(obj metav1.Object) []Key {
	var keys []Key
	for run := range strings.FieldsSeq(obj.GetAnnotations()[v1alpha1.ViaAnnotation]) {
		first, more, _ := strings.Cut(run, ",")
		key, ok := ParseKey(first)
		if !ok {
			continue
		}
		keys = append(keys, key)
		for name := range strings.SplitSeq(more, ",") {
			if name != "" {
				keys = append(keys, Key{Kind: key.Kind, Namespace: key.Namespace, Name: name})
			}
		}
	}
	return keys
}

// SetVia records the sources that a local object rests on. Keys that differ
// only in their names share one run, as in "Team/acme/a,b Tenant/acme".
func SetVia(obj metav1.Object, keys []Key) {
	keys = slices.Compact(slices.SortedFunc(slices.Values(keys), Key.Compare))
	var text strings.Builder
	for i, key := range keys {
		switch {
		case i == 0:
			text.WriteString(key.String())
		case key.Kind == keys[i-1].Kind && key.Namespace == keys[i-1].Namespace:
			text.WriteString("," + key.Name)
		default:
			text.WriteString(" " + key.String())
		}
	}
	annotate(obj, v1alpha1.ViaAnnotation, text.String())
}

// Expiry returns when a local object ends, or the zero time if it does not.
func Expiry(obj metav1.Object) time.Time {
	text, ok := obj.GetAnnotations()[v1alpha1.ExpiryAnnotation]
	if !ok {
		return time.Time{}
	}
	at, err := time.Parse(time.RFC3339, text)
	if err != nil || at.IsZero() {
		return time.Unix(0, 0) // An end that cannot be read has passed.
	}
	return at
}

// SetExpiry records when a local object ends. The zero time is never.
func SetExpiry(obj metav1.Object, at time.Time) {
	text := ""
	if !at.IsZero() {
		text = at.UTC().Format(time.RFC3339)
	}
	annotate(obj, v1alpha1.ExpiryAnnotation, text)
}

// Expired reports whether a local object's end has come.
func Expired(obj metav1.Object, now time.Time) bool {
	at := Expiry(obj)
	return !at.IsZero() && !now.Before(at)
}

// Unstamp makes a local object nobody's.
func Unstamp(obj metav1.Object) {
	for _, key := range []string{RememberedStamp, v1alpha1.SourceAnnotation, v1alpha1.ViaAnnotation, v1alpha1.ExpiryAnnotation, v1alpha1.AdoptAnnotation} {
		annotate(obj, key, "")
	}
	if obj.GetLabels()[v1alpha1.ManagedByLabel] == v1alpha1.ManagedBy {
		delete(obj.GetLabels(), v1alpha1.ManagedByLabel)
	}
}

func stamp(obj metav1.Object, source string) {
	annotate(obj, RememberedStamp, "")
	annotate(obj, v1alpha1.SourceAnnotation, source)
	if obj.GetLabels() == nil {
		obj.SetLabels(map[string]string{})
	}
	obj.GetLabels()[v1alpha1.ManagedByLabel] = v1alpha1.ManagedBy
}

// annotate sets an annotation, or removes it if the value is empty.
func annotate(obj metav1.Object, key, value string) {
	switch {
	case value == "":
		delete(obj.GetAnnotations(), key)
	case obj.GetAnnotations() == nil:
		obj.SetAnnotations(map[string]string{key: value})
	default:
		obj.GetAnnotations()[key] = value
	}
}

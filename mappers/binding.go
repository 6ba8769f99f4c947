package mappers

import (
	"cmp"

	userv1 "github.com/openshift/api/user/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// newBinding binds a ClusterRole in a namespace or, without one, in the whole zone.
func newBinding(namespace, name, role string, subjects []rbacv1.Subject) Object {
	meta := metav1.ObjectMeta{Namespace: namespace, Name: name}
	roleRef := rbacv1.RoleRef{APIGroup: rbacv1.GroupName, Kind: string(KindClusterRole), Name: role}
	if namespace == "" {
		return &rbacv1.ClusterRoleBinding{ObjectMeta: meta, RoleRef: roleRef, Subjects: subjects}
	}
	return &rbacv1.RoleBinding{ObjectMeta: meta, RoleRef: roleRef, Subjects: subjects}
}

// RoleRef returns the role of a binding, and nothing for any other object.
func RoleRef(obj Object) rbacv1.RoleRef {
	switch binding := obj.(type) {
	case *rbacv1.RoleBinding:
		return binding.RoleRef
	case *rbacv1.ClusterRoleBinding:
		return binding.RoleRef
	default:
		return rbacv1.RoleRef{}
	}
}

// Subjects returns whom a binding or a Group names, and nobody for any other object.
func Subjects(obj Object) []rbacv1.Subject {
	switch obj := obj.(type) {
	case *rbacv1.RoleBinding:
		return obj.Subjects
	case *rbacv1.ClusterRoleBinding:
		return obj.Subjects
	case *userv1.Group:
		return userSubjects(obj.Users)
	default:
		return nil
	}
}

// SetSubjects replaces whom a binding or a Group names. It leaves any other object as it is.
func SetSubjects(obj Object, subjects []rbacv1.Subject) {
	switch obj := obj.(type) {
	case *rbacv1.RoleBinding:
		obj.Subjects = subjects
	case *rbacv1.ClusterRoleBinding:
		obj.Subjects = subjects
	case *userv1.Group:
		obj.Users = make([]string, len(subjects))
		for i, subject := range subjects {
			obj.Users[i] = subject.Name
		}
	}
}

// The API server fills in a subject's apiGroup, so a subject without one would never look settled.

func userSubject(name string) rbacv1.Subject {
	return rbacv1.Subject{APIGroup: rbacv1.GroupName, Kind: rbacv1.UserKind, Name: name}
}

func groupSubject(name string) rbacv1.Subject {
	return rbacv1.Subject{APIGroup: rbacv1.GroupName, Kind: rbacv1.GroupKind, Name: name}
}

func userSubjects(names []string) []rbacv1.Subject {
	subjects := make([]rbacv1.Subject, len(names))
	for i, name := range names {
		subjects[i] = userSubject(name)
	}
	return subjects
}

// SubjectName returns a subject's name, with its namespace if it has one.
func SubjectName(subject rbacv1.Subject) string {
	if subject.Namespace != "" {
		return subject.Namespace + "/" + subject.Name
	}
	return subject.Name
}

func compareSubjects(a, b rbacv1.Subject) int {
	return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name))
}

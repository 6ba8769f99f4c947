package faults_test

import (
	"errors"
	"path"
	"strings"

	. "github.com/onsi/gomega"
	userv1 "github.com/openshift/api/user/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zone-agent/zone-agent/apis/v1alpha1"
	"github.com/zone-agent/zone-agent/test/harness"
)

// list returns the objects of the run, from whichever of the lists the cluster serves.
func (r *run) list(cluster client.Client, lists ...client.ObjectList) (found []client.Object, err error) {
	for _, list := range lists {
		err = errors.Join(err, cluster.List(ctx, list), meta.EachListItem(list, func(item runtime.Object) error {
			obj := item.(client.Object)
			if strings.Contains("/"+obj.GetNamespace()+"/"+obj.GetName()+obj.GetAnnotations()["zoneagent.dev/source"], "/"+r.prefix) {
				found = append(found, obj)
			}
			return nil
		}))
	}
	return found, err
}

// upstream is a run's share of the control cluster.
type upstream struct {
	all    []client.Object
	byName map[string]client.Object
	zones  map[string]*v1alpha1.Zone
}

// readUpstream reads the Zones first, so that the objects are at least as new as what the zones vouch for.
func (r *run) readUpstream() upstream {
	var zones v1alpha1.ZoneList
	Expect(control.List(ctx, &zones)).To(Succeed())
	all, err := r.list(control, &v1alpha1.OperationRequestList{}, &v1alpha1.DeleteRequestList{}, &v1alpha1.TeamList{}, &v1alpha1.OrganizationMembersList{}, &v1alpha1.UserList{},
		&v1alpha1.TenantList{}, &v1alpha1.TenantNamespaceList{}, &v1alpha1.AccessGrantList{}, &v1alpha1.ClusterAccessGrantList{}, &v1alpha1.ResourceRequestList{})
	Expect(err).NotTo(HaveOccurred())
	u := upstream{all: all, byName: map[string]client.Object{}, zones: map[string]*v1alpha1.Zone{}}
	for _, obj := range all {
		u.byName[nameOf(obj)] = obj
	}
	for i, zone := range zones.Items {
		u.zones[zone.Name] = &zones.Items[i]
	}
	return u
}

// local is one of the agent's Groups or bindings that names someone.
type local struct {
	client.Object
	// sources are its owner, and then those that it rests on.
	sources []string
	users   []string
	role    string
}

// readLocal leaves out the Groups while their API is down.
func (r *run) readLocal(zone *harness.Zone) (found []local) {
	all, err := r.list(zone, &rbacv1.RoleBindingList{}, &rbacv1.ClusterRoleBindingList{})
	Expect(err).NotTo(HaveOccurred())
	if zone.OpenShift {
		groups, _ := r.list(zone, &userv1.GroupList{})
		all = append(all, groups...)
	}
	for _, obj := range all {
		l := local{Object: obj, sources: []string{obj.GetAnnotations()["zoneagent.dev/source"]}}
		for via := range strings.FieldsSeq(obj.GetAnnotations()["zoneagent.dev/via"]) {
			for name := range strings.SplitSeq(path.Base(via), ",") {
				l.sources = append(l.sources, path.Dir(via)+"/"+name)
			}
		}
		var subjects []rbacv1.Subject
		switch obj := obj.(type) {
		case *userv1.Group:
			l.users = obj.Users
		case *rbacv1.RoleBinding:
			subjects, l.role = obj.Subjects, obj.RoleRef.Name
		case *rbacv1.ClusterRoleBinding:
			subjects, l.role = obj.Subjects, obj.RoleRef.Name
		}
		for _, subject := range subjects {
			if subject.Kind == rbacv1.UserKind {
				l.users = append(l.users, subject.Name)
			}
		}
		if l.sources[0] != "" && len(l.users)+len(subjects) > 0 {
			found = append(found, l)
		}
	}
	return found
}

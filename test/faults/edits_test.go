package faults_test

import (
	"encoding/json"
	"fmt"
	"path"
	"reflect"
	"slices"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zone-agent/zone-agent/apis/v1alpha1"
	. "github.com/zone-agent/zone-agent/test/objects"
)

// claim is a group of the identity provider, and account a service account in each organization's "web".
const claim, account = "/idp/oncall", "bot"

func (r *run) someUsers() []string {
	return slices.DeleteFunc(append([]string{"system:admin", ""}, r.users...), func(string) bool { return r.IntN(2) == 0 })
}

func (r *run) someSubjects(org string, platform bool) (subjects []v1alpha1.Subject) {
	all := []v1alpha1.Subject{ToTeam("devs"), ToTeam(pick(r, teamNames)), {Kind: v1alpha1.SubjectOrganization}}
	if platform {
		for i := range all {
			all[i].Organization = v1alpha1.NamespaceName(org)
		}
	} else {
		all = append(all, ToGroup(claim), v1alpha1.Subject{Kind: v1alpha1.SubjectServiceAccount, Namespace: "web", Name: account})
	}
	return slices.DeleteFunc(append(all, ToUser(pick(r, r.users))), func(v1alpha1.Subject) bool { return r.IntN(2) == 0 })
}

func (r *run) selector() v1alpha1.ZoneSelector {
	return pick(r, []v1alpha1.ZoneSelector{{}, {}, {}, Labelled("region", "eu"), Only("west")})
}

func (r *run) terms() v1alpha1.GrantTerms {
	return v1alpha1.GrantTerms{ZoneSelector: r.selector(), ExpiresAt: pick(r, []*v1alpha1.Time{nil, nil, At(time.Now().Add(2 * time.Second)), At(time.Now().Add(time.Hour))})}
}

// source draws an object of any kind that zones apply.
func (r *run) source() client.Object {
	org := pick(r, r.organizations)
	switch r.IntN(14) {
	case 0, 1, 2:
		return Team(org, pick(r, teamNames), r.someUsers()...)
	case 3:
		return Members(org, r.someUsers()...)
	case 4:
		tenant := Tenant(org, r.someSubjects(org, false)...)
		tenant.Spec.ZoneSelector = r.selector()
		return tenant
	case 5, 6:
		namespace := TenantNamespace(org, pick(r, namespaceNames))
		if namespace.Spec.ZoneSelector = r.selector(); namespace.Name == scratch {
			namespace.Spec.DeletionPolicy = v1alpha1.DeletionDelete
		}
		return namespace
	case 7, 8, 9:
		grant := Grant(org, fmt.Sprint("g", r.IntN(3)), pick(r, append(roles, "cluster-admin")), pick(r, append(namespaceNames, "*", "*")), r.someSubjects(org, false)...)
		grant.Spec.GrantTerms = r.terms()
		return grant
	case 10:
		grant := ClusterGrant(org, pick(r, roles[:2]), r.someSubjects(org, true)...)
		grant.Spec.GrantTerms = r.terms()
		return grant
	case 11:
		request := ResourceRequest(org, "ask", org)
		request.Spec.ZoneSelector, request.Spec.WithdrawalTimestamp = r.selector(), pick(r, []*v1alpha1.Time{nil, nil, At(time.Now())})
		return request
	default:
		user := User(pick(r, r.users))
		user.Spec.Suspended = r.IntN(2) == 0
		return user
	}
}

func kindOf(obj client.Object) string { return reflect.TypeOf(obj).Elem().Name() }

// nameOf is as in a stamp.
func nameOf(obj client.Object) string {
	return path.Join(kindOf(obj), obj.GetNamespace(), obj.GetName())
}

func (r *run) edit() {
	source := r.source()
	switch n := r.IntN(20); {
	case n < 12:
		r.put(source)
	case n < 15:
		By("deleting " + nameOf(source))
		r.noteDeletion(source)
		Expect(client.IgnoreNotFound(control.Delete(ctx, source))).To(Succeed())
	case n < 16:
		By("forcing the deletion of " + nameOf(source))
		r.noteDeletion(source)
		r.forced[nameOf(source)] = true
		Expect(client.IgnoreNotFound(control.Delete(ctx, source))).To(Succeed())
		Expect(client.IgnoreNotFound(control.Patch(ctx, source, client.RawPatch(types.MergePatchType, []byte(`{"metadata":{"finalizers":null}}`))))).To(Succeed())
	case n < 17:
		zone, region := pick(r, clusters.Zones), pick(r, []string{"eu", "us"})
		By("moving " + zone.Name + " to " + region)
		Expect(control.Patch(ctx, &v1alpha1.Zone{ObjectMeta: Meta("", zone.Name)},
			client.RawPatch(types.MergePatchType, fmt.Appendf(nil, `{"metadata":{"labels":{"region":%q}}}`, region)))).To(Succeed())
	default:
		r.command()
	}
}

func (r *run) noteDeletion(source client.Object) {
	if kindOf(source) == "TenantNamespace" && source.GetName() == scratch {
		r.discarded[source.GetNamespace()+"-"+scratch] = true
	}
}

// put creates an object, or replaces its spec.
func (r *run) put(source client.Object) {
	spec, err := json.Marshal(reflect.ValueOf(source).Elem().FieldByName("Spec").Interface())
	Expect(err).NotTo(HaveOccurred())
	By(fmt.Sprintf("setting %s to %s", nameOf(source), spec))
	err = control.Patch(ctx, source, client.RawPatch(types.JSONPatchType, fmt.Appendf(nil, `[{"op":"add","path":"/spec","value":%s}]`, spec)))
	if apierrors.IsNotFound(err) {
		err = control.Create(ctx, source)
	}
	if kindOf(source) != "ResourceRequest" || !apierrors.IsInvalid(err) { // A withdrawal is final.
		Expect(err).NotTo(HaveOccurred())
	}
}

// command creates a request for `zone-agent control`.
func (r *run) command() {
	org, user := pick(r, r.organizations), pick(r, r.users)
	if r.IntN(8) == 0 {
		By("asking to delete " + user)
		Expect(client.IgnoreNotFound(control.Patch(ctx, User(user), client.RawPatch(types.MergePatchType, []byte(`{"metadata":{"labels":{"zoneagent.dev/status":"Deleted"}}}`))))).To(Succeed())
		Expect(control.Create(ctx, &v1alpha1.DeleteRequest{
			ObjectMeta: metav1.ObjectMeta{GenerateName: r.prefix}, Spec: v1alpha1.DeleteRequestSpec{User: v1alpha1.ObjectName(user)},
		})).To(Succeed())
		return
	}
	request := Operation(org, pick(r, []v1alpha1.Action{v1alpha1.ActionGrant, v1alpha1.ActionUpdate, v1alpha1.ActionDeprive}), user, "web",
		pick(r, []v1alpha1.OperationRole{v1alpha1.RoleOwner, v1alpha1.RoleManager, v1alpha1.RoleDeveloper}))
	By(fmt.Sprintf("asking in %s for %+v", org, request.Spec))
	Expect(control.Create(ctx, request)).To(Succeed())
	r.operations[org+"/"+user+".web."] = request
}

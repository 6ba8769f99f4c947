// Package e2e_test checks an installation from the outside, with nothing but kubeconfigs. Without any, it starts the harness.
package e2e_test

import (
	"cmp"
	"context"
	"crypto/rand"
	"flag"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zone-agent/zone-agent/apis/v1alpha1"
	"github.com/zone-agent/zone-agent/test/harness"
	. "github.com/zone-agent/zone-agent/test/objects"
)

var (
	controlFlag = flag.String("control", "", "an admin's kubeconfig for the control cluster")
	zonesFlag   = flag.String("zones", "", "NAME=KUBECONFIG for each of its zones, separated by commas")
)

func TestE2E(t *testing.T) {
	RegisterFailHandler(Fail)
	SetDefaultEventuallyTimeout(2 * time.Minute)
	SetDefaultEventuallyPollingInterval(200 * time.Millisecond)
	RunSpecs(t, "end to end")
}

var (
	ctx     = context.Background()
	binary  = os.Getenv("E2E_BINARY")
	control *harness.Cluster
	zones   []*harness.Zone
)

var _ = BeforeSuite(func() {
	var err error
	if binary == "" {
		binary, err = harness.Build("zone-agent-race", "-race")
		Expect(err).NotTo(HaveOccurred())
	}
	if *controlFlag == "" {
		fleet, err := harness.Start(ctx, harness.Options{Dir: GinkgoT().TempDir(), Binary: binary, Zones: []harness.ZoneOptions{{Name: "east", OpenShift: true}, {Name: "west"}}})
		DeferCleanup(fleet.Stop)
		Expect(err).NotTo(HaveOccurred())
		Expect(fleet.StartAll(ctx)).To(Succeed())
		*controlFlag, *zonesFlag = fleet.Control.Kubeconfig, "east="+fleet.Zones[0].Kubeconfig+",west="+fleet.Zones[1].Kubeconfig
	}
	control, err = harness.Connect(*controlFlag)
	Expect(err).NotTo(HaveOccurred())
	for pair := range strings.SplitSeq(*zonesFlag, ",") {
		name, kubeconfig, ok := strings.Cut(pair, "=")
		Expect(ok).To(BeTrue(), "give -zones as NAME=KUBECONFIG")
		cluster, err := harness.Connect(kubeconfig)
		Expect(err).NotTo(HaveOccurred())
		zones = append(zones, &harness.Zone{
			ZoneOptions: harness.ZoneOptions{Name: name, OpenShift: cluster.Kubectl("get", "--raw", "/apis/user.openshift.io").Code == 0}, Plane: &harness.Plane{Cluster: cluster},
		})
		Expect(control.Kubectl("wait", "--for=condition=Ready", "--timeout=3m", "zone/"+name).Err()).To(Succeed())
	}
})

func cli(args ...string) string {
	GinkgoHelper()
	result := harness.Run(exec.Command(binary, append(args, "--kubeconfig", control.Kubeconfig)...))
	Expect(result.Err()).To(Succeed())
	return result.Stdout
}

var _ = Describe("An installation", Ordered, func() {
	org := "e2e-" + strings.ToLower(rand.Text()[:8])
	web, ana, bob, olga := org+"-web", org+"-ana", org+"-bob", org+"-olga"
	team := Team(org, "devs", ana, bob)
	create := func(objects ...client.Object) {
		GinkgoHelper()
		for _, obj := range objects {
			Expect(control.Create(ctx, obj)).To(Succeed())
		}
	}
	// Another API server of the zone may learn of a binding a moment after the one that took it.
	expectRole := func(user, role string) {
		GinkgoHelper()
		for _, zone := range zones {
			Eventually(zone.RoleOf).WithArguments(ctx, user, web).Should(Equal(role), "%s in %s", user, zone.Name)
		}
	}
	AfterAll(func() {
		for _, obj := range []client.Object{Namespace(org), Tenant(org), User(ana), User(bob)} {
			Expect(client.IgnoreNotFound(control.Delete(ctx, obj))).To(Succeed())
		}
		for _, zone := range zones {
			Expect(client.IgnoreNotFound(zone.Delete(ctx, Namespace(web)))).To(Succeed())
		}
	})

	It("gives a team access in every zone", func() {
		create(Namespace(org), Tenant(org, ToUser(olga)), User(ana), User(bob), team, TenantNamespace(org, "web"), Grant(org, "devs", "edit", "web", ToTeam("devs")))
		cli("wait", "accessgrant/devs", "-n", org)
		expectRole(ana, "edit")
		expectRole(olga, "admin")
		Eventually(func() harness.Result {
			return harness.Run(exec.Command(binary, "access", "--user", ana, "--kubeconfig", control.Kubeconfig))
		}).Should(And(HaveField("Code", 0), HaveField("Stdout", ContainSubstring(web))))
	})

	It("keeps a namespace's admin from binding anyone", func() {
		for _, zone := range zones {
			admin, err := zone.As(olga)
			Expect(err).NotTo(HaveOccurred())
			Eventually(admin.Create).WithArguments(ctx, &rbacv1.RoleBinding{
				ObjectMeta: Meta(web, "mine"), RoleRef: rbacv1.RoleRef{Kind: "ClusterRole", Name: "view"}, Subjects: []rbacv1.Subject{{Kind: "User", Name: olga}},
			}, client.DryRunAll).Should(MatchError(ContainSubstring("zone-agent-protection")))
		}
	})

	It("revokes a member", func() {
		before := team.DeepCopy()
		team.Spec.UserRefs = Refs(bob)
		Expect(control.Patch(ctx, team, client.MergeFrom(before))).To(Succeed())
		cli("wait", "team/devs", "-n", org)
		expectRole(ana, "")
		expectRole(bob, "edit")
	})

	It("completes a request", func() {
		request := Operation(org, v1alpha1.ActionGrant, ana, "web", v1alpha1.RoleDeveloper)
		create(request)
		Expect(control.Kubectl("wait", "--for=jsonpath={.status.phase}=Completed", "--timeout=2m", "operationrequest/"+request.Name, "-n", org).Err()).To(Succeed())
		expectRole(ana, "view")
	})

	It("publishes each zone's offer", func() {
		create(ResourceRequest(org, "ask", org))
		for _, zone := range zones {
			Eventually(control.Get).WithArguments(ctx, client.ObjectKey{Namespace: org, Name: "ask." + zone.Name}, &v1alpha1.ResourceOffer{}).Should(Succeed())
		}
	})

	It("offboards a user", func() {
		Expect(cli("offboard", bob)).To(ContainSubstring("Every zone has confirmed"))
		expectRole(bob, "")
	})

	It("ends an organization's access with its deletion, and keeps its namespaces", func() {
		Expect(cmp.Or(control.Delete(ctx, Tenant(org)), control.Delete(ctx, Namespace(org)))).To(Succeed())
		Eventually(control.Get).WithArguments(ctx, client.ObjectKey{Name: org}, Namespace(org)).Should(Satisfy(apierrors.IsNotFound))
		expectRole(olga, "")
		expectRole(ana, "")
		for _, zone := range zones {
			kept := Namespace(web)
			Expect(zone.Get(ctx, client.ObjectKeyFromObject(kept), kept)).To(Succeed())
			Expect(kept.DeletionTimestamp).To(BeNil())
		}
	})
})

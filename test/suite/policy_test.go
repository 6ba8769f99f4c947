package suite_test

import (
	"crypto/tls"
	"net/http"
	"os"
	"path/filepath"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	admissionv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zone-agent/zone-agent/apis/v1alpha1"
	"github.com/zone-agent/zone-agent/test/harness"
	. "github.com/zone-agent/zone-agent/test/objects"
)

func as(cluster *harness.Cluster, user string) client.Client {
	c, err := cluster.As(user)
	Expect(err).NotTo(HaveOccurred())
	return c
}

// try sends a JSON patch, to the status if its first path is there.
func try(c client.Client, obj client.Object, operations string) error {
	patch := client.RawPatch("application/json-patch+json", []byte("["+operations+"]"))
	if strings.Contains(operations, `"path":"/status`) {
		return c.Status().Patch(ctx, obj.DeepCopyObject().(client.Object), patch)
	}
	return c.Patch(ctx, obj.DeepCopyObject().(client.Object), patch)
}

func deniedBy(words string) OmegaMatcher { return MatchError(ContainSubstring(words)) }

var _ = Describe("A zone's credential", func() {
	It("can change nothing but its own finalizer, status entries, offers, Events and Zone status", func() {
		workspace()
		team, grant, request := Team(org, "devs", "ana"), Grant(org, "devs", "view", "web", ToTeam("devs")), ResourceRequest(org, "ask", "edge")
		create(team, grant, request)
		settle()
		theirs := &v1alpha1.ResourceOffer{ObjectMeta: Meta(org, "ask.north")}
		Eventually(now(control, theirs)).ShouldNot(BeNil())
		Eventually(func() string { return read(control, grant).Status.ReadyZones }).Should(Equal("3/3"))
		own, err := harness.Connect(east.Credential)
		Expect(err).NotTo(HaveOccurred())

		for _, c := range []client.Client{own, as(control.Cluster, "zoneagent:zone:east")} {
			Expect(try(c, team, `{"op":"add","path":"/spec/userRefs/-","value":{"name":"eve"}}`)).To(deniedBy("may change no spec"))
			Expect(try(c, grant, `{"op":"replace","path":"/spec/role","value":"admin"}`)).To(deniedBy("may change no spec"))
			Expect(try(c, team, `{"op":"add","path":"/metadata/labels","value":{"a":"b"}}`)).To(deniedBy("may change no spec"))
			Expect(try(c, team, `{"op":"add","path":"/metadata/annotations","value":{"a":"b"}}`)).To(deniedBy("may change no spec"))
			Expect(try(c, team, `{"op":"add","path":"/metadata/ownerReferences","value":[{"apiVersion":"v1","kind":"Secret","name":"x","uid":"x"}]}`)).To(deniedBy("may change no spec"))
			Expect(try(c, team, `{"op":"replace","path":"/metadata/finalizers","value":["zoneagent.dev/zone-east"]}`)).To(deniedBy("only its own finalizer"))
			Expect(try(c, team, `{"op":"add","path":"/metadata/finalizers/-","value":"zoneagent.dev/zone-east2"}`)).To(deniedBy("only its own finalizer"))
			Expect(try(c, grant, `{"op":"replace","path":"/status/zones","value":[]}`)).To(deniedBy("only its own entry"))
			Expect(try(c, grant, `{"op":"replace","path":"/status/readyZones","value":"9/9"}`)).To(deniedBy("only its own entry"))
			Expect(try(c, zoneObject(north), `{"op":"replace","path":"/status/failureCount","value":7}`)).To(deniedBy("only its own Zone's status"))
			Expect(try(c, zoneObject(east), `{"op":"replace","path":"/status/conditions","value":[]}`)).To(deniedBy("not the Ready condition"))
			Expect(try(c, zoneObject(east), `{"op":"add","path":"/status/conditions/-","value":{"type":"X","status":"True","reason":"X","message":"","lastTransitionTime":"2030-01-01t00:00:00z"}}`)).
				To(deniedBy("a condition's time"))
			Expect(try(c, zoneObject(east), `{"op":"replace","path":"/metadata/labels/region","value":"us"}`)).To(deniedBy("forbidden"))
			Expect(c.Delete(ctx, team)).To(deniedBy("forbidden"))
			Expect(c.Create(ctx, Team(org, "forged"))).To(deniedBy("forbidden"))
			Expect(c.Delete(ctx, theirs)).To(deniedBy("only its own offers"))
			Expect(c.Update(ctx, read(control, theirs))).To(deniedBy("only its own offers"))
			Expect(c.Create(ctx, &v1alpha1.ResourceOffer{ObjectMeta: Meta(org, "next.north"), Spec: v1alpha1.ResourceOfferSpec{Zone: "east"}})).To(deniedBy("only its own offers"))
			Expect(c.Create(ctx, &corev1.Event{ObjectMeta: Meta(org, "north.1"), InvolvedObject: corev1.ObjectReference{Namespace: org}})).To(deniedBy("only Events"))
			Expect(c.List(ctx, &corev1.SecretList{})).To(deniedBy("forbidden"))
		}
		_, err = own.Token(ctx, v1alpha1.ZonesNamespace, "north")
		Expect(err).To(deniedBy("forbidden"))
		Expect(control.Kubectl("--kubeconfig", east.Credential, "create", "token", "east", "-n", v1alpha1.ZonesNamespace, "--duration=721h")).To(stderr("at most 30 days"))

		By("giving nothing to someone who has the zones' role under another name")
		misnamed := clusterBinding(org, "zone-agent-zone", "User", "someone")
		create(misnamed)
		DeferCleanup(remove, client.Object(misnamed))
		Eventually(try).WithArguments(as(control.Cluster, "someone"), team, `{"op":"remove","path":"/metadata/finalizers"}`).Should(deniedBy("a zone's credential must be"))
	})

	It("is not made where the policy is missing, and is printed as manifests without a cluster", func() {
		policy := read(control, &admissionv1.ValidatingAdmissionPolicyBinding{ObjectMeta: Meta("", "zone-agent-confinement")})
		remove(policy)
		DeferCleanup(reinstallControl)
		Expect(clusters.CLI("join", "south")).To(oneLine("not in force"))
		Expect(read(control, &v1alpha1.Zone{ObjectMeta: Meta("", "south")})).To(BeNil())

		manifests := clusters.CLI("join", "south", "--label", "tier=gold", "--dry-run", "-o", "yaml", "--kubeconfig", "/nonexistent")
		Expect(manifests).To(And(exit(0), stdout("tier: gold")))
		Expect(control.Kubectl("apply", "--dry-run=server", "-f", file(manifests.Stdout))).To(And(exit(0), stdout("zone.zoneagent.dev/south created")))
	})
})

var _ = Describe("The zone's policy", func() {
	It("keeps a namespace's admin from outliving a revocation, and lets Helm and the namespace controller work", func() {
		web := workspace(ToUser("olga"))
		legacy := Namespace("legacy-" + org)
		legacy.Annotations = map[string]string{v1alpha1.AdoptAnnotation: org}
		plant(west, legacy)
		create(named(TenantNamespace(org, "legacy"), legacy.Name, true))
		expectRole("olga", web, "admin")
		expectRole("olga", legacy.Name, "admin", west)
		olga, ours := as(west.Cluster, "olga"), binding(web, "zone-agent:tenant-admins", "admin", "User", "olga")

		const notOwn, notYours = "only its own ServiceAccounts", "only zone-agent may"
		Expect(olga.Create(ctx, binding(web, "mine", "admin", "User", "olga"))).To(deniedBy(notOwn))
		Expect(olga.Create(ctx, binding(legacy.Name, "mine", "admin", "User", "olga"))).To(deniedBy(notOwn))
		Expect(olga.Create(ctx, binding(web, "mine", "admin", "Group", "system:authenticated"))).To(deniedBy(notOwn))
		foreignAccount := binding(web, "mine", "admin", "ServiceAccount", "default")
		foreignAccount.Subjects[0].Namespace = "default"
		Expect(olga.Create(ctx, foreignAccount)).To(deniedBy(notOwn))
		Expect(try(olga, ours, `{"op":"add","path":"/subjects/-","value":{"kind":"ServiceAccount","name":"bot"}}`)).To(deniedBy(notYours))
		Expect(try(olga, ours, `{"op":"add","path":"/metadata/finalizers","value":["example.com/pin"]}`)).To(deniedBy(notYours))
		Expect(try(olga, ours, `{"op":"remove","path":"/metadata/annotations"}`)).To(deniedBy(notYours))
		Expect(olga.Delete(ctx, ours)).To(deniedBy(notYours))
		Expect(olga.Create(ctx, binding(web, "zone-agent:grant:next:view", "view", "ServiceAccount", "bot"))).To(deniedBy(notYours))
		forged := binding(web, "forged", "view", "ServiceAccount", "bot")
		forged.Annotations = map[string]string{v1alpha1.SourceAnnotation: "AccessGrant/other/grant"}
		Expect(olga.Create(ctx, forged)).To(deniedBy(notYours))
		Expect(try(olga, ours, `{"op":"add","path":"/metadata/labels/team","value":"web"}`)).To(Succeed())

		chart := GinkgoT().TempDir()
		Expect(os.Mkdir(filepath.Join(chart, "templates"), 0o700)).To(Succeed())
		Expect(os.WriteFile(filepath.Join(chart, "Chart.yaml"), []byte("{apiVersion: v2, name: app, version: 1.0.0}"), 0o600)).To(Succeed())
		Expect(os.WriteFile(filepath.Join(chart, "templates", "rbac.yaml"), []byte(ordinaryChart), 0o600)).To(Succeed())
		Expect(west.Helm("install", "app", chart, "-n", web, "--kube-as-user=olga")).To(exit(0))
		Expect(try(olga, binding(web, "app", "", "", ""), `{"op":"add","path":"/subjects/-","value":{"kind":"User","name":"olga"}}`)).To(deniedBy(notOwn))

		By("reporting the bindings that exist anyway")
		plant(west, binding(web, "by-hand", "edit", "User", "eve"))
		Eventually(func() []v1alpha1.TenantNamespaceEntry { return read(control, TenantNamespace(org, "web")).Status.Zones }).Should(ContainElement(
			HaveField("Unmanaged", ConsistOf(v1alpha1.UnmanagedAccess{Binding: "by-hand", Role: "edit", Kind: "User", Name: "eve"}))))

		uid := read(west, Namespace(web)).UID
		Expect(west.Delete(ctx, Namespace(web))).To(Succeed())
		Eventually(now(west, Namespace(web))).Should(And(Not(BeNil()), HaveField("UID", Not(Equal(uid)))))
		expectRole("olga", web, "admin", west)
	})

	It("leaves the agent no way to more than its configured roles", func() {
		const account = "system:serviceaccount:zone-agent:zone-agent"
		agent := as(west.Cluster, account)
		Expect(agent.Create(ctx, clusterBinding(org, "cluster-admin", "User", "eve"))).To(deniedBy("not currently held"))
		Expect(agent.Create(ctx, &rbacv1.ClusterRole{ObjectMeta: Meta("", org), Rules: []rbacv1.PolicyRule{{Verbs: []string{"get"}, APIGroups: []string{""}, Resources: []string{"secrets"}}}})).
			To(deniedBy("not currently held"))
		Expect(agent.List(ctx, &corev1.SecretList{}, client.InNamespace(harness.Namespace))).To(deniedBy("forbidden"))
		for _, rule := range read(west, &rbacv1.ClusterRole{ObjectMeta: Meta("", "zone-agent")}).Rules {
			Expect(rule.String()).NotTo(Or(ContainSubstring("[*]"), ContainSubstring("escalate")))
		}
	})

	It("serves metrics beyond loopback only to those whom the cluster allows", func() {
		address := harness.FreeAddress()
		restart(west.Agent, "--metrics-bind-address", strings.TrimPrefix(address, "127.0.0.1"))
		plant(west, &corev1.ServiceAccount{ObjectMeta: Meta("default", org)})
		token, err := west.Token(ctx, "default", org)
		Expect(err).NotTo(HaveOccurred())
		scraper := &http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{InsecureSkipVerify: true}}}
		scrape := func(token string) (int, error) {
			request, _ := http.NewRequestWithContext(ctx, http.MethodGet, "https://"+address+"/metrics", nil)
			request.Header.Set("Authorization", "Bearer "+token)
			response, err := scraper.Do(request)
			if err != nil {
				return 0, err
			}
			return response.StatusCode, response.Body.Close()
		}
		Eventually(scrape).WithArguments("wrong").Should(Equal(http.StatusUnauthorized))
		Expect(scrape(token)).To(Equal(http.StatusForbidden))
		plant(west, clusterBinding(org, "zone-agent-metrics-reader", "User", "system:serviceaccount:default:"+org))
		Eventually(scrape).WithArguments(token).Should(Equal(http.StatusOK))
	})
})

const ordinaryChart = `
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: app}
rules: [{apiGroups: [""], resources: [configmaps], verbs: [get]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: app}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: app}
subjects: [{kind: ServiceAccount, name: app, namespace: "{{ .Release.Namespace }}"}]
`

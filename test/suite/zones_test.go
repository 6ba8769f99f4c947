package suite_test

import (
	"net/http"
	"os"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zone-agent/zone-agent/apis/v1alpha1"
	"github.com/zone-agent/zone-agent/clustersource"
	"github.com/zone-agent/zone-agent/test/harness"
	. "github.com/zone-agent/zone-agent/test/objects"
)

// silence kills a zone's agent, and makes its last heartbeat as old as a silent zone's nearly is.
func silence(zone *harness.Zone) {
	zone.Agent.Kill()
	beat := time.Now().Add(2*time.Second - v1alpha1.SilentAfter).UTC().Format(time.RFC3339)
	Expect(try(control, zoneObject(zone), `{"op":"replace","path":"/status/heartbeatTime","value":"`+beat+`"}`)).To(Succeed())
}

// retire retires a zone, and has it join anew after the spec.
func retire(zone *harness.Zone) {
	edit(control, zoneObject(zone), func(z *v1alpha1.Zone) { z.Spec.Retired = true })
	DeferCleanup(func() {
		zone.Agent.Kill()
		object := &v1alpha1.Zone{ObjectMeta: Meta("", zone.Name)}
		remove(object)
		Eventually(now(control, object)).Should(BeNil())
		Expect(zone.Join()).To(Succeed())
	})
}

func rollup(source v1alpha1.Placed) func() string {
	return func() string {
		summary := read(control, source).Summary()
		ready := condition(summary.Conditions, v1alpha1.ConditionReady)
		return summary.ReadyZones + " " + string(ready.Status) + " " + ready.Reason + " " + ready.Message
	}
}

var _ = Describe("A Zone", func() {
	It("reports its versions and counts, and an applied version that never passes an unapplied removal", func() {
		team := Team(org, "devs", "ana")
		create(team)
		settle()
		Expect(zoneObject(east).Status).To(And(HaveField("KubernetesVersion", HavePrefix("v1.")), HaveField("AgentVersion", Not(BeEmpty())),
			HaveField("Kinds", ContainElement(And(HaveField("Kind", "Team"), HaveField("Mirrored", BeEquivalentTo(1)))))))

		east.Agent.Tap.Inject(failing(http.StatusInternalServerError, "groups", "update"))
		setMembers(team)
		create(Team(org, "later", "bob"))
		Eventually(membersOf(east, org+"+later")).Should(HaveLen(1))
		Eventually(func() *v1alpha1.Time { return zoneObject(east).Status.BehindSince }).ShouldNot(BeNil())
		for _, kind := range zoneObject(east).Status.Kinds {
			if kind.Kind == "Team" {
				Expect(clustersource.ParseVersion(kind.AppliedResourceVersion)).To(BeNumerically("<", clustersource.Version(read(control, team))))
			}
		}
		Eventually(metric(east.Agent, "lag_seconds")).Should(BeNumerically(">", 1))
		Expect(clusters.CLI("wait", "team/devs", "-n", org, "--timeout=0")).To(oneLine("east (Pending)"))
		east.Agent.Tap.Inject(nil)
		settle()
	})

	It("must exist before its agent changes anything", func() {
		create(Team(org, "devs", "ana"))
		settle()
		restart(east.Agent, "--zone=unknown")
		writes := countWrites(east)
		create(Team(org, "new", "ana"))
		setMembers(Team(org, "devs"))
		Eventually(logOf(east.Agent)).Should(ContainSubstring(`no Zone \"unknown\"`))
		Eventually(metric(east.Agent, "zone_registered")).Should(BeZero())
		Consistently(writes, 2*time.Second).Should(BeEmpty())
	})

	It("counts in the Ready condition of every kind, until its heartbeat stops", func() {
		workspace()
		grant, denied := Grant(org, "g", "view", "web", ToUser("ana")), Grant(org, "root", "cluster-admin", "web", ToUser("ana"))
		eu, nowhere := ClusterGrant(org, "view", ToUser("ana")), ResourceRequest(org, "nowhere", "edge")
		eu.Spec.ZoneSelector, nowhere.Spec.ZoneSelector = Labelled("region", "eu"), Only("nowhere")
		everywhere := []v1alpha1.Placed{grant, Tenant(org), TenantNamespace(org, "web"), ResourceRequest(org, "all", "edge")}
		create(grant, denied, eu, nowhere, everywhere[3])
		Expect(control.Kubectl("wait", "--for=condition=Ready", "--timeout=1m", "accessgrant/g", "-n", org)).To(exit(0))
		hasNow("ana", org+"-web", "view")
		Expect(control.Kubectl("get", "accessgrant/g", "-n", org).Stdout).To(MatchRegexp(`g +view +True +3/3`))
		Eventually(rollup(denied)).Should(HavePrefix("0/3 False Denied east: Denied"))
		Eventually(rollup(nowhere)).Should(HavePrefix("0/0 False NoZones"))
		for _, source := range everywhere {
			Eventually(rollup(source)).Should(HavePrefix("3/3 True"))
		}

		silence(west)
		Eventually(zoneCondition(west, v1alpha1.ConditionReady)).Should(And(HaveField("Status", metav1.ConditionFalse), HaveField("Reason", "Silent")))
		for _, source := range everywhere {
			Eventually(rollup(source)).Should(HavePrefix("2/3 False Silent west: offline: no heartbeat since"))
		}
		Expect(rollup(eu)()).To(HavePrefix("2/2 True"))
		Eventually(metric(clusters.Controller, "zone_state", `zone="west"`, `state="Silent"`)).Should(BeEquivalentTo(1))
		remove(grant)
		Eventually(metric(clusters.Controller, "oldest_deletion_seconds", `kind="AccessGrant"`)).Should(BeNumerically(">", 0))
		restart(west.Agent)
		Eventually(rollup(Tenant(org))).Should(HavePrefix("3/3 True"))
	})

	It("goes on mirroring and revoking while control is stopped", func() {
		Expect(clusters.Controller.Pod().Probe(ctx, "/readyz")).To(Succeed())
		Expect(clusters.Controller.Pod().Stop()).To(BeZero())
		web, grant := workspace(), Grant(org, "g", "edit", "web", ToUser("ana"))
		create(grant)
		expectRole("ana", web, "edit")
		remove(grant)
		Eventually(now(control, grant)).Should(BeNil())
		hasNow("ana", web, "")
	})

	It("frees every deletion when it is retired dead, and revokes and keeps its workloads when it returns", func() {
		web, team, request := org+"-web", Team(org, "devs", "ana"), ResourceRequest(org, "ask", "edge")
		waiting, pinned := doomed(TenantNamespace(org, "old")), Grant(org, "devs", "edit", "*", ToTeam("devs"))
		pinned.Finalizers = []string{pin}
		workspace()
		create(team, request, waiting, pinned)
		DeferCleanup(setPin, control, client.Object(pinned), false)
		offer := &v1alpha1.ResourceOffer{ObjectMeta: Meta(org, "ask.north")}
		Eventually(now(control, offer)).ShouldNot(BeNil())
		settle()
		north.Agent.Kill()
		remove(waiting)
		Eventually(finalizers(waiting)).Should(ConsistOf(finalizerOf(north)))
		Expect(control.Delete(ctx, zoneObject(north))).To(deniedBy("only a retired Zone"))

		retire(north)
		Eventually(now(control, waiting)).Should(BeNil())
		Eventually(now(control, offer)).Should(BeNil())
		Eventually(finalizers(pinned)).Should(ConsistOf(pin, finalizerOf(east), finalizerOf(west)))
		Eventually(finalizers(team)).Should(ConsistOf(finalizerOf(east), finalizerOf(west)))
		Eventually(rollup(pinned)).Should(HavePrefix("2/2 True"))
		Eventually(entry(north, pinned)).Should(BeZero())
		Eventually(zoneCondition(north, v1alpha1.ConditionReady)).Should(HaveField("Message", "retired, revocation unconfirmed"))
		Expect(clusters.CLI("wait", "team/devs", "-n", org, "--timeout=0")).To(oneLine("north (RetiredUnconfirmed)"))
		Expect(try(control, zoneObject(north), `{"op":"replace","path":"/spec/retired","value":false}`)).To(deniedBy("irreversible"))
		Expect(clusters.CLI("join", "north")).To(oneLine("is retired"))

		restart(north.Agent)
		Eventually(zoneCondition(north, v1alpha1.ConditionReady)).Should(HaveField("Message", "retired, revocation confirmed"))
		Expect(role(north, "ana", web)()).To(BeEmpty())
		Expect(membersOf(north, org+"+devs")()).To(BeNil())
		Expect(alive(north, web)() && alive(north, org+"-old")()).To(BeTrue())
		Expect(clusters.CLI("wait", "team/devs", "-n", org)).To(exit(0))

		By("ending its credential with the Zone, which is all that control may delete")
		Expect(as(control.Cluster, "system:serviceaccount:zone-agent:zone-agent-control").Delete(ctx, &rbacv1.ClusterRoleBinding{ObjectMeta: Meta("", "cluster-admin")}, client.DryRunAll)).
			To(deniedBy("only a zone's ClusterRoleBinding"))
		own, err := harness.Connect(north.Credential)
		Expect(err).NotTo(HaveOccurred())
		Expect(own.List(ctx, &v1alpha1.TeamList{})).To(Succeed())
		remove(zoneObject(north))
		Eventually(func() error { return own.List(ctx, &v1alpha1.TeamList{}) }).Should(Or(deniedBy("forbidden"), deniedBy("Unauthorized")))
		Eventually(func() error { return as(control.Cluster, "zoneagent:zone:north").List(ctx, &v1alpha1.TeamList{}) }).Should(deniedBy("forbidden"))
	})
})

var _ = Describe("The CRDs", func() {
	reinstall := func() {
		for _, workload := range clusters.Workloads() {
			workload.Kill()
		}
		Expect(clusters.InstallControl()).To(Succeed())
		for _, zone := range zones {
			Eventually(func() error { return zone.Join() }).Should(Succeed())
		}
	}

	DescribeTable("can be deleted, which removes the access and no workload", func(batches ...[]string) {
		create(Tenant(org, ToUser("olga")), doomed(TenantNamespace(org, "web")), Team(org, "devs", "ana"), Grant(org, "devs", "edit", "web", ToTeam("devs")))
		settle()
		DeferCleanup(reinstall)
		for _, batch := range batches {
			Expect(control.Kubectl(append([]string{"delete", "--timeout=90s", "--ignore-not-found"}, batch...)...)).To(exit(0))
		}
		hasNow("olga", org+"-web", "")
		hasNow("ana", org+"-web", "")
		expectRetained(org + "-web")

		By("mirroring APPUiO's membership alone, without a Zone")
		Expect(control.Kubectl("create", "-f", file("{apiVersion: appuio.io/v1, kind: Team, metadata: {namespace: "+org+", name: theirs}}"))).To(exit(0))
		admin, err := os.ReadFile(control.Kubeconfig)
		Expect(err).NotTo(HaveOccurred())
		restart(east.Agent, "--membership-api=appuio.io", "--control-kubeconfig", file(string(admin)))
		Eventually(membersOf(east, org+"+theirs")).ShouldNot(BeNil())
		Expect(control.Kubectl("delete", "teams.appuio.io/theirs", "-n", org, "--timeout=1m")).To(exit(0))
		Expect(membersOf(east, org+"+theirs")()).To(BeNil())
	},
		Entry("all at once", []string{"-f", harness.Path("config", "crd")}),
		Entry("the namespaces' first", []string{"crd", "tenantnamespaces.zoneagent.dev"}, []string{"crd", "teams.zoneagent.dev", "users.zoneagent.dev"}, []string{"-f", harness.Path("config", "crd")}),
		Entry("the Zones' first", []string{"crd", "zones.zoneagent.dev"}, []string{"crd", "tenants.zoneagent.dev"}, []string{"-f", harness.Path("config", "crd")}),
	)
})

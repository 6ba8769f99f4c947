package suite_test

import (
	"net/http"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	rbacv1 "k8s.io/api/rbac/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zone-agent/zone-agent/apis/v1alpha1"
	"github.com/zone-agent/zone-agent/mappers"
	"github.com/zone-agent/zone-agent/test/harness"
	. "github.com/zone-agent/zone-agent/test/objects"
)

var _ = Describe("The rules", func() {
	for _, m := range mirroredKinds {
		Describe("for "+m.kind, func() {
			finalizerRules(m)
			ownershipRules(m)
			outageRules(m)
			orphanRules(m)
			revocationRules(m)
			nameRules(m)
		})
	}
})

const pin = "example.com/pin"

func setPin(cluster client.Client, obj client.Object, pinned bool) {
	GinkgoHelper()
	if read(cluster, obj) != nil {
		edit(cluster, obj, func(o client.Object) {
			if o.SetFinalizers(mappers.Subtract(o.GetFinalizers(), []string{pin})); pinned {
				o.SetFinalizers(append(o.GetFinalizers(), pin))
			}
		})
	}
}

func finalizerRules(m mirrored) {
	It("holds the finalizer before the first write, and until the access is gone, whatever becomes of other zones and finalizers", func() {
		m.prepare(org, sourceName)
		settle()
		east.Upstream.Forget()
		east.Upstream.Inject(failing(http.StatusInternalServerError, m.resource, "patch"))
		source := m.source(org, sourceName)
		source.SetFinalizers([]string{pin})
		create(source)
		DeferCleanup(setPin, control, source, false)
		tried(east.Upstream, "patch", m.resource)
		Consistently(m.has(org)).Should(BeFalse())
		east.Upstream.Inject(nil)
		m.expect(true)
		for _, zone := range m.holders() {
			Eventually(finalizers(source)).Should(ContainElement(finalizerOf(zone)))
		}

		east.Agent.Tap.Inject(failing(http.StatusInternalServerError, "", "delete", "update"))
		remove(source)
		Eventually(finalizers(source)).Should(ConsistOf(pin, finalizerOf(east)))
		Consistently(finalizers(source)).Should(ConsistOf(pin, finalizerOf(east)))
		m.expect(true)

		By("letting go without a status write")
		east.Upstream.Inject(failing(http.StatusInternalServerError, m.resource+"/status", "patch"))
		east.Agent.Tap.Inject(nil)
		Eventually(finalizers(source)).Should(ConsistOf(pin))
		Expect(read(east, m.local(org))).To(BeNil())
		m.expect(false)
	})

	It("empties a local object that someone's finalizer keeps alive, and logs the gain and the loss once each", func() {
		source := m.give()
		setPin(east, m.local(org), true)
		DeferCleanup(setPin, east, m.local(org), false)
		remove(source)
		Eventually(now(control, source)).Should(BeNil())
		Expect(mappers.Subjects(read(east, m.local(org)))).To(BeEmpty())
		m.expect(false)

		stamp := mappers.KeyOf(mappers.Kind(m.kind), source).String()
		var messages []string
		for _, line := range accessLog(east)() {
			if line.Who == org && line.Source == stamp {
				Expect(line).To(And(HaveField("What", MatchRegexp(`^(role|group) \S+$`)), HaveField("Where", BeElementOf("*", org+"-web"))))
				messages = append(messages, line.Msg)
			}
		}
		Expect(messages).To(Equal([]string{"access gained", "access lost"}))
	})
}

func ownershipRules(m mirrored) {
	It("stamps its object, repairs drift by watch, keeps others' labels, and then writes nothing, also after a restart", func() {
		source, local := m.give(), m.local(org)
		stamp := mappers.KeyOf(mappers.Kind(m.kind), source).String()
		ours := And(HaveField("ObjectMeta.Labels", HaveKeyWithValue("app.kubernetes.io/managed-by", "zone-agent")),
			HaveField("ObjectMeta.Annotations", HaveKeyWithValue("zoneagent.dev/source", stamp)),
			WithTransform(mappers.Subjects, ConsistOf(HaveField("Name", org))))
		Expect(read(east, local)).To(ours)

		Expect(east.Delete(ctx, local)).To(Succeed())
		Eventually(now(east, local)).Should(And(Not(BeNil()), ours))
		edit(control, source, func(o client.Object) { o.SetLabels(with(o.GetLabels(), "upstream", "label")) })
		edit(east, local, func(o client.Object) {
			o.SetLabels(map[string]string{"app.kubernetes.io/instance": "argo"})
			o.SetAnnotations(map[string]string{"argocd.argoproj.io/tracking-id": "argo"})
			mappers.SetSubjects(o, []rbacv1.Subject{{Kind: "User", Name: "intruder"}})
		})
		Eventually(now(east, local)).Should(ours)
		Expect(read(east, local).GetLabels()).To(And(HaveKey("app.kubernetes.io/instance"), Not(HaveKey("upstream"))))
		Expect(read(east, local).GetAnnotations()).To(HaveKey("argocd.argoproj.io/tracking-id"))

		settle()
		writes := countWrites(east)
		edit(east, local, func(o client.Object) { o.GetLabels()["app.kubernetes.io/instance"] = "again" })
		Consistently(writes).Should(BeEmpty())

		By("keeping its objects for a source that is restored with a new UID")
		uid := read(east, local).GetUID()
		restart(east.Agent)
		settle(east)
		Consistently(writes).Should(BeEmpty())
		east.Agent.Kill()
		force(source)
		create(m.source(org, sourceName))
		restart(east.Agent)
		settle(east)
		if m.kind != "Tenant" { // A new Tenant may be another customer's; see the specs of retention.
			Expect(read(east, local).GetUID()).To(Equal(uid))
		}
		m.expect(true)
	})

	It("leaves someone else's object alone, says so everywhere without writing again, and heals when it is handed over or gone", func() {
		m.prepare(org, sourceName)
		settle()
		foreign := m.local(org)
		if m.kind == "TenantNamespace" {
			foreign = Namespace(org + "-web")
		}
		foreign.SetAnnotations(map[string]string{"zoneagent.dev/adopt": "another-organization"})
		plant(east, foreign)
		source := m.source(org, sourceName)
		create(source)
		Eventually(m.told(source)).Should(And(ContainSubstring("Blocked"), ContainSubstring("exists and is not the agent's")))
		settle()
		Eventually(func() []v1alpha1.Failure { return zoneObject(east).Status.Failures }).Should(ContainElement(And(HaveField("Kind", m.kind), HaveField("Name", source.GetName()))))
		Eventually(metric(east.Agent, "blocked_sources", `kind="`+m.kind+`"`)).Should(BeEquivalentTo(1))
		Consistently(countWrites(east)).Should(BeEmpty())
		Expect(m.has(org)()).To(BeFalse())

		remove(source)
		Eventually(now(control, source)).Should(BeNil())
		Expect(read(east, foreign).GetResourceVersion()).To(Equal(foreign.GetResourceVersion()))
		create(m.source(org, sourceName))
		if m.kind == "ClusterAccessGrant" { // It has no organization to hand anything to.
			Expect(east.Delete(ctx, foreign)).To(Succeed())
			m.expect(true)
			return
		}
		if m.kind == "Tenant" { // The earlier Tenant's namespace is not this one's.
			annotate(east, Namespace(org+"-web"), "zoneagent.dev/adopt", org)
		}
		annotate(east, foreign, "zoneagent.dev/adopt", org)
		m.expect(true)
		Expect(read(east, foreign).GetUID()).To(Equal(foreign.GetUID()))
	})
}

func outageRules(m mirrored) {
	It("takes no error for absence", func() {
		source := m.give()
		writes := countWrites(east)
		for _, status := range []int{http.StatusUnauthorized, http.StatusForbidden, http.StatusNotFound, http.StatusGatewayTimeout} {
			east.Upstream.Inject(failing(status, m.resource, "list", "watch"))
			if status == http.StatusUnauthorized {
				restart(east.Agent)
			}
			east.Upstream.Forget()
			tried(east.Upstream, "list", m.resource)
		}
		Eventually(zoneCondition(east, v1alpha1.ZoneSynced)).Should(HaveField("Message", ContainSubstring(m.kind)))
		Eventually(metric(east.Agent, "watch_up", `kind="`+m.kind+`"`)).Should(BeZero())
		Eventually(logOf(east.Agent)).Should(And(ContainSubstring("no permission to read "+m.kind), ContainSubstring("does not serve "+m.kind)))
		Expect(writes()).To(BeEmpty())
		m.expect(true)

		remove(source)
		east.Upstream.Inject(nil)
		Eventually(now(control, source)).Should(BeNil())
		m.expect(false)
	})
}

func orphanRules(m mirrored) {
	It("removes the access of a source that vanished while the agent was down", func() {
		source := m.give()
		east.Agent.Kill()
		force(source)
		restart(east.Agent)
		m.expect(false)
	})

	It("holds the orphans when most sources vanish, through a restart, until an admin prunes them", func() {
		var all []client.Object
		for i := range 10 {
			if i > 0 {
				newOrganization()
			}
			source := m.source(orgs[i], sourceName)
			all = append(append(all, source), m.prepare(orgs[i], sourceName)...)
			create(source)
		}
		settle()
		east.Agent.Kill()
		force(all...)
		restart(east.Agent)
		Eventually(zoneCondition(east, v1alpha1.ZoneHolding)).Should(HaveField("Message", ContainSubstring("zone-agent prune --zone east --confirm")))
		Eventually(now(east, &rbacv1.ClusterRole{ObjectMeta: Meta("", mappers.HoldMarker)})).ShouldNot(BeNil())
		restart(east.Agent)
		Eventually(metric(east.Agent, "orphan_hold")).Should(BeEquivalentTo(1))
		Expect(east.CLI("prune")).To(And(exit(0), stdout(org+" l"), stdout("Nothing was changed")))
		Consistently(m.has(org)).Should(BeTrue())

		Expect(east.CLI("prune", "--confirm")).To(exit(0))
		for _, each := range orgs {
			Eventually(m.has(each)).Should(BeFalse())
		}
		Eventually(metric(east.Agent, "orphan_hold")).Should(BeZero())
	})
}

func revocationRules(m mirrored) {
	It("revokes while every create hangs, and adds nothing with removalsOnly", func() {
		source, later := m.give(), newOrganization()
		stuck := make(chan struct{})
		DeferCleanup(func() { close(stuck) })
		east.Agent.Tap.Forget()
		east.Agent.Tap.Inject(func(c harness.Call) int {
			if c.Verb == "create" && c.Namespace != harness.Namespace {
				<-stuck
				return http.StatusInternalServerError
			}
			return harness.Pass
		})
		m.prepare(later, sourceName)
		waiting := m.source(later, sourceName)
		create(waiting)
		Eventually(east.Agent.Tap.Calls).Should(ContainElement(HaveField("Verb", "create")))
		suspended := User(org)
		suspended.Spec.Suspended = true
		create(suspended)
		m.expect(false)

		east.Agent.Kill()
		remove(suspended)
		east.Agent.Tap.Inject(nil)
		restart(east.Agent, "--removals-only")
		settle(east)
		Expect(m.has(org)()).To(BeFalse())
		Expect(m.has(later)()).To(BeFalse())
		Eventually(m.told(source)).Should(ContainSubstring("removalsOnly"))
		remove(source)
		Eventually(now(control, source)).Should(BeNil())
		Expect(read(east, m.local(org))).To(BeNil())
	})
}

func nameRules(m mirrored) {
	It("takes the longest name, and skips and reports users of the system", func() {
		name := org + strings.Repeat(".x"+strings.Repeat("y", 50), 4)
		name += strings.Repeat("z", 253-len(name))
		m.prepare(org, name)
		source := m.source(org, name, "system:admin")
		create(source)
		m.expect(true)
		if m.kind != "ResourceRequest" && m.kind != "TenantNamespace" { // These name nobody.
			Eventually(m.told(source)).Should(ContainSubstring(`skipped user "system:admin"`))
		}
		Expect(can(east, "system:admin", m.action(org))()).To(BeFalse())
		remove(source)
		Eventually(now(control, source)).Should(BeNil())
		m.expect(false)
	})
}

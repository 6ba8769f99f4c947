package suite_test

import (
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zone-agent/zone-agent/apis/v1alpha1"
	"github.com/zone-agent/zone-agent/test/harness"
	. "github.com/zone-agent/zone-agent/test/objects"
)

func named(namespace *v1alpha1.TenantNamespace, name string, existing bool) *v1alpha1.TenantNamespace {
	namespace.Spec.Name, namespace.Spec.Existing = v1alpha1.NamespaceName(name), existing
	return namespace
}

func doomed(namespace *v1alpha1.TenantNamespace) *v1alpha1.TenantNamespace {
	namespace.Spec.DeletionPolicy = v1alpha1.DeletionDelete
	return namespace
}

// alive reports whether a namespace is there and is not being deleted.
func alive(zone *harness.Zone, name string) func() bool {
	return func() bool {
		namespace := read(zone, Namespace(name))
		return namespace != nil && namespace.DeletionTimestamp == nil
	}
}

func expectRetained(name string) {
	GinkgoHelper()
	for _, zone := range zones {
		Expect(alive(zone, name)()).To(BeTrue(), "%s in %s", name, zone.Name)
	}
}

var _ = Describe("Tenants and their namespaces", func() {
	It("makes the namespace with its labels and quota, in the zones that both select", func() {
		tenant, namespace := Tenant(org, ToTeam("leads")), named(TenantNamespace(org, "shop"), "web", false)
		tenant.Spec.ZoneSelector, namespace.Spec.ZoneSelector = Labelled("region", "eu"), v1alpha1.ZoneSelector{MatchExpressions: []v1alpha1.ZoneRequirement{
			{Key: v1alpha1.ZoneLabel, Operator: "NotIn", Values: []v1alpha1.LabelValue{"north"}},
		}}
		tenant.Spec.NamespaceQuota = map[corev1.ResourceName]v1alpha1.Quantity{"requests.cpu": {Quantity: resource.MustParse("1.5")}}
		create(tenant, namespace, Team(org, "leads", "olga"))
		settle()
		expectRole("olga", org+"-web", "admin", east)
		Expect(read(control, namespace).Status.Zones).To(ConsistOf(And(HaveField("Name", "east"), HaveField("OwnedNamespace", org+"-web"))))
		Expect(read(east, Namespace(org+"-web")).Labels).To(And(
			HaveKeyWithValue("zoneagent.dev/organization", org), HaveKeyWithValue("pod-security.kubernetes.io/enforce", "baseline")))
		quota := &corev1.ResourceQuota{ObjectMeta: Meta(org+"-web", "zone-agent")}
		Expect(read(east, quota).Spec.Hard).To(HaveKeyWithValue(corev1.ResourceRequestsCPU, resource.MustParse("1500m")))
		Expect(alive(north, org+"-web")()).To(BeFalse())
		Expect(alive(west, org+"-web")()).To(BeFalse())

		edit(control, tenant, func(t *v1alpha1.Tenant) { t.Spec.NamespaceQuota = nil })
		Eventually(now(east, quota)).Should(BeNil())
	})

	It("lets a tenant's admins get exactly its namespaces, and with none, none", func() {
		create(Tenant(org, ToUser("olga")))
		settle()
		get := func(name string) action { return action{Verb: "get", Resource: "namespaces", Name: name} }
		for _, zone := range []*harness.Zone{east, west} {
			Expect(read(zone, &rbacv1.ClusterRole{ObjectMeta: Meta("", org+"-tenant-admin-role")}).Rules).To(BeEmpty())
			Expect(can(zone, "olga", get("kube-system"))()).To(BeFalse())
			plant(zone, Namespace(org+"-taken"))
		}
		create(TenantNamespace(org, "web"), TenantNamespace(org, "taken"))
		for _, zone := range []*harness.Zone{east, west} {
			Eventually(can(zone, "olga", get(org+"-web"))).Should(BeTrue())
			Expect(can(zone, "olga", get(org+"-taken"))()).To(BeFalse())
			Expect(can(zone, "olga", action{Verb: "list", Resource: "namespaces"})()).To(BeFalse())
		}
	})

	It("gives a tenant nothing in a reserved, an earlier or another tenant's namespace, by name or by a subject", func() {
		victim := org + "-web"
		workspace(ToUser("olga"))
		create(Team(org, "devs", "ana"))
		settle()
		mallory := newOrganization()
		tenant := Tenant(mallory, ToUser("mallory"))
		tenant.Spec.RequireNamespacePrefix = new(false)
		targets := []string{"kube-system", "default", harness.Namespace, "openshift-new", "earlier-" + org, victim}
		for _, zone := range zones {
			plant(zone, Namespace("earlier-"+org))
		}
		annotate(west, Namespace("kube-system"), v1alpha1.AdoptAnnotation, mallory)
		DeferCleanup(annotate, west, Namespace("kube-system"), v1alpha1.AdoptAnnotation, "")
		var claims []*v1alpha1.TenantNamespace
		for _, target := range targets {
			claims = append(claims, named(TenantNamespace(mallory, "new-"+target), target, false), named(TenantNamespace(mallory, "old-"+target), target, true))
			create(claims[len(claims)-2], claims[len(claims)-1])
		}
		create(tenant, TenantNamespace(mallory, mallory), Grant(mallory, "all", "admin", "*", ToUser("mallory"), ToGroup("system:authenticated"), ToGroup(org+"+devs"),
			v1alpha1.Subject{Kind: v1alpha1.SubjectServiceAccount, Namespace: "old-kube-system", Name: "default"}))
		settle()
		for _, zone := range []*harness.Zone{east, west} {
			expectRole("mallory", mallory, "admin", zone)
			for _, target := range targets {
				Expect(role(zone, "mallory", target)()).To(BeEmpty(), target)
			}
			for _, claim := range claims {
				Expect(entry(zone, claim)().State).To(Equal(v1alpha1.StateBlocked), claim.Name)
			}
			Expect(role(zone, "ana", mallory, "system:authenticated")()).To(BeEmpty())
			Expect(role(zone, "system:serviceaccount:kube-system:default", mallory)()).To(BeEmpty())
			expectRole("olga", victim, "admin", zone)
		}
	})

	It("keeps a + b-c from a-b + c, whoever comes first", func() {
		longer := organizationNamed(org + "-b")
		early, late := TenantNamespace(org, "b-early"), TenantNamespace(org, "b-late")
		create(Tenant(org, ToUser("a")), early)
		settle()
		create(Tenant(longer, ToUser("a-b")))
		settle()
		create(late)
		Eventually(entry(west, late)).Should(answer(v1alpha1.StateBlocked, "belong to another Tenant"))
		clash := TenantNamespace(longer, "early")
		create(clash, TenantNamespace(longer, "late"))
		settle()
		Expect(entry(west, clash)()).To(answer(v1alpha1.StateBlocked, "belongs to another source"))
		expectRole("a", longer+"-early", "admin")
		expectRole("a-b", longer+"-early", "")
		expectRole("a-b", longer+"-late", "admin")
		expectRole("a", longer+"-late", "")
	})

	It("blocks a namespace without exactly one Tenant, or whose name cannot exist", func() {
		namespace, long := TenantNamespace(org, "web"), TenantNamespace(org, strings.Repeat("x", 63))
		create(namespace, long)
		Eventually(entry(west, namespace)).Should(answer(v1alpha1.StateBlocked, "no Tenant has"))
		create(Tenant(org, ToUser("olga")))
		expectRole("olga", org+"-web", "admin")
		Eventually(entry(west, long)).Should(answer(v1alpha1.StateBlocked, "at most 63 characters"))
		second := Tenant(org, ToUser("eve"))
		second.Name += "-second"
		create(second)
		Eventually(entry(west, namespace)).Should(answer(v1alpha1.StateBlocked, "2 Tenants have"))
		expectRole("olga", org+"-web", "")
		expectRole("eve", org+"-web", "")
		remove(second)
		expectRole("olga", org+"-web", "admin")
	})

	It("manages only the access in an existing namespace that was handed over", func() {
		tenant, source := Tenant(org, ToUser("olga")), named(TenantNamespace(org, "legacy"), "legacy-"+org, true)
		tenant.Spec.NamespaceQuota = map[corev1.ResourceName]v1alpha1.Quantity{"pods": {Quantity: resource.MustParse("1")}}
		create(tenant, source)
		Eventually(entry(west, source)).Should(answer(v1alpha1.StateBlocked, "does not exist in this zone"))
		legacy := plant(west, Namespace("legacy-"+org))
		Eventually(entry(west, source)).Should(answer(v1alpha1.StateBlocked, "has not been handed over"))
		annotate(west, legacy, v1alpha1.AdoptAnnotation, org)
		version := read(west, legacy).ResourceVersion
		expectRole("olga", legacy.Name, "admin", west)
		Expect(read(west, &corev1.ResourceQuota{ObjectMeta: Meta(legacy.Name, "zone-agent")})).To(BeNil())
		remove(source)
		Eventually(now(control, source)).Should(BeNil())
		expectRole("olga", legacy.Name, "", west)
		Expect(read(west, legacy).ResourceVersion).To(Equal(version))
	})
})

var _ = Describe("Workloads", func() {
	It("retains a namespace by default, for the same organization while its Tenant lives, and after that by adoption", func() {
		name, source := workspace(ToUser("olga")), TenantNamespace(org, "web")
		settle()
		remove(source)
		Eventually(now(control, source)).Should(BeNil())
		expectRole("olga", name, "")
		expectRetained(name)
		create(TenantNamespace(org, "web"))
		expectRole("olga", name, "admin")

		remove(Tenant(org))
		Eventually(now(control, Tenant(org))).Should(BeNil())
		edit(control, source, func(n *v1alpha1.TenantNamespace) { doomed(n) })
		create(Tenant(org, ToUser("next-customer")))
		Eventually(entry(west, source)).Should(answer(v1alpha1.StateBlocked, "zoneagent.dev/adopt="+org))
		annotate(west, Namespace(name), v1alpha1.AdoptAnnotation, org)
		expectRole("next-customer", name, "admin", west)
		expectRole("next-customer", name, "", east)

		By("never deleting a namespace that it did not make for this source")
		remove(source)
		Eventually(now(control, source)).Should(BeNil())
		expectRetained(name)
	})

	It("deletes a namespace on its source's own deletion, without waiting for it to terminate", func() {
		source := doomed(TenantNamespace(org, "web"))
		create(Tenant(org, ToUser("olga")), source)
		settle()
		stubborn := &corev1.ConfigMap{ObjectMeta: Meta(org+"-web", "stubborn")}
		stubborn.Finalizers = []string{pin}
		plant(west, stubborn)
		DeferCleanup(setPin, west, stubborn, false)
		By("also when the watch tells of the delete before its answer does")
		west.Agent.Tap.Inject(failing(harness.LateAnswer, "namespaces", "delete"))
		remove(source)
		Eventually(now(control, source)).Should(BeNil())
		for _, zone := range zones {
			Expect(alive(zone, org+"-web")()).To(BeFalse())
		}
		expectRole("olga", org+"-web", "")
	})

	DescribeTable("removes the access and retains a namespace with deletionPolicy Delete", func(end func(source *v1alpha1.TenantNamespace) []client.Object) {
		source := doomed(TenantNamespace(org, "web"))
		create(Tenant(org, ToUser("olga")), source, Team(org, "devs", "ana"), Grant(org, "devs", "edit", "web", ToTeam("devs")))
		settle()
		for _, gone := range end(source) {
			Eventually(now(control, gone)).Should(BeNil())
		}
		expectRole("olga", org+"-web", "")
		expectRole("ana", org+"-web", "")
		settle()
		expectRetained(org + "-web")
	},
		Entry("when the upstream namespace is deleted", func(*v1alpha1.TenantNamespace) []client.Object {
			remove(Namespace(org))
			return []client.Object{Namespace(org)}
		}),
		Entry("when the Tenant is deleted first", func(source *v1alpha1.TenantNamespace) []client.Object {
			remove(Tenant(org), source, Namespace(org))
			return []client.Object{Tenant(org), source}
		}),
		Entry("when the Tenant is deleted right after it, as by kubectl delete -f", func(source *v1alpha1.TenantNamespace) []client.Object {
			for _, zone := range zones {
				zone.Upstream.Inject(failing(500, "namespaces", "get")) // No zone decides between the two.
			}
			remove(source, Tenant(org))
			heal()
			return []client.Object{Tenant(org), source}
		}),
		Entry("when the Tenant is deleted right after a zone that was behind has caught up", func(source *v1alpha1.TenantNamespace) []client.Object {
			for _, zone := range zones {
				zone.Agent.Tap.Inject(failing(500, "rolebindings", "delete"))
			}
			remove(source)
			time.Sleep(2 * time.Second)
			west.Upstream.Inject(failing(500, "namespaces", "get"))
			west.Upstream.Forget()
			caughtUp := time.Now()
			west.Agent.Tap.Inject(nil)
			tried(west.Upstream, "get", "namespaces")
			Expect(west.Upstream.Calls()).NotTo(ContainElement(And(HaveField("Resource", "namespaces"), HaveField("At", BeTemporally("<", caughtUp.Add(2*time.Second))))),
				"it did not wait before it decided")
			remove(Tenant(org))
			heal()
			return []client.Object{Tenant(org), source}
		}),
		Entry("when it is deselected", func(source *v1alpha1.TenantNamespace) []client.Object {
			edit(control, source, func(n *v1alpha1.TenantNamespace) { n.Spec.ZoneSelector = Only("nowhere") })
			return nil
		}),
		Entry("when it is orphaned", func(source *v1alpha1.TenantNamespace) []client.Object {
			for _, zone := range zones {
				zone.Agent.Kill()
			}
			force(source)
			Expect(clusters.StartAll(ctx)).To(Succeed())
			return nil
		}),
	)
})

package suite_test

import (
	"net/http"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	rbacv1 "k8s.io/api/rbac/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zone-agent/zone-agent/apis/v1alpha1"
	"github.com/zone-agent/zone-agent/test/harness"
	. "github.com/zone-agent/zone-agent/test/objects"
)

func suspend(name, username string) *v1alpha1.User {
	user := User(name)
	user.Spec.Username, user.Spec.Suspended = username, true
	create(user)
	return user
}

func relabel(zone *harness.Zone, region string) {
	GinkgoHelper()
	edit(control, zoneObject(zone), func(z *v1alpha1.Zone) { z.Labels["region"] = region })
}

var _ = Describe("Grants", func() {
	var web string
	BeforeEach(func() { web = workspace() })

	It("binds all five kinds of subject, in every namespace for *", func() {
		create(Team(org, "devs", "ana"), Members(org, "bob"), TenantNamespace(org, "ci"), Grant(org, "all", "edit", "*",
			ToTeam("devs"), v1alpha1.Subject{Kind: v1alpha1.SubjectOrganization}, ToUser("carol"), ToGroup("/acme/oncall"),
			v1alpha1.Subject{Kind: v1alpha1.SubjectServiceAccount, Namespace: "ci", Name: "bot"}))
		for _, namespace := range []string{web, org + "-ci"} {
			for _, user := range []string{"ana", "bob", "carol", "system:serviceaccount:" + org + "-ci:bot"} {
				expectRole(user, namespace, "edit")
			}
			Eventually(role(west, "dave", namespace, "/acme/oncall")).Should(Equal("edit"))
			expectRole("dave", namespace, "")
		}
	})

	It("takes away exactly one team's access when a user leaves it, and all of it when they are suspended", func() {
		devs, everywhere := Team(org, "devs", "ana@example.com", "bob"), ToTeam("readers")
		everywhere.Organization = v1alpha1.NamespaceName(org)
		create(devs, Team(org, "readers", "ana@example.com"), Grant(org, "devs", "edit", "web", ToTeam("devs")), Grant(org, "readers", "view", "web", ToTeam("readers")))
		expectRole("ana@example.com", web, "edit")
		setMembers(devs, "bob")
		expectRole("ana@example.com", web, "view")

		create(ClusterGrant(org, "view", everywhere), Grant(org, "direct", "admin", "web", ToUser("ana@example.com")))
		expectRole("ana@example.com", "kube-system", "view")
		user := suspend("ana", "ana@example.com")
		setMembers(devs, "bob", "ana@example.com")
		settle()
		expectRole("ana@example.com", web, "")
		expectRole("bob", web, "edit")
		remove(user)
		expectRole("ana@example.com", web, "admin")
	})

	It("keeps access that a second grant also gives", func() {
		first := Grant(org, "first", "edit", "web", ToUser("ana"))
		create(first, Grant(org, "second", "edit", "web", ToUser("ana")))
		settle()
		remove(first)
		Eventually(now(control, first)).Should(BeNil())
		Consistently(role(west, "ana", web)).Should(Equal("edit"))
	})

	It("touches only the bindings that name a team when it is edited", func() {
		devs := Team(org, "devs", "ana", "bob")
		create(devs, Team(org, "ops", "ana"), Grant(org, "both", "edit", "web", ToTeam("devs"), ToTeam("ops")), Grant(org, "other", "view", "web", ToUser("ana")))
		settle()
		plain, openShift := countWrites(west), countWrites(east)
		setMembers(devs, "bob")
		settle()
		Expect(plain()).To(ConsistOf(HaveField("Name", "zone-agent:grant:both:edit:"+org+"+devs")))
		Expect(openShift()).To(ConsistOf(HaveField("Name", org+"+devs")))
	})

	It("lowers a role, the old one first, also when the agent is killed between the two writes", func() {
		grant := Grant(org, "ana", "admin", "web", ToUser("ana"))
		create(grant)
		settle()
		for _, zone := range []*harness.Zone{east, west} {
			zone.Agent.Tap.Forget()
			zone.Agent.Tap.Inject(failing(http.StatusInternalServerError, "rolebindings", "create"))
		}
		edit(control, grant, func(g *v1alpha1.AccessGrant) { g.Spec.Role = "view" })
		for _, zone := range []*harness.Zone{east, west} {
			tried(zone.Agent.Tap, "create", "rolebindings")
			zone.Agent.Kill()
			expectRole("ana", web, "", zone)
		}
		heal()
		Expect(clusters.StartAll(ctx)).To(Succeed())
		expectRole("ana", web, "view")
	})

	It("ends a grant on time with the link cut and the agent restarted", func() {
		grant, clusterWide := Grant(org, "oncall", "edit", "web", ToUser("ana")), ClusterGrant(org, "view", ToUser("bob"))
		create(grant, clusterWide)
		settle()
		end := At(time.Now().Add(8 * time.Second))
		edit(control, grant, func(g *v1alpha1.AccessGrant) { g.Spec.ExpiresAt = end })
		edit(control, clusterWide, func(g *v1alpha1.ClusterAccessGrant) { g.Spec.ExpiresAt = end })
		settle()
		for _, zone := range []*harness.Zone{east, west} {
			zone.Link.Set(harness.Cut)
			restart(zone.Agent)
		}
		Eventually(role(west, "ana", web)).Should(BeEmpty())
		Expect(time.Now()).To(BeTemporally(">=", end.Time.Time))
		expectRole("ana", web, "")
		expectRole("bob", web, "")
		Eventually(metric(west.Agent, "control_link_up")).Should(BeZero())
		heal()
		Eventually(entry(west, grant)).Should(HaveField("State", v1alpha1.StateExpired))
		Eventually(finalizers(grant)).Should(BeEmpty())
	})

	It("is not held up by a missing namespace or team, and heals when they appear", func() {
		grant := Grant(org, "both", "edit", "web", ToUser("ana"), ToUser("bob"), ToTeam("later"))
		grant.Spec.Namespaces = append(grant.Spec.Namespaces, "later")
		create(grant)
		expectRole("ana", web, "edit")
		Eventually(entry(west, grant)).Should(answer(v1alpha1.StateBlocked, `TenantNamespace "later" in "`+org+`" does not exist`))
		edit(control, grant, func(g *v1alpha1.AccessGrant) { g.Spec.Subjects = g.Spec.Subjects[1:] })
		expectRole("ana", web, "")
		create(TenantNamespace(org, "later"), Team(org, "later", "carol"))
		expectRole("carol", org+"-later", "edit")
		Eventually(entry(west, grant)).Should(HaveField("State", v1alpha1.StateReady))
	})

	It("moves with a Zone's labels", func() {
		grant := Grant(org, "eu", "edit", "web", ToUser("ana"))
		grant.Spec.ZoneSelector = Labelled("region", "eu")
		create(grant)
		expectRole("ana", web, "edit", east)
		DeferCleanup(relabel, east, "eu")
		DeferCleanup(relabel, west, "us")
		relabel(east, "us")
		relabel(west, "eu")
		expectRole("ana", web, "", east)
		expectRole("ana", web, "edit", west, north)
		Eventually(func() []v1alpha1.ZoneEntry { return read(control, grant).Entries() }).Should(ConsistOf(HaveField("Name", "north"), HaveField("Name", "west")))
		Expect(finalizers(grant)()).NotTo(ContainElement(finalizerOf(east)))

		edit(control, grant, func(g *v1alpha1.AccessGrant) { g.Spec.ZoneSelector = Only("nowhere") })
		Eventually(func() []v1alpha1.ZoneEntry { return read(control, grant).Entries() }).Should(BeEmpty())
	})

	It("leaves the last word to the zone: roles, their duration, prefixes and labels", func() {
		configure(west, `{roles: [view], grantableClusterRoles: [{name: admin, maxDuration: 2h}], userPrefix: "oidc:", groupPrefix: "idp:", namespaceLabels: {example.com/Tier: Gold}}`)
		editors, root := Grant(org, "edit", "edit", "web", ToUser("eve")), ClusterGrant(org+"-root", "cluster-admin", ToUser("eve"))
		endless, long, short := ClusterGrant(org+"-endless", "admin", ToUser("eve")), ClusterGrant(org+"-long", "admin", ToUser("eve")), ClusterGrant(org, "admin", ToUser("olga"))
		long.Spec.ExpiresAt, short.Spec.ExpiresAt = At(time.Now().Add(3*time.Hour)), At(time.Now().Add(time.Hour))
		create(editors, root, endless, long, short, TenantNamespace(org, "new"), Grant(org, "view", "view", "web", ToUser("ana"), ToGroup("devs")))
		settle()
		Expect(entry(west, editors)()).To(answer(v1alpha1.StateDenied, "not among this zone's roles [view]"))
		Expect(entry(east, root)()).To(answer(v1alpha1.StateDenied, "grantableClusterRoles [view]"))
		Expect(entry(west, endless)()).To(answer(v1alpha1.StateDenied, "at most 2h"))
		Expect(entry(west, long)()).To(answer(v1alpha1.StateDenied, "at most 2h"))
		expectRole("oidc:olga", "kube-system", "admin", west)
		expectRole("oidc:ana", web, "view", west)
		expectRole("oidc:eve", web, "", west)
		expectRole("ana", web, "", west)
		Expect(role(west, "bob", web, "idp:devs")()).To(Equal("view"))
		Expect(read(west, Namespace(org+"-new")).Labels).To(HaveKeyWithValue("example.com/Tier", "Gold"))
		suspend("ana", "")
		expectRole("oidc:ana", web, "", west)
	})

	It("takes a team of 5,000, and reports one that is too large for a binding without holding up its revocation", func() {
		team, grant := Team(org, "all", numbered("user", 5000)...), Grant(org, "all", "view", "web", ToTeam("all"))
		create(team, grant)
		expectRole("user4999", web, "view")

		// Each subject takes more room in a binding than a member in a Team.
		setMembers(team, append(numbered(strings.Repeat("x", 44), 19999), "user0001")...)
		expectRole("user4999", web, "", west)
		Eventually(entry(west, grant)).Should(answer(v1alpha1.StateBlocked, "large"))
		expectRole("user0001", web, "view", west)
		remove(team)
		Eventually(now(control, team)).Should(BeNil())
		var left rbacv1.RoleBindingList
		Expect(west.List(ctx, &left, client.InNamespace(web))).To(Succeed())
		Expect(left.Items).To(BeEmpty())
	})
})

var _ = Describe("The orphan hold", func() {
	var teams []client.Object
	var kept *v1alpha1.Team
	BeforeEach(func() {
		teams, kept = nil, Team(org, "kept", "ana", "bob")
		for _, name := range numbered("t", 12) {
			teams = append(teams, Team(org, name, "ana", "carol"))
		}
		create(append(teams, kept)...)
		settle()
		east.Agent.Kill()
		force(teams...)
		restart(east.Agent)
		Eventually(metric(east.Agent, "held_orphans")).Should(BeEquivalentTo(12))
		DeferCleanup(func() { Expect(east.CLI("prune", "--confirm")).To(exit(0)) })
	})

	It("lets edits, suspension and deletions through, and confirms none of them", func() {
		setMembers(kept, "bob")
		Eventually(membersOf(east, org+"+kept")).Should(Equal([]string{"bob"}))
		Eventually(zoneCondition(east, v1alpha1.ConditionReady)).Should(HaveField("Reason", "Holding"))
		Expect(clusters.CLI("wait", "team/kept", "-n", org, "--timeout=0")).To(oneLine("east (Holding)"))
		Expect(clusters.CLI("access")).To(And(exit(1), stderr("east: holding")))
		suspend("carol", "")
		Eventually(membersOf(east, org+"+t0003")).Should(Equal([]string{"ana"}))
		remove(kept)
		Eventually(now(control, kept)).Should(BeNil())
		Expect(east.CLI("diff")).To(stdout("the orphan hold keeps the access of 12 missing sources"))
	})

	It("lasts, also through a restart, until all are back", func() {
		for _, team := range teams[1:] {
			create(Team(org, team.GetName(), "ana"))
		}
		Eventually(metric(east.Agent, "held_orphans")).Should(BeEquivalentTo(1))
		restart(east.Agent)
		Eventually(metric(east.Agent, "held_orphans")).Should(BeEquivalentTo(1))
		Consistently(membersOf(east, org+"+t0000"), 2*time.Second).Should(HaveLen(2))
		create(Team(org, "t0000", "ana"))
		Eventually(metric(east.Agent, "orphan_hold")).Should(BeZero())
	})
})

var _ = Describe("A binding that may not be written any more", func() {
	It("is deleted when someone in it is revoked", func() {
		web, grant := workspace(), Grant(org, "g", "edit", "web", ToUser("ana"), ToUser("bob"))
		create(grant)
		expectRole("ana", web, "edit", west)
		By("taking the right to bind the role from an agent that still has it in its config")
		Expect(west.Configure("{roles: [view]}")).To(Succeed())
		DeferCleanup(func() error { return west.Configure("{}") })
		bind := action{Verb: "bind", Group: "rbac.authorization.k8s.io", Resource: "clusterroles", Name: "edit"}
		Eventually(can(west, "system:serviceaccount:zone-agent:zone-agent", bind)).Should(BeFalse())
		edit(control, grant, func(g *v1alpha1.AccessGrant) { g.Spec.Subjects = g.Spec.Subjects[1:] })
		expectRole("ana", web, "", west)
	})
})

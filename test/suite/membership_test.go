package suite_test

import (
	"encoding/base64"
	"fmt"
	"net/http"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zone-agent/zone-agent/apis/v1alpha1"
	"github.com/zone-agent/zone-agent/test/harness"
	. "github.com/zone-agent/zone-agent/test/objects"
)

func membersOf(zone *harness.Zone, name string) func() []string {
	return func() []string {
		if found := read(zone, group(name)); found != nil {
			return append([]string{}, found.Users...)
		}
		return nil
	}
}

func numbered(prefix string, count int) []string {
	names := make([]string, count)
	for i := range names {
		names[i] = fmt.Sprintf("%s%04d", prefix, i)
	}
	return names
}

var _ = Describe("Membership", func() {
	It("sorts the members, and lets none that is duplicate, empty or unusable block the rest", func() {
		encoded := "b64:" + base64.StdEncoding.EncodeToString([]byte("system:admin"))
		team := Team(org, "devs", "zoe", "", "ana", "a/b", "50%", "~", "..", "a:b", "zoe", "system:admin", encoded, "Ünï \x1b[31m\n")
		create(team, Team(org, "empty"))
		Eventually(membersOf(east, org+"+devs")).Should(Equal([]string{"ana", "zoe", "Ünï \x1b[31m\n"}))
		Eventually(membersOf(east, org+"+empty")).Should(Equal([]string{}))
		Eventually(events(team)).Should(ContainElement(ContainSubstring(`Warning Skipped: zone east: skipped user ""`)))
		Expect(logOf(east.Agent)()).NotTo(ContainSubstring("\x1b"))

		setMembers(team, "zoe", "c/d")
		Eventually(membersOf(east, org+"+devs")).Should(Equal([]string{"zoe"}))
	})

	It("counts only the OrganizationMembers named members", func() {
		other := Members(org, "eve")
		other.Name = "others"
		create(other, Members(org, "ana"))
		Eventually(events(other)).Should(ContainElement(ContainSubstring(`only the OrganizationMembers named "members" counts`)))
		Eventually(membersOf(east, org)).Should(Equal([]string{"ana"}))
	})

	It("neither makes nor adopts a reserved Group, and binds nobody to it", func() {
		org = organizationNamed("dedicated-admins")
		reserved := group(org, "root")
		reserved.Annotations = map[string]string{v1alpha1.AdoptAnnotation: org}
		plant(east, reserved)
		members, namespace := Members(org, "eve"), workspace()
		create(members, Grant(org, "all", "view", "web", v1alpha1.Subject{Kind: v1alpha1.SubjectOrganization}))
		settle()
		Expect(events(members)()).To(ContainElement(ContainSubstring("is reserved")))
		Expect(membersOf(east, org)()).To(Equal([]string{"root"}))
		Expect(membersOf(north, org)()).To(BeNil())
		Expect(role(east, "root", namespace)()).To(BeEmpty())
	})

	It("blocks a new organization that would inherit a ClusterRoleBinding", func() {
		inherited := plant(east, clusterBinding(org, "cluster-admin", "Group", org))
		members := Members(org, "eve")
		create(members)
		Eventually(events(members)).Should(ContainElement(ContainSubstring("already gives rights to a group")))
		Expect(role(east, "eve", "kube-system")()).To(BeEmpty())
		Expect(east.Delete(ctx, inherited)).To(Succeed())
		Eventually(membersOf(east, org)).Should(Equal([]string{"eve"}))
	})

	It("does not take an outage of the Group API for its absence", func() {
		team, namespace := Team(org, "devs", "ana"), workspace()
		direct := Grant(org, "direct", "edit", "web", ToUser("bob"))
		create(team, Grant(org, "devs", "edit", "web", ToTeam("devs")), direct)
		settle()
		east.GroupAPI.Set(harness.Cut)
		writes := countWrites(east)
		restart(east.Agent)
		Eventually(zoneCondition(east, v1alpha1.ZoneSynced)).Should(HaveField("Message", ContainSubstring("Group.user.openshift.io")))
		Consistently(writes).Should(BeEmpty())

		remove(team, direct)
		Eventually(now(control, direct)).Should(BeNil())
		Eventually(finalizers(team)).Should(ConsistOf(finalizerOf(east)))
		Consistently(finalizers(team)).Should(ConsistOf(finalizerOf(east)))
		east.GroupAPI.Set(harness.Up)
		Eventually(now(control, team)).Should(BeNil())
		expectRole("ana", namespace, "")
	})

	It("lets three zones race on the same objects, without a conflict or a lost finalizer", func() {
		workspace()
		for _, zone := range zones {
			zone.Agent.Kill()
		}
		var sources []client.Object
		for _, name := range numbered("t", 25) {
			sources = append(sources, Team(org, name, "ana"), Grant(org, name, "view", "web", ToTeam(name)), ResourceRequest(org, name, name))
		}
		create(sources...)
		Expect(clusters.StartAll(ctx)).To(Succeed())
		settle()
		for _, source := range sources {
			Expect(finalizers(source)()).To(ConsistOf(finalizerOf(east), finalizerOf(north), finalizerOf(west)))
			if placed, ok := read(control, source).(v1alpha1.Placed); ok {
				Expect(placed.Entries()).To(HaveExactElements(HaveField("State", v1alpha1.StateReady), HaveField("State", v1alpha1.StateReady), HaveField("State", v1alpha1.StateReady)))
			}
		}
		for _, zone := range zones {
			Eventually(metric(zone.Agent, "writes_total", `cluster="control"`, `kind="Team"`)).Should(BeEquivalentTo(25))
		}
		remove(sources...)
		for _, source := range sources {
			Eventually(now(control, source)).Should(BeNil())
		}
		expectRole("ana", org+"-web", "")
	})

	It("removes a member although the zone refuses the one who is added in the same edit", func() {
		team := Team(org, "devs", "ana", "bob")
		create(team)
		settle()
		refused := false
		east.Agent.Tap.Inject(func(c harness.Call) int {
			// The first update has both changes, the second only the removal, and every later one the addition.
			if c.Verb == "update" && c.Resource == "groups" {
				if refused = !refused; refused || len(read(east, group(org+"+devs")).Users) == 1 {
					return http.StatusForbidden
				}
			}
			return harness.Pass
		})
		setMembers(team, "bob", "eve")
		Eventually(membersOf(east, org+"+devs")).Should(Equal([]string{"bob"}))
		Eventually(events(team)).Should(ContainElement(ContainSubstring("cannot update Group")))
	})

	It("keeps the finalizer for a Group whose create had no answer", func() {
		east.Agent.Tap.Inject(failing(harness.LoseAnswer, "groups", "create"))
		team := Team(org, "devs", "ana")
		create(team)
		Eventually(membersOf(east, org+"+devs")).ShouldNot(BeNil())
		remove(team)
		Eventually(now(control, team)).Should(BeNil())
		Expect(membersOf(east, org+"+devs")()).To(BeNil())
	})
})

var _ = Describe("APPUiO's membership API", func() {
	manifest := func(kind, name, spec string) string {
		return file(fmt.Sprintf("{apiVersion: appuio.io/v1, kind: %s, metadata: {namespace: %s, name: %s}, spec: %s}", kind, org, name, spec))
	}
	resolve := func(object, status string) {
		GinkgoHelper()
		Expect(control.Kubectl("patch", object, "-n", org, "--subresource=status", "--type=merge", "-p", `{"status":`+status+`}`)).To(exit(0))
	}
	const team = "teams.appuio.io/devs"

	It("takes a zone over from APPUiO's agent without a moment's lost access, follows the status and loses no field", func() {
		east.Agent.Kill()
		Expect(control.Kubectl("create", "-f", manifest("Team", "devs", "{displayName: Kept, userRefs: [{name: unresolved}]}"),
			"-f", manifest("OrganizationMembers", "members", "{}"))).To(exit(0))
		resolve(team, `{"groupRef":{"id":"kept"},"resolvedUserRefs":[{"name":"ana"},{"name":"bob"}]}`)
		resolve("organizationmembers.appuio.io/members", `{"resolvedUserRefs":[{"name":"olga"}]}`)
		Expect(control.Kubectl("patch", team, "-n", org, "--type=merge", "-p", `{"metadata":{"finalizers":["agent.appuio.io/group-zone-east"]}}`)).To(exit(0))
		inherited := plant(east, group(org+"+devs", "ana", "bob"))

		Expect(east.CLI("adopt", "--membership-api=appuio.io", "--confirm")).To(And(exit(0), stdout("hands Group/"+org+"+devs over to "+org)))
		configure(east, "{membershipAPI: appuio.io}")
		Eventually(membersOf(east, org)).Should(Equal([]string{"olga"}))
		Eventually(now(east, inherited)).Should(HaveField("ObjectMeta.Annotations", HaveKey(v1alpha1.SourceAnnotation)))
		Expect(read(east, inherited)).To(And(HaveField("UID", inherited.UID), HaveField("Users", inherited.Users)))
		Expect(accessLog(east)()).NotTo(ContainElement(HaveField("Msg", "access lost")))

		resolve(team, `{"resolvedUserRefs":[{"name":"bob"}]}`)
		Eventually(membersOf(east, org+"+devs")).Should(Equal([]string{"bob"}))
		Expect(control.Kubectl("get", team, "organizationmembers.appuio.io/members", "-n", org, "-o", "jsonpath={range .items[*]}{.spec.displayName} {.status.groupRef.id} {.metadata.finalizers};{end}").Stdout).
			To(Equal(`Kept kept ["agent.appuio.io/group-zone-east"];  ["agent.appuio.io/group-zone-east"];`))
		Expect(control.Kubectl("delete", team, "-n", org, "--timeout=1m")).To(exit(0))
		Expect(membersOf(east, org+"+devs")()).To(BeNil())
	})
})

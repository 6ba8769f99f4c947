package suite_test

import (
	"net/http"
	"sync/atomic"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/zone-agent/zone-agent/apis/v1alpha1"
	"github.com/zone-agent/zone-agent/test/harness"
	. "github.com/zone-agent/zone-agent/test/objects"
)

func progress(request v1alpha1.Request) func() *v1alpha1.RequestStatus {
	return func() *v1alpha1.RequestStatus { return read(control, request).Progress() }
}

func phase(phase v1alpha1.Phase, words string) OmegaMatcher {
	return And(HaveField("Phase", phase), HaveField("Message", ContainSubstring(words)))
}

func operate(what v1alpha1.Action, user string, role v1alpha1.OperationRole) *v1alpha1.OperationRequest {
	request := Operation(org, what, user, "web", role)
	create(request)
	return request
}

func complete(requests ...v1alpha1.Request) {
	GinkgoHelper()
	for _, request := range requests {
		Eventually(progress(request)).WithPolling(10*time.Millisecond).Should(HaveField("Phase", v1alpha1.PhaseCompleted), func() string {
			return progress(request)().Message
		})
	}
}

// nextSecond waits until a request made now is later than all before it, and has most of its second ahead.
func nextSecond() { time.Sleep(time.Until(time.Now().Truncate(time.Second).Add(time.Second))) }

func owner() string {
	return read(control, TenantNamespace(org, "web")).Annotations[v1alpha1.OwnerAnnotation]
}

// hasNow checks, without waiting, the role that every zone gives.
func hasNow(user, namespace, expected string) {
	GinkgoHelper()
	for _, zone := range zones {
		Expect(role(zone, user, namespace)()).To(Equal(expected), zone.Name)
	}
}

var _ = Describe("An OperationRequest", func() {
	var web string
	BeforeEach(func() {
		web = workspace()
		ana := User("ana")
		ana.Spec.Username = "ana@example.com"
		create(ana)
	})

	It("ends with exactly the named role in every zone before it completes, and keeps the owner annotation", func() {
		first := operate(v1alpha1.ActionGrant, "ana", v1alpha1.RoleOwner)
		complete(first)
		hasNow("ana@example.com", web, "admin")
		Expect(owner()).To(Equal("ana"))
		Eventually(events(first)).Should(ContainElements(HavePrefix("Normal Started"), HavePrefix("Normal Confirmed")))

		complete(operate(v1alpha1.ActionGrant, "ana", v1alpha1.RoleDeveloper))
		hasNow("ana@example.com", web, "view")
		Expect(owner()).To(BeEmpty())
		complete(operate(v1alpha1.ActionUpdate, "ana", v1alpha1.RoleOwner))
		remove(User("ana"))
		complete(operate(v1alpha1.ActionDeprive, "ana", ""))
		hasNow("ana@example.com", web, "")
		Expect(owner()).To(BeEmpty())
	})

	It("revokes at once where it can, names the zone that it waits for, and holds up no later request", func() {
		complete(operate(v1alpha1.ActionGrant, "ana", v1alpha1.RoleOwner))
		north.Agent.Kill()
		deprive := operate(v1alpha1.ActionDeprive, "ana", "")
		expectRole("ana@example.com", web, "", east, west)
		waits := And(phase(v1alpha1.PhaseProcessing, "north"), HaveField("WaitingFor", []string{"north"}))
		Eventually(progress(deprive)).Should(waits)
		Consistently(progress(deprive)).Should(waits)

		nextSecond()
		later := operate(v1alpha1.ActionGrant, "ana", v1alpha1.RoleDeveloper)
		expectRole("ana@example.com", web, "view", east, west)
		restart(clusters.Controller)
		restart(north.Agent)
		complete(deprive, later)
		hasNow("ana@example.com", web, "view")
		Expect(progress(deprive)().Reason).To(Equal("Superseded"))
	})

	It("ends deprived after a Grant and a Deprive within one second, in either order", func() {
		for _, order := range [][]v1alpha1.Action{{v1alpha1.ActionGrant, v1alpha1.ActionDeprive}, {v1alpha1.ActionDeprive, v1alpha1.ActionGrant}} {
			var a, b *v1alpha1.OperationRequest
			Eventually(func() bool {
				nextSecond()
				a, b = operate(order[0], "ana", v1alpha1.RoleOwner), operate(order[1], "ana", v1alpha1.RoleOwner)
				return a.CreationTimestamp.Equal(&b.CreationTimestamp)
			}).Should(BeTrue())
			complete(a, b)
			hasNow("ana@example.com", web, "")
			Expect(owner()).To(BeEmpty())
		}
	})

	It("never lets a request that could not start undo a later one", func() {
		early := operate(v1alpha1.ActionGrant, "bob", v1alpha1.RoleOwner)
		Eventually(progress(early)).Should(phase(v1alpha1.PhasePending, `User "bob" does not exist`))
		deprive := operate(v1alpha1.ActionDeprive, "bob", "")
		complete(deprive)
		remove(deprive)
		create(User("bob"))
		Expect(progress(early)()).To(phase(v1alpha1.PhaseFailed, "changed nothing"))
		Consistently(role(west, "bob", web)).Should(BeEmpty())
	})

	It("outlives its deletion, and reaches a zone that comes later", func() {
		edit(control, Tenant(org), func(t *v1alpha1.Tenant) { t.Spec.ZoneSelector = Labelled("region", "eu") })
		settle()
		west.Agent.Kill()
		request := operate(v1alpha1.ActionGrant, "ana", v1alpha1.RoleManager)
		complete(request)
		remove(request)
		DeferCleanup(relabel, west, "us")
		relabel(west, "eu")
		restart(west.Agent)
		expectRole("ana@example.com", web, "edit")
	})

	It("says which team still gives a deprived user access", func() {
		create(Team(org, "devs", "ana@example.com"), Grant(org, "devs", "view", "*", ToTeam("devs")))
		complete(operate(v1alpha1.ActionGrant, "ana", v1alpha1.RoleOwner))
		deprive := operate(v1alpha1.ActionDeprive, "ana", "")
		Eventually(progress(deprive)).Should(phase(v1alpha1.PhaseCompleted, "still has access by AccessGrant/"+org+"/devs through Team/"+org+"/devs"))
	})

	It("does not call a user deprived while a zone still has them in a team that they have left, or in an unmanaged binding", func() {
		team := Team(org, "devs", "ana@example.com")
		create(team, Grant(org, "devs", "view", "*", ToTeam("devs")))
		settle()
		west.Agent.Kill()
		setMembers(team)
		settle(east, north)
		deprive := operate(v1alpha1.ActionDeprive, "ana", "")
		Eventually(progress(deprive)).Should(HaveField("WaitingFor", []string{"west"}))
		restart(west.Agent)
		complete(deprive)
		hasNow("ana@example.com", org+"-web", "")

		plant(west, binding(org+"-web", "by-hand", "view", "User", "ana@example.com"))
		Eventually(entry(west, TenantNamespace(org, "web"))).Should(HaveField("Message", ContainSubstring("by-hand")))
		settle()
		Eventually(progress(operate(v1alpha1.ActionDeprive, "ana", ""))).Should(phase(v1alpha1.PhaseCompleted, "unmanaged RoleBinding/"+org+"-web/by-hand in west"))
	})

	It("fails when it cannot start in time, is collected after its retention, and is not polled meanwhile", func() {
		restart(clusters.Controller, "--operation-expiry=2s", "--request-retention=5s")
		request := operate(v1alpha1.ActionGrant, "bob", v1alpha1.RoleOwner)
		Eventually(progress(request)).Should(phase(v1alpha1.PhaseFailed, `changed nothing: User "bob" does not exist`))
		Eventually(events(request)).Should(ContainElement(HavePrefix("Warning Expired")))
		clusters.Controller.Tap.Forget()
		Eventually(now(control, request)).Should(BeNil())
		lists := 0
		for _, call := range clusters.Controller.Tap.Calls() {
			if call.Resource == "operationrequests" && call.Verb == "list" {
				lists++
			}
		}
		Expect(lists).To(BeNumerically("<=", 4))
		create(User("bob"))
		complete(operate(v1alpha1.ActionGrant, "bob", v1alpha1.RoleDeveloper))
		hasNow("bob", web, "view")
	})
})

var _ = Describe("A DeleteRequest", func() {
	// leaver makes a user who is in everything, and has the namespace ORG-web for a workspace.
	leaver := func(label, value string) *v1alpha1.DeleteRequest {
		user := User(org)
		user.Labels = map[string]string{label: value}
		user.Spec.Workspace = &v1alpha1.Workspace{Namespace: v1alpha1.NamespaceName(org), Name: "web"}
		workspace(ToUser(org), ToUser("olga"))
		create(user, TenantNamespace(org, "shared"), Team(org, "devs", "bob", org, org), Members(org, org),
			Grant(org, "devs", "edit", "*", ToTeam("devs"), ToGroup(org), ToUser(org)), ClusterGrant(org, "view", ToUser(org)))
		complete(operate(v1alpha1.ActionGrant, org, v1alpha1.RoleOwner))
		settle()
		return &v1alpha1.DeleteRequest{ObjectMeta: Meta("", org), Spec: v1alpha1.DeleteRequestSpec{User: v1alpha1.ObjectName(org)}}
	}
	expectGone := func() {
		GinkgoHelper()
		Expect(read(control, User(org))).To(BeNil())
		Expect(read(control, TenantNamespace(org, "web"))).To(BeNil())
		Expect(read(control, Team(org, "devs")).Spec.UserRefs).To(Equal(Refs("bob")))
		Expect(read(control, Members(org)).Spec.UserRefs).To(BeEmpty())
		Expect(read(control, Tenant(org)).Spec.TenantAdmins).To(ConsistOf(ToUser("olga")))
		Expect(read(control, Grant(org, "devs", "", "")).Spec.Subjects).To(ConsistOf(ToTeam("devs"), ToGroup(org)))
		hasNow(org, org+"-shared", "")
		hasNow("bob", org+"-shared", "edit")
		expectRetained(org + "-shared")
		for _, zone := range zones {
			Expect(alive(zone, org+"-web")()).To(BeFalse())
		}
	}

	It("keeps the user suspended until the last zone has confirmed", func() {
		request := leaver(v1alpha1.UserStatusLabel, v1alpha1.UserDeleted)
		north.Agent.Kill()
		create(request)
		Eventually(progress(request)).Should(HaveField("WaitingFor", []string{"north"}))
		Expect(read(control, User(org)).Spec.Suspended).To(BeTrue())
		By("taking the user out again when GitOps has put them back")
		setMembers(Team(org, "devs"), "bob", org)
		restart(north.Agent)
		complete(request)
		expectGone()
		Eventually(events(request)).Should(ContainElements(HavePrefix("Normal Suspended"), HavePrefix("Normal TakenOut"), HavePrefix("Normal WorkspaceDeleted"), HavePrefix("Normal Deleted")))
	})

	It("completes although control is killed after each of its writes", func() {
		request := leaver(v1alpha1.UserStatusLabel, v1alpha1.UserDeleted)
		var written atomic.Bool
		clusters.Controller.Tap.Inject(func(c harness.Call) int {
			switch {
			case !c.Writes() || c.Resource == "leases" || c.Resource == "events" || (c.Subresource == "status" && c.Resource != "deleterequests"):
				return harness.Pass
			case written.Swap(true):
				return http.StatusServiceUnavailable
			}
			return harness.LoseAnswer
		})
		create(request)
		kills := 0
		Eventually(func() v1alpha1.Phase {
			if written.Load() {
				time.Sleep(100 * time.Millisecond) // For the write to pass the tap.
				clusters.Controller.Kill()
				written.Store(false)
				kills++
				Expect(clusters.Controller.Start(ctx)).To(Succeed())
			}
			return progress(request)().Phase
		}, 3*time.Minute).Should(Equal(v1alpha1.PhaseCompleted))
		Expect(kills).To(BeNumerically(">=", 10))
		expectGone()
	})

	It("does not start while control may not see who else has the workspace", func() {
		request := leaver(v1alpha1.UserStatusLabel, v1alpha1.UserDeleted)
		clusters.Controller.Tap.Inject(failing(http.StatusForbidden, "users", "list"))
		create(request)
		Eventually(logOf(clusters.Controller)).Should(ContainSubstring("no permission to list [User]"))
		Expect(read(control, User(org)).Spec.Suspended).To(BeFalse())
		heal()
		complete(request)
	})

	It("takes a workspace that is already gone for success", func() {
		request := leaver(v1alpha1.UserStatusLabel, v1alpha1.UserDeleted)
		remove(TenantNamespace(org, "web"))
		Eventually(now(control, TenantNamespace(org, "web"))).Should(BeNil())
		create(request)
		complete(request)
		Expect(read(control, User(org))).To(BeNil())
	})

	It("touches nothing of a User without the label, or of a workspace with another owner, unless the User is a group", func() {
		request := leaver("team", "web")
		create(User("bob"))
		complete(operate(v1alpha1.ActionGrant, "bob", v1alpha1.RoleOwner))
		again := func(label, value string) {
			remove(request)
			edit(control, User(org), func(u *v1alpha1.User) { u.Labels[label] = value })
			request = &v1alpha1.DeleteRequest{ObjectMeta: Meta("", org), Spec: request.Spec}
			create(request)
		}
		again("team", "web")
		Eventually(progress(request)).Should(phase(v1alpha1.PhaseFailed, "is labelled neither"))
		again(v1alpha1.UserStatusLabel, v1alpha1.UserDeleted)
		Eventually(progress(request)).Should(phase(v1alpha1.PhaseFailed, "also owned by bob"))
		Expect(read(control, User(org))).To(HaveField("Generation", BeEquivalentTo(1)))
		hasNow(org, org+"-web", "admin")

		again(v1alpha1.UserTypeLabel, v1alpha1.UserGroup)
		complete(request)
		expectGone()
	})
})

package suite_test

import (
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/client-go/tools/clientcmd/api"

	"github.com/zone-agent/zone-agent/apis/v1alpha1"
	"github.com/zone-agent/zone-agent/test/harness"
	. "github.com/zone-agent/zone-agent/test/objects"
)

// hang keeps the calls with a verb on a resource waiting, and returns a count of them and the function that lets them go.
func hang(tap *harness.Tap, verb, resource string) (count func() int32, release func()) {
	var hung atomic.Int32
	released, picks := make(chan struct{}), failing(http.StatusTeapot, resource, verb)
	tap.Inject(func(c harness.Call) int {
		if picks(c) != harness.Pass {
			hung.Add(1)
			<-released
		}
		return harness.Pass
	})
	release = sync.OnceFunc(func() { close(released) })
	DeferCleanup(release)
	return hung.Load, release
}

var _ = Describe("A revocation", func() {
	var web string
	var team *v1alpha1.Team
	var grant *v1alpha1.AccessGrant
	BeforeEach(func() {
		web, team, grant = workspace(), Team(org, "devs", "ana", "bob"), Grant(org, "devs", "edit", "*", ToTeam("devs"))
		create(team, grant)
		settle()
	})

	DescribeTable("does not wait for its source's own write", func(hinder func() (func() int32, func())) {
		hung, release := hinder()
		Eventually(hung).Should(BeEquivalentTo(1))
		setMembers(team, "bob")
		expectRole("ana", web, "", west)
		Expect(logOf(west.Agent)()).NotTo(ContainSubstring("cannot apply"), "it waited for the write to time out")
		release()
		settle()
		expectRole("bob", web, "edit")
	},
		Entry("to the control cluster", func() (func() int32, func()) {
			hung, release := hang(west.Upstream, "patch", "accessgrants/status")
			edit(control, grant, func(g *v1alpha1.AccessGrant) { g.Spec.Reason = "another" })
			return hung, release
		}),
		Entry("to the zone", func() (func() int32, func()) {
			hung, release := hang(west.Agent.Tap, "create", "rolebindings")
			create(TenantNamespace(org, "db"))
			return hung, release
		}),
	)

	It("is confirmed while the zones refuse a quota, and one refuses to let a namespace go", func() {
		quota := func(pods string) {
			edit(control, Tenant(org), func(t *v1alpha1.Tenant) {
				t.Spec.NamespaceQuota = map[corev1.ResourceName]v1alpha1.Quantity{"pods": {Quantity: resource.MustParse(pods)}}
			})
		}
		old := TenantNamespace(org, "old")
		create(old)
		quota("1")
		settle()
		west.Agent.Tap.Inject(failing(http.StatusForbidden, "namespaces", "update"))
		remove(old)
		quota("0.5")
		Eventually(entry(west, TenantNamespace(org, "web"))).Should(answer(v1alpha1.StateBlocked, "must be an integer"))
		setMembers(team, "bob")
		Expect(clusters.CLI("wait", "team/devs", "-n", org)).To(exit(0))
		hasNow("ana", web, "")
		Expect(finalizers(old)()).To(ContainElement(finalizerOf(west)))
	})

	It("arrives from a control cluster that is slow to answer any probe", func() {
		west.Upstream.Inject(func(c harness.Call) int {
			if c.Resource == "" {
				time.Sleep(4 * time.Second)
			}
			return harness.Pass
		})
		restart(west.Agent)
		setMembers(team, "bob")
		expectRole("ana", web, "", west)
	})

	It("is not undone by a 404 for the API of Users, where that API is optional", func() {
		Expect(control.Kubectl("create", "-f", file("{apiVersion: appuio.io/v1, kind: Team, metadata: {namespace: "+org+", name: ops}, spec: {userRefs: []}}"))).To(exit(0))
		Expect(control.Kubectl("patch", "teams.appuio.io/ops", "-n", org, "--subresource=status", "--type=merge", "-p",
			`{"status":{"resolvedUserRefs":[{"name":"`+org+`"},{"name":"bob"}]}}`)).To(exit(0))
		user := User(org)
		user.Spec.Suspended = true
		create(user)
		remove(team, grant)
		settle()
		restart(east.Agent, "--membership-api=appuio.io")
		Eventually(membersOf(east, org+"+ops")).Should(Equal([]string{"bob"}))
		DeferCleanup(func() {
			Expect(control.Kubectl("delete", "teams.appuio.io/ops", "-n", org, "--timeout=1m")).To(exit(0))
		})

		east.Upstream.Inject(func(c harness.Call) int {
			if c.Resource == "users" || c.Path == "/apis/zoneagent.dev" {
				return http.StatusNotFound
			}
			return harness.Pass
		})
		east.Upstream.Disconnect()
		Eventually(logOf(east.Agent)).Should(ContainSubstring("does not serve User"))
		Consistently(membersOf(east, org+"+ops"), 3*time.Second).Should(Equal([]string{"bob"}))
		heal()
	})

	It("is not made by hand after a failed read of the Zone", func() {
		tap, err := harness.NewTap(control)
		Expect(err).NotTo(HaveOccurred())
		DeferCleanup(tap.Close)
		tap.Inject(failing(http.StatusInternalServerError, "zones", "get"))
		admin := file(string(kubeconfigFor(tap.Address(), api.AuthInfo{Token: control.Config.BearerToken})))
		Expect(clusters.CLI("prune", "--zone", "east", "--kubeconfig", west.Kubeconfig, "--control-kubeconfig", admin)).To(oneLine("cannot read Zone east"))
	})
})

package suite_test

import (
	"fmt"
	"net/http"
	"os"
	"sync/atomic"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"github.com/zone-agent/zone-agent/apis/v1alpha1"
	"github.com/zone-agent/zone-agent/test/harness"
	. "github.com/zone-agent/zone-agent/test/objects"
)

var credentialSecret = &corev1.Secret{ObjectMeta: Meta(harness.Namespace, "zone-agent-credential")}

// mountCredential puts a kubeconfig in the zone's Secret, and from there in its running pods, until the spec ends.
func mountCredential(zone *harness.Zone, kubeconfig []byte) {
	GinkgoHelper()
	put := func(content []byte) {
		edit(zone, credentialSecret, func(s *corev1.Secret) { s.Data = map[string][]byte{"kubeconfig": content} })
		Expect(zone.Agent.Remount(ctx)).To(Succeed())
	}
	DeferCleanup(put, read(zone, credentialSecret).Data["kubeconfig"])
	put(kubeconfig)
}

func kubeconfigFor(address string, user clientcmdapi.AuthInfo) []byte {
	path := file("")
	Expect(control.WriteKubeconfig(path, address, "", user)).To(Succeed())
	content, err := os.ReadFile(path)
	Expect(err).NotTo(HaveOccurred())
	return content
}

func tokenIn(kubeconfig []byte) string {
	config, err := clientcmd.RESTConfigFromKubeConfig(kubeconfig)
	Expect(err).NotTo(HaveOccurred())
	return config.BearerToken
}

var _ = Describe("The link to the control cluster", func() {
	var team *v1alpha1.Team
	var devs func() []string
	BeforeEach(func() {
		team, devs = Team(org, "devs", "ana", "bob"), membersOf(east, org+"+devs")
		create(team)
		settle()
	})
	revokes := func() {
		GinkgoHelper()
		setMembers(team, "bob")
		Eventually(devs).Should(Equal([]string{"bob"}))
	}

	DescribeTable("keeps the agent up and the access as it is, and is resumed without a restart", func(state harness.LinkState) {
		restart(east.Agent) // An earlier spec's watches of nodes and pods would be counted.
		settle()
		goroutines := func() (float64, error) { return east.Agent.Pod().Metric(ctx, "go_goroutines") }
		before, err := goroutines()
		Expect(err).NotTo(HaveOccurred())
		east.Link.Set(state)
		Eventually(metric(east.Agent, "control_link_up")).Should(BeZero())
		setMembers(team, "bob")
		Eventually(logOf(east.Agent)).Should(ContainSubstring("lost the link"))
		Expect(east.Agent.Pod().Probe(ctx, "/healthz")).To(Succeed())
		Expect(east.Agent.Pod().Probe(ctx, "/readyz")).To(Succeed())
		Expect(devs()).To(HaveLen(2))
		east.Link.Set(harness.Up)
		Eventually(devs).Should(Equal([]string{"bob"}))
		Eventually(metric(east.Agent, "propagation_seconds_count", `kind="Team"`)).Should(BeNumerically(">", 0))
		Eventually(goroutines).Should(BeNumerically("<", before+5), "the old link has left something behind")
	}, Entry("when it is cut", harness.Cut), Entry("when it is black-holed", harness.BlackHole))

	It("need not be up for the agent to start", func() {
		east.Link.Set(harness.Cut)
		restart(east.Agent)
		Eventually(logOf(east.Agent)).Should(ContainSubstring("cannot reach the control cluster"))
		Expect(east.Agent.Pod().Probe(ctx, "/healthz")).To(Succeed())
		Expect(east.Agent.Pod().Probe(ctx, "/readyz")).NotTo(Succeed())
		Expect(devs()).To(HaveLen(2))
		east.Link.Set(harness.Up)
		revokes()
	})

	It("honours Retry-After", func() {
		east.Upstream.Inject(failing(http.StatusTooManyRequests, "teams", "patch"))
		writes := countWrites(east)
		create(Team(org, "new", "ana"))
		Eventually(writes).Should(HaveLen(3))
		Expect(writes()[2].At.Sub(writes()[0].At)).To(BeNumerically(">=", 2*time.Second))
		east.Upstream.Inject(nil)
		Eventually(membersOf(east, org+"+new")).Should(HaveLen(1))
	})

	It("is kept while a busy server answers other requests, but no probe in time", func() {
		var probes atomic.Int32
		east.Upstream.Inject(func(c harness.Call) int {
			if c.Resource == "" {
				probes.Add(1)
				time.Sleep(4 * time.Second)
			}
			return harness.Pass
		})
		for i := 0; probes.Load() < 3; i++ {
			create(Team(org, fmt.Sprint("new", i), "ana"))
			Eventually(membersOf(east, fmt.Sprint(org, "+new", i))).Should(HaveLen(1))
			time.Sleep(200 * time.Millisecond)
		}
		Expect(logOf(east.Agent)()).NotTo(ContainSubstring("lost the link"))
	})

	It("keeps a working credential when its replacement is malformed, refused or too weak", func() {
		create(&corev1.ServiceAccount{ObjectMeta: Meta(org, "weak")})
		weak, err := control.Token(ctx, org, "weak")
		Expect(err).NotTo(HaveOccurred())
		for _, broken := range []struct {
			kubeconfig []byte
			cause      string
		}{
			{[]byte("{not yaml"), "yaml"},
			{kubeconfigFor(east.Link.Address, clientcmdapi.AuthInfo{Token: "wrong"}), "Unauthorized"},
			{kubeconfigFor(east.Link.Address, clientcmdapi.AuthInfo{Token: weak}), "no permission to read"},
		} {
			mountCredential(east, broken.kubeconfig)
			Eventually(logOf(east.Agent)).Should(MatchRegexp("keeping the previous one.*" + broken.cause))
		}
		revokes()
	})

	DescribeTable("moves to another kind of credential without a restart", func(user func() clientcmdapi.AuthInfo) {
		// A tap cannot pass a client certificate on.
		mountCredential(east, kubeconfigFor(control.Address, user()))
		Eventually(logOf(east.Agent)).Should(MatchRegexp("connected to the control cluster.*" + control.Address))
		east.Link.Set(harness.Cut)
		revokes()
		create(Team(org, "new", "ana"))
		Eventually(membersOf(east, org+"+new")).Should(HaveLen(1))
		DeferCleanup(east.Agent.Kill)
	}, Entry("a certificate", func() clientcmdapi.AuthInfo {
		user, err := harness.Certify("zoneagent:zone:east")
		Expect(err).NotTo(HaveOccurred())
		return user
	}), Entry("an exec plugin", func() clientcmdapi.AuthInfo {
		const version = "client.authentication.k8s.io/v1"
		output := file(fmt.Sprintf(`{"apiVersion":%q,"kind":"ExecCredential","status":{"token":%q}}`, version, tokenIn(read(east, credentialSecret).Data["kubeconfig"])))
		return clientcmdapi.AuthInfo{Exec: &clientcmdapi.ExecConfig{APIVersion: version, Command: "cat", Args: []string{output}, InteractiveMode: clientcmdapi.NeverExecInteractiveMode}}
	}))

	It("renews its token, stores it in its Secret through an upgrade, and starts from it", func() {
		Expect(east.Join("--token-life=10m")).To(Succeed())
		DeferCleanup(func() {
			east.Agent.Kill()
			Expect(east.Join()).To(Succeed())
		})
		restart(east.Agent)
		expiry := metric(east.Agent, "credential_expiry_timestamp_seconds")
		Eventually(expiry).Should(BeNumerically("~", time.Now().Add(10*time.Minute).Unix(), 60))
		first, _ := expiry()
		Eventually(now(east, credentialSecret)).Should(HaveField("Data", HaveKey("kubeconfig.renewed")))
		Expect(east.Configure("{}")).To(Succeed())
		Expect(read(east, credentialSecret).Data).To(HaveKey("kubeconfig.renewed"))

		east.Upstream.Inject(failing(http.StatusForbidden, "serviceaccounts/token", "create"))
		restart(east.Agent)
		Eventually(expiry).Should(BeNumerically(">", first))
		revokes()
	})

	DescribeTable("fails over to a warm standby with no duplicate or lost change", func(end func(*harness.Pod)) {
		leader := east.Agent.Pod()
		Expect(east.Agent.Start(ctx)).To(Succeed())
		standby := east.Agent.Pod()
		Eventually(standby.Probe).WithArguments(ctx, "/readyz").Should(Succeed())
		Eventually(metric(east.Agent, "leader")).Should(BeZero())

		writes := countWrites(east)
		create(Team(org, "before", "ana"))
		Eventually(membersOf(east, org+"+before")).Should(HaveLen(1))
		end(leader)
		revokes()
		Eventually(metric(east.Agent, "leader")).Should(BeEquivalentTo(1))
		settle()
		Expect(writes()).To(HaveLen(3), "a finalizer, a create and an update")
		Expect(east.Upstream.Calls()).NotTo(ContainElement(HaveField("Verb", BeElementOf("list", "watch"))))
	}, Entry("after SIGTERM, which releases the Lease", func(leader *harness.Pod) {
		lease := &coordinationv1.Lease{ObjectMeta: Meta(harness.Namespace, "zone-agent")}
		holder := *read(east, lease).Spec.HolderIdentity
		Expect(leader.Stop()).To(BeZero())
		Expect(read(east, lease).Spec.HolderIdentity).NotTo(HaveValue(Equal(holder)))
	}), Entry("after kill -9", (*harness.Pod).Kill))
})

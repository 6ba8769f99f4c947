package suite_test

import (
	"os"
	"regexp"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zone-agent/zone-agent/test/harness"
	. "github.com/zone-agent/zone-agent/test/objects"
)

func contentOf(path ...string) string {
	GinkgoHelper()
	content, err := os.ReadFile(harness.Path(path...))
	Expect(err).NotTo(HaveOccurred())
	return string(content)
}

func captures(pattern, text string) (found []string) {
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
		found = append(found, match[1])
	}
	return found
}

var _ = Describe("The charts", func() {
	render := func(args ...string) harness.Result {
		return west.Helm(append([]string{"template", harness.Path("config", "charts", "zone-agent"), "--namespace", harness.Namespace}, args...)...)
	}

	It("run two replicas that restricted Pod Security admits, with any UID", func() {
		edit(control, Namespace(org), func(n *corev1.Namespace) { n.Labels["pod-security.kubernetes.io/enforce"] = "restricted" })
		for name, cluster := range map[string]*harness.Plane{"zone-agent": west.Plane, "zone-agent-control": control} {
			deployment := read(cluster, &appsv1.Deployment{ObjectMeta: Meta(harness.Namespace, name)})
			Expect(deployment.Spec.Replicas).To(HaveValue(BeEquivalentTo(2)))
			Expect(cluster.Kubectl("get", "poddisruptionbudget", name, "-n", harness.Namespace)).To(exit(0))
			create(&corev1.ServiceAccount{ObjectMeta: Meta(org, name)})
			pod := &corev1.Pod{ObjectMeta: Meta(org, name), Spec: deployment.Spec.Template.Spec}
			Expect(pod.Spec.SecurityContext.RunAsUser).To(BeNil())
			lax := pod.DeepCopy()
			lax.Spec.SecurityContext = nil
			Eventually(func() error { return control.Create(ctx, lax.DeepCopy(), client.DryRunAll) }).Should(deniedBy("violates PodSecurity"))
			Expect(control.Create(ctx, pod, client.DryRunAll)).To(Succeed())
		}
	})

	It("take an existing Secret, and refuse bad values by name", func() {
		Expect(render("--set", "zone=west,existingSecret=mine")).To(And(stdout(`secretName: "mine"`), stdout(`resourceNames: ["mine"]`), Not(stdout("kind: Secret"))))
		for values, words := range map[string]string{
			"zone=west": "existingSecret", "existingSecret=mine": "--set zone=NAME", "zone=West,existingSecret=mine": "'/zone'",
			"zone=west,existingSecret=mine,replica=1": "'replica'", "zone=west,existingSecret=mine,config.role={view}": "'role'",
		} {
			Expect(render("--set", values)).To(And(exit(1), stderr(words)), values)
		}
	})

	It("monitor only metrics that are served, and have a runbook entry for each alert", func() {
		Expect(render("--set", "zone=west,existingSecret=mine,monitoring.enabled=true")).To(And(stdout("kind: ServiceMonitor"), stdout("alert: ZoneAgentLinkDown"), stdout("dashboard.json")))
		create(Team(org, "devs", "ana"))
		settle()
		rules := contentOf("config/monitoring/zone-agent.rules.yaml") + contentOf("config/monitoring/zone-agent-control.rules.yaml")
		used := slices.Compact(slices.Sorted(slices.Values(captures(`(zoneagent_\w+)`, rules+contentOf("config/monitoring/dashboard.json")))))
		Eventually(func(g Gomega) {
			var served string
			for _, workload := range []*harness.Workload{east.Agent, clusters.Controller} {
				exposition, err := workload.Pod().Fetch(ctx, "/metrics")
				g.Expect(err).NotTo(HaveOccurred())
				served += string(exposition)
			}
			g.Expect(strings.Contains(served, org)).To(BeFalse(), "a label holds a user's text")
			g.Expect(slices.Compact(captures(`(?m)^(zoneagent_\w+)`, served))).To(ContainElements(used))
		}).Should(Succeed())
		Expect(captures(`(?m)^### (ZoneAgent\w+)`, contentOf("docs/runbook.md"))).To(ConsistOf(captures(`alert: (\w+)`, rules)))
	})

	It("leave the CRDs, their objects and the access when the control chart is uninstalled", func() {
		web, grant := workspace(), Grant(org, "g", "edit", "web", ToUser("ana"))
		create(grant)
		settle()
		clusters.Controller.Kill()
		Expect(control.Helm("uninstall", "zone-agent-control", "--namespace", harness.Namespace)).To(exit(0))
		DeferCleanup(reinstallControl)
		Expect(read(control, grant).DeletionTimestamp).To(BeNil())
		Consistently(role(west, "ana", web)).Should(Equal("edit"))
	})
})

// reinstallControl returns when the API server enforces the chart's policies again.
func reinstallControl() {
	Expect(clusters.InstallControl()).To(Succeed())
	own := as(control.Cluster, "zoneagent:zone:east")
	Eventually(func() error {
		return own.Create(ctx, &corev1.Event{ObjectMeta: Meta("default", "x")}, client.DryRunAll)
	}).Should(deniedBy("only Events"))
}

package suite_test

import (
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zone-agent/zone-agent/apis/v1alpha1"
	. "github.com/zone-agent/zone-agent/test/objects"
)

func cpu(amount string) corev1.ResourceList {
	return corev1.ResourceList{"cpu": resource.MustParse(amount)}
}

func container(name string, requests corev1.ResourceList) corev1.Container {
	return corev1.Container{Name: name, Image: "none", Resources: corev1.ResourceRequirements{Requests: requests, Limits: requests}}
}

var _ = Describe("A ResourceRequest", func() {
	var request *v1alpha1.ResourceRequest
	var offer *v1alpha1.ResourceOffer
	BeforeEach(func() {
		request, offer = ResourceRequest(org, "ask", "edge"), &v1alpha1.ResourceOffer{ObjectMeta: Meta(org, "ask.west")}
	})
	offered := func(name corev1.ResourceName) func() string {
		return func() string {
			if found := read(control, offer); found != nil {
				amount := found.Spec.Resources[name]
				return amount.String()
			}
			return "no offer"
		}
	}
	own := func() v1alpha1.ResourceRequestEntry {
		for _, e := range read(control, request).Status.Zones {
			if e.Name == west.Name {
				return e
			}
		}
		return v1alpha1.ResourceRequestEntry{}
	}
	scrape := func(subresource, name string) action {
		return action{Verb: "get", Group: "metrics.liqo.io", Resource: "scrape", Subresource: subresource, Name: name}
	}
	withdraw := func() {
		edit(control, request, func(r *v1alpha1.ResourceRequest) { r.Spec.WithdrawalTimestamp = At(time.Now()) })
		Eventually(own).Should(And(HaveField("State", v1alpha1.StateWithdrawn), HaveField("OfferState", v1alpha1.OfferNone), HaveField("OfferWithdrawalTimestamp", Not(BeNil()))))
	}

	It("gets an offer that follows the nodes and the pods' effective requests, and is gone for good once withdrawn", func() {
		addNode := func(name string) *corev1.Node {
			node := &corev1.Node{ObjectMeta: Meta("", org+name), Status: corev1.NodeStatus{
				Allocatable: corev1.ResourceList{"cpu": resource.MustParse("100"), "example.com/gpu": resource.MustParse("20")},
				Conditions:  []corev1.NodeCondition{{Type: corev1.NodeReady, Status: corev1.ConditionTrue}},
			}}
			return plant(west, node)
		}
		plant(west, Namespace(org))
		plant(west, &corev1.ServiceAccount{ObjectMeta: Meta(org, "default")})
		addPod := func(name string, spec corev1.PodSpec) *corev1.Pod {
			pod := &corev1.Pod{ObjectMeta: Meta(org, name), Spec: spec}
			pod.Spec.NodeName, pod.Spec.TerminationGracePeriodSeconds = org+"a", new(int64)
			return plant(west, pod)
		}
		west.Agent.Tap.Forget()
		a := addNode("a")
		Consistently(west.Agent.Tap.Calls).ShouldNot(ContainElement(HaveField("Resource", "pods")))
		create(request)
		Eventually(offered("cpu")).Should(Equal("30"))
		Eventually(own).Should(HaveField("OfferState", v1alpha1.OfferCreated))
		Expect(can(west, "edge", scrape("metrics", "edge"))()).To(BeTrue())
		Expect(can(west, "edge", scrape("", "other"))()).To(BeFalse())

		// The init container and the sidecar before it, 30 + 10, outweigh the sidecar and the main container.
		sidecar, gpus := container("sidecar", cpu("10")), cpu("5")
		sidecar.RestartPolicy, gpus["example.com/gpu"] = new(corev1.ContainerRestartPolicyAlways), resource.MustParse("10")
		big := addPod("big", corev1.PodSpec{InitContainers: []corev1.Container{sidecar, container("init", cpu("30"))}, Containers: []corev1.Container{container("main", gpus)}})
		Eventually(offered("cpu")).Should(Equal("18"))
		Expect(offered("example.com/gpu")()).To(Equal("3"))

		settle()
		writes := countWrites(west)
		addPod("small", corev1.PodSpec{Containers: []corev1.Container{container("main", cpu("2"))}})
		Consistently(writes, 1500*time.Millisecond).Should(BeEmpty())
		Expect(try(west, big, `{"op":"replace","path":"/status/phase","value":"Succeeded"}`)).To(Succeed())
		Eventually(offered("cpu")).Should(Equal("29400m"))

		b := addNode("b")
		Eventually(offered("cpu")).Should(Equal("59400m"))
		edit(west, a, func(n *corev1.Node) { n.Spec.Unschedulable = true })
		Eventually(offered("cpu")).Should(Equal("30"))
		Expect(try(west, b, `{"op":"replace","path":"/status/conditions/0/status","value":"False"}`)).To(Succeed())
		Eventually(offered("cpu")).Should(Equal("0"))
		edit(west, a, func(n *corev1.Node) { n.Spec.Unschedulable = false })
		Eventually(offered("cpu")).Should(Equal("29400m"))
		Expect(west.Delete(ctx, a)).To(Succeed())
		Eventually(offered("cpu")).Should(Equal("0"))

		withdraw()
		Expect(offered("cpu")()).To(Equal("no offer"))
		Expect(can(west, "edge", scrape("", "edge"))()).To(BeFalse())
		Expect(try(control, request, `{"op":"remove","path":"/spec/withdrawalTimestamp"}`)).To(deniedBy("a withdrawal is final"))
		stamp := own().OfferWithdrawalTimestamp
		addNode("c")
		restart(west.Agent)
		settle()
		Consistently(offered("cpu"), 1500*time.Millisecond).Should(Equal("no offer"))
		Expect(own().OfferWithdrawalTimestamp).To(Equal(stamp))
	})

	It("is accepted or denied by the zone's lists, gets the zone's rules, and is withdrawn without ever having had an offer", func() {
		create(request)
		Eventually(offered("cpu")).Should(Equal("0"))
		configure(west, `{resourceRequests: {allow: ["ed*"], deny: [edge], rules: [{apiGroups: [""], resources: [configmaps], resourceNames: ["peer-<clusterID>"], verbs: [get]}]}}`)
		allowed, unlisted := ResourceRequest(org, "allowed", "edda"), ResourceRequest(org, "unlisted", "core")
		create(allowed, unlisted)
		Eventually(can(west, "edda", action{Verb: "get", Resource: "configmaps", Name: "peer-edda"})).Should(BeTrue())
		Eventually(entry(west, unlisted)).Should(answer(v1alpha1.StateDenied, "allow list"))
		Eventually(entry(west, request)).Should(answer(v1alpha1.StateDenied, "deny list"))
		Expect(offered("cpu")()).To(Equal("no offer"))
		Expect(can(west, "edge", scrape("", "edge"))()).To(BeFalse())

		request = unlisted
		withdraw()
		remove(allowed)
		Eventually(now[client.Object](control, &v1alpha1.ResourceOffer{ObjectMeta: Meta(org, "allowed.west")})).Should(BeNil())
	})
})

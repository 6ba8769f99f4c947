package main

import (
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zone-agent/zone-agent/apis/v1alpha1"
	. "github.com/zone-agent/zone-agent/test/objects"
)

func offers(b *bench) {
	const nodes, pods, churn = 500, 20000, 200
	b.start(1, false, usualDelay)
	amounts := func(cpu, memory string) corev1.ResourceList {
		return corev1.ResourceList{corev1.ResourceCPU: resource.MustParse(cpu), corev1.ResourceMemory: resource.MustParse(memory)}
	}
	b.create(b.zone, nodes, func(i int) client.Object {
		return &corev1.Node{ObjectMeta: Meta("", fmt.Sprint("node", i)), Status: corev1.NodeStatus{
			Allocatable: amounts("32", "128Gi"), Conditions: []corev1.NodeCondition{{Type: corev1.NodeReady, Status: corev1.ConditionTrue}},
		}}
	})
	pod := func(i int) client.Object {
		p := &corev1.Pod{ObjectMeta: Meta("default", fmt.Sprintf("web-6d5f8c7b9d-%05d", i)), Spec: corev1.PodSpec{NodeName: fmt.Sprint("node", i%nodes), Containers: []corev1.Container{
			{Name: "web", Image: "web:1", Resources: corev1.ResourceRequirements{Requests: amounts("250m", "512Mi")}},
			{Name: "proxy", Image: "proxy:1", Resources: corev1.ResourceRequirements{Requests: amounts("50m", "64Mi")}},
		}}}
		p.Labels = map[string]string{"app": "web", "pod-template-hash": "6d5f8c7b9d"}
		return p
	}
	must(b.zone.Create(b.ctx, &corev1.ServiceAccount{ObjectMeta: Meta("default", "default")}))
	b.create(b.zone, pods, pod)
	b.startAgent()
	b.settle(0)
	before, published := usage(b.zone.Agent.Pod()).PeakMiB, b.watch(b.Control, &v1alpha1.ResourceOfferList{})
	defer published.Stop()
	b.beside("from request to offer, beside listing them", timed(func() {
		must(b.Control.Create(b.ctx, ResourceRequest("default", "request", "edge")))
		await(published, 1, always[client.Object])
	}), b.listing(3, input{b.zone.Kubeconfig, &corev1.NodeList{}}, input{b.zone.Kubeconfig, &corev1.PodList{}}), 0)
	b.settle(1)

	writes := b.writes(b.zone)
	parallel(churn, func(i int) error { return b.zone.Delete(b.ctx, pod(i), client.GracePeriodSeconds(0)) })
	time.Sleep(2 * time.Second)
	b.create(b.zone, 2*churn, func(i int) client.Object { return pod(pods + i) })
	time.Sleep(2 * time.Second)
	b.figure("writes while 600 pods come and go", b.writes(b.zone)-writes, "", 0)
	b.figure("added peak memory", usage(b.zone.Agent.Pod()).PeakMiB-before, "MiB", 40)
}

package capacity

import (
	"slices"
	"unique"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	resourcehelper "k8s.io/component-helpers/resource"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// amounts is all that is kept of a node (what it has) or a pod (what it takes).
type amounts struct {
	metav1.TypeMeta
	metav1.ObjectMeta

	// node is empty for a node that takes no pods.
	node      unique.Handle[string]
	resources []amount
}

type amount struct {
	name     unique.Handle[corev1.ResourceName]
	quantity resource.Quantity
}

// DeepCopyObject shares the resources, which are never modified.
func (a *amounts) DeepCopyObject() runtime.Object { return new(*a) }

func newAmounts(obj client.Object, node string, list corev1.ResourceList) *amounts {
	a := &amounts{
		ObjectMeta: metav1.ObjectMeta{Namespace: obj.GetNamespace(), Name: obj.GetName(), UID: obj.GetUID(), ResourceVersion: obj.GetResourceVersion()},
		node:       unique.Make(node), resources: make([]amount, 0, len(list)),
	}
	for name, quantity := range list {
		a.resources = append(a.resources, amount{unique.Make(name), quantity})
	}
	return a
}

func trimNode(obj client.Object) client.Object {
	node, ok := obj.(*corev1.Node)
	if !ok {
		return obj
	}
	ready := slices.ContainsFunc(node.Status.Conditions, func(c corev1.NodeCondition) bool {
		return c.Type == corev1.NodeReady && c.Status == corev1.ConditionTrue
	})
	if !ready || node.Spec.Unschedulable {
		return newAmounts(node, "", nil)
	}
	return newAmounts(node, node.Name, node.Status.Allocatable)
}

func trimPod(obj client.Object) client.Object {
	pod, ok := obj.(*corev1.Pod)
	if !ok {
		return obj
	}
	// As the scheduler counts: init containers, sidecars, overhead, pod-level requests and resizes under way.
	return newAmounts(pod, pod.Spec.NodeName, resourcehelper.PodRequests(pod, resourcehelper.PodResourcesOptions{UseStatusResources: true}))
}

// total sums what the usable nodes have, and what their pods take.
func total(nodes, pods []client.Object) (allocatable, requested corev1.ResourceList) {
	allocatable, requested = corev1.ResourceList{corev1.ResourceCPU: {}, corev1.ResourceMemory: {}}, corev1.ResourceList{}
	usable := map[unique.Handle[string]]bool{}
	for _, obj := range nodes {
		if node, ok := obj.(*amounts); ok && node.node.Value() != "" {
			usable[node.node] = true
			node.addTo(allocatable)
		}
	}
	var count int64
	for _, obj := range pods {
		if pod, ok := obj.(*amounts); ok && usable[pod.node] {
			count++
			pod.addTo(requested)
		}
	}
	requested[corev1.ResourcePods] = *resource.NewQuantity(count, resource.DecimalSI)
	return allocatable, requested
}

func (a *amounts) addTo(list corev1.ResourceList) {
	for _, r := range a.resources {
		sum := list[r.name.Value()]
		sum.Add(r.quantity)
		list[r.name.Value()] = sum
	}
}

package main

import (
	"fmt"
	"net"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zone-agent/zone-agent/apis/v1alpha1"
	"github.com/zone-agent/zone-agent/test/harness"
)

// The floor's upstream writes are the cheapest that the API has: merge patches with no lock.
// They would erase other zones' finalizers and entries, so no agent could use them.

func (b *bench) hold(upstream client.Client, obj client.Object) error {
	return upstream.Patch(b.ctx, obj, merge(`{"metadata":{"finalizers":["%s%s"]}}`, v1alpha1.FinalizerPrefix, b.zone.Name))
}

func (b *bench) answer(upstream client.Client, obj client.Object) error {
	return upstream.Status().Patch(b.ctx, obj, merge(`{"status":{"zones":[{"name":%q,"observedGeneration":1,"state":"Ready"}]}}`, b.zone.Name))
}

// mirror makes the writes for one source: its finalizer, its local objects and, if it has one, its status.
func (b *bench) mirror(upstream client.Client, source client.Object, local ...client.Object) error {
	err := b.hold(upstream, source)
	for _, obj := range local {
		if err == nil {
			err = b.zone.Create(b.ctx, obj)
		}
	}
	if _, placed := source.(v1alpha1.Placed); placed && err == nil {
		err = b.answer(upstream, source)
	}
	return err
}

func merge(format string, args ...any) client.Patch {
	return client.RawPatch(types.MergePatchType, fmt.Appendf(nil, format, args...))
}

// input is a list that a command or the agent must read.
type input struct {
	kubeconfig string
	list       client.ObjectList
}

// listing returns the time to read the lists side by side, over new connections.
func (b *bench) listing(samples int, inputs ...input) time.Duration {
	return median(samples, 0, func(int) time.Duration {
		clients := map[string]client.Client{}
		for _, in := range inputs {
			config := get(harness.Connect(in.kubeconfig)).Config
			config.Dial = (&net.Dialer{}).DialContext // Otherwise client-go shares an open connection.
			clients[in.kubeconfig] = get(client.New(config, client.Options{Scheme: harness.Scheme, Mapper: b.mapperFor(in.kubeconfig)}))
		}
		return timed(func() {
			parallel(len(inputs), func(i int) error {
				return clients[inputs[i].kubeconfig].List(b.ctx, inputs[i].list.DeepCopyObject().(client.ObjectList))
			})
		})
	})
}

// mapperFor spares the floor the discovery of the API.
func (b *bench) mapperFor(kubeconfig string) meta.RESTMapper {
	if kubeconfig == b.zone.Kubeconfig {
		return b.zone.RESTMapper()
	}
	return b.Control.RESTMapper()
}

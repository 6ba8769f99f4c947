package patch

import (
	"context"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zone-agent/zone-agent/apis/v1alpha1"
)

var racing = wait.Backoff{Duration: 10 * time.Millisecond, Factor: 1.5, Jitter: 1, Steps: 12}

// Forget removes finalizers, and then zones' status entries, from an object.
// It reads the object again, through c, only if a patch finds it changed.
func Forget(ctx context.Context, c client.Client, obj client.Object, finalizers, zones []string) error {
	stale := false
	return retry.OnError(racing, Outdated, func() error {
		if stale {
			fresh, err := empty(c, obj)
			if err == nil {
				err = c.Get(ctx, client.ObjectKeyFromObject(obj), fresh)
			}
			if err != nil {
				return client.IgnoreNotFound(err)
			}
			obj = fresh
		}
		stale = true
		if containsAny(obj.GetFinalizers(), finalizers) {
			released, err := Send(ctx, c, obj, "", WithoutFinalizers(obj, finalizers...))
			if err != nil {
				return err
			}
			obj = released
		}
		if listed := listedZones(obj); containsAny(listed, zones) {
			_, err := Send(ctx, c, obj, "status", WithoutEntries(obj, listed, zones...))
			return err
		}
		return nil
	})
}

// Remembers reports whether Forget has anything to do.
func Remembers(obj client.Object, finalizers, zones []string) bool {
	return containsAny(obj.GetFinalizers(), finalizers) || containsAny(listedZones(obj), zones)
}

func listedZones(obj client.Object) []string {
	var names []string
	if placed, ok := obj.(v1alpha1.Placed); ok {
		for _, entry := range placed.Entries() {
			names = append(names, entry.Name)
		}
	}
	return names
}

func containsAny(list, wanted []string) bool {
	return slices.ContainsFunc(list, func(item string) bool { return slices.Contains(wanted, item) })
}

package control

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/zone-agent/zone-agent/apis"
	"github.com/zone-agent/zone-agent/apis/v1alpha1"
	"github.com/zone-agent/zone-agent/internal/fleet"
	"github.com/zone-agent/zone-agent/internal/patch"
	"github.com/zone-agent/zone-agent/mappers"
)

// releases is how many of a retired zone's finalizers are released at a time.
const releases = 64

func setupRetirement(mgr manager.Manager, u upstream) error {
	r := retirement{u}
	// The agent's confirmation comes after its last write.
	b := builder.ControllerManagedBy(mgr).Named("retirement").WithOptions(options[reconcile.Request]()).
		For(&v1alpha1.Zone{}, zoneChanges(fleet.ReasonRetired))
	// A write that was under way, or a restored backup, can bring a finalizer back.
	for _, kind := range fleet.Kinds(apis.MembershipOwn) {
		b.Watches(kind.Object, handler.EnqueueRequestsFromMapFunc(r.retiredHolders))
	}
	return b.Complete(reconcile.AsReconciler(u, r))
}

// retirement takes all that is a retired zone's out of the control cluster, before its Zone can go.
type retirement struct{ upstream }

func (r retirement) retiredHolders(ctx context.Context, obj client.Object) []reconcile.Request {
	var requests []reconcile.Request
	zones, _ := r.zones(ctx) // If the cache has stopped, so has the controller.
	for _, zone := range zones {
		if zone.Spec.Retired && patch.Remembers(obj, fleet.Finalizers(zone.Name), []string{zone.Name}) {
			requests = append(requests, reconcile.Request{NamespacedName: client.ObjectKey{Name: zone.Name}})
		}
	}
	return requests
}

func (r retirement) Reconcile(ctx context.Context, zone *v1alpha1.Zone) (reconcile.Result, error) {
	var err error
	if zone.Spec.Retired {
		err = r.retire(ctx, zone)
	}
	switch {
	case err != nil:
	case mappers.Terminating(zone):
		err = patch.Forget(ctx, r, zone, []string{v1alpha1.RetirementFinalizer}, nil)
	case !controllerutil.ContainsFinalizer(zone, v1alpha1.RetirementFinalizer):
		var apply client.Patch
		if apply, err = patch.Finalizer(r, zone, v1alpha1.RetirementFinalizer); err == nil {
			_, err = patch.Send(ctx, r, zone, "", apply)
		}
	}
	return reconcile.Result{}, client.IgnoreNotFound(err)
}

// retire releases what a retired zone holds and, once its Zone is deleted, ends its credential.
func (r retirement) retire(ctx context.Context, zone *v1alpha1.Zone) error {
	// The cache must not be taken for a Zone of the same name that has joined since.
	if now, err := find[v1alpha1.Zone](ctx, r.live, "", zone.Name); now == nil || now.UID != zone.UID {
		return err
	}
	if mappers.Terminating(zone) {
		for _, obj := range fleet.Identity(zone.Name) {
			if err := r.Delete(ctx, obj); client.IgnoreNotFound(err) != nil {
				return fmt.Errorf("end the zone's credential: %w", err)
			}
		}
	}
	return r.release(ctx, zone)
}

// release goes on past an object that fails, so that one cannot keep the others.
func (r retirement) release(ctx context.Context, zone *v1alpha1.Zone) error {
	kinds := fleet.Kinds(apis.MembershipOwn)
	if zone.Status.MembershipAPI != string(apis.MembershipOwn) {
		kinds = append(kinds, fleet.Rosters(apis.MembershipAPPUiO)...)
	}
	var group errgroup.Group
	var released atomic.Int64
	group.SetLimit(releases)
	finalizers, entries := fleet.Finalizers(zone.Name), []string{zone.Name}
	var errs []error
	for _, kind := range kinds {
		items, err := fleet.Items(ctx, r.live, kind.List)
		if err != nil && !meta.IsNoMatchError(err) && !apierrors.IsNotFound(err) {
			errs = append(errs, fmt.Errorf("list %s: %w", kind.Name, err))
		}
		for _, obj := range slices.DeleteFunc(items, func(obj client.Object) bool { return !patch.Remembers(obj, finalizers, entries) }) {
			group.Go(func() error {
				if err := patch.Forget(ctx, r.uncached(), obj, finalizers, entries); err != nil {
					return fmt.Errorf("release %s: %w", mappers.KeyOf(kind.Name, obj), err)
				}
				released.Add(1)
				return nil
			})
		}
	}
	offers, err := fleet.Items(ctx, r.live, &v1alpha1.ResourceOfferList{}, client.MatchingFields{"spec.zone": zone.Name})
	for _, offer := range offers {
		group.Go(func() error { return client.IgnoreNotFound(r.Delete(ctx, offer)) })
	}
	err = errors.Join(append(errs, client.IgnoreNotFound(err), group.Wait())...)
	if released.Load() > 0 {
		r.log.Info("released a retired zone's finalizers and status entries", "zone", zone.Name, "objects", released.Load())
	}
	return err
}

// uncached returns a client whose Get asks the API server.
func (u upstream) uncached() client.Client { return liveClient{u.Client, u.live} }

type liveClient struct {
	client.Client
	live client.Reader
}

func (c liveClient) Get(ctx context.Context, key client.ObjectKey, obj client.Object, options ...client.GetOption) error {
	return c.live.Get(ctx, key, obj, options...)
}

package control

import (
	"context"
	"errors"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/zone-agent/zone-agent/apis"
	"github.com/zone-agent/zone-agent/apis/v1alpha1"
	"github.com/zone-agent/zone-agent/internal/fleet"
	"github.com/zone-agent/zone-agent/internal/patch"
	"github.com/zone-agent/zone-agent/mappers"
)

// gatherFor lets the zones' answers to one change share one write.
const gatherFor = 250 * time.Millisecond

func setupRollups(mgr manager.Manager, u upstream) error {
	var errs []error
	for _, kind := range fleet.Kinds(apis.MembershipOwn) {
		if _, placed := kind.Object.(v1alpha1.Placed); !placed {
			continue
		}
		r := rollup{u, kind}
		b := builder.ControllerManagedBy(mgr).Named(strings.ToLower(string(kind.Name))+"-ready").WithOptions(options[reconcile.Request]()).
			Watches(kind.Object, gathering()).
			// Which zones are selected, and which of them are silent, bears on every source.
			Watches(&v1alpha1.Zone{}, handler.EnqueueRequestsFromMapFunc(r.inOrganizationOf), zoneChanges(fleet.ReasonSilent))
		if kind.Namespaced { // A Tenant confines its organization to some of the zones.
			b.Watches(&v1alpha1.Tenant{}, handler.EnqueueRequestsFromMapFunc(r.inOrganizationOf), builder.WithPredicates(predicate.GenerationChangedPredicate{}))
		}
		errs = append(errs, b.Complete(r))
	}
	return errors.Join(errs...)
}

func gathering() handler.EventHandler {
	type queue = workqueue.TypedRateLimitingInterface[reconcile.Request]
	later := func(obj client.Object, q queue) {
		q.AddAfter(reconcile.Request{NamespacedName: client.ObjectKeyFromObject(obj)}, gatherFor)
	}
	return handler.Funcs{
		CreateFunc: func(_ context.Context, e event.CreateEvent, q queue) { later(e.Object, q) },
		UpdateFunc: func(_ context.Context, e event.UpdateEvent, q queue) { later(e.ObjectNew, q) },
	}
}

// rollup keeps the Ready condition and the zone count of one kind.
type rollup struct {
	upstream
	kind fleet.Kind
}

// inOrganizationOf returns the sources in a Tenant's organization or, for a Zone, all.
func (r rollup) inOrganizationOf(ctx context.Context, obj client.Object) []reconcile.Request {
	var requests []reconcile.Request
	for _, source := range r.cached(ctx, r.kind.List, client.InNamespace(mappers.Organization(obj))) {
		requests = append(requests, reconcile.Request{NamespacedName: client.ObjectKeyFromObject(source)})
	}
	return requests
}

func (r rollup) Reconcile(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
	source := mappers.Copy(r.kind.Object).(v1alpha1.Placed) //nolint:forcetypeassert // Only placed kinds have a rollup.
	if err := r.Get(ctx, request.NamespacedName, source); err != nil {
		return reconcile.Result{}, client.IgnoreNotFound(err)
	}
	zones, zonesErr := r.zones(ctx)
	tenants, err := r.tenants(ctx, source.GetNamespace())
	if err = errors.Join(zonesErr, err); err != nil {
		return reconcile.Result{}, err
	}
	before, summary := mappers.Copy(source), source.Summary()
	count, ready := fleet.Rollup(source, tenants, zones, time.Now())
	if !meta.SetStatusCondition(&summary.Conditions, ready) && summary.ReadyZones == count {
		return reconcile.Result{}, nil
	}
	summary.ReadyZones = count
	// The lock keeps a verdict on an older object from being written. The newer one's event follows.
	if err := r.Status().Patch(ctx, source, client.MergeFromWithOptions(before, client.MergeFromWithOptimisticLock{})); !patch.Outdated(err) {
		return reconcile.Result{}, err
	}
	return reconcile.Result{}, nil
}

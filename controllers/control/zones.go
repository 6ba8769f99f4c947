package control

import (
	"context"
	"maps"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/zone-agent/zone-agent/apis/v1alpha1"
	"github.com/zone-agent/zone-agent/internal/fleet"
	"github.com/zone-agent/zone-agent/internal/patch"
)

func setupZones(mgr manager.Manager, u upstream) error {
	return builder.ControllerManagedBy(mgr).For(&v1alpha1.Zone{}).WithOptions(options[reconcile.Request]()).
		Complete(reconcile.AsReconciler(u, zoneHealth{u}))
}

// zoneHealth keeps each Zone's Ready condition.
type zoneHealth struct{ upstream }

func (z zoneHealth) Reconcile(ctx context.Context, zone *v1alpha1.Zone) (reconcile.Result, error) {
	now := time.Now()
	health := fleet.Health(zone, now)
	ready := metav1.Condition{
		Type: v1alpha1.ConditionReady, Status: metav1.ConditionFalse, Reason: health.Reason, Message: health.Message, ObservedGeneration: zone.Generation,
	}
	if health.Reason == fleet.ReasonReady {
		ready.Status = metav1.ConditionTrue
	}
	var result reconcile.Result
	if left := zone.Status.HeartbeatTime.Add(v1alpha1.SilentAfter).Sub(now); left > 0 {
		result.RequeueAfter = left
	}
	if !meta.SetStatusCondition(&zone.Status.Conditions, ready) {
		return result, nil
	}
	apply, err := patch.Status(z, zone, map[string][]*metav1.Condition{"conditions": {meta.FindStatusCondition(zone.Status.Conditions, ready.Type)}})
	if err == nil {
		_, err = patch.Send(ctx, z, zone, "status", apply)
	}
	if client.IgnoreNotFound(err) != nil {
		return reconcile.Result{}, err
	}
	return result, nil
}

// zoneChanges passes a Zone's coming and going, changes of its labels and spec, and
// its becoming or ceasing to be unready for one of the reasons. It drops the heartbeats.
func zoneChanges(reasons ...string) builder.Predicates {
	is := func(obj client.Object, reason string) bool {
		ready := meta.FindStatusCondition(obj.(*v1alpha1.Zone).Status.Conditions, v1alpha1.ConditionReady) //nolint:forcetypeassert // A watch on Zones.
		return ready != nil && ready.Reason == reason
	}
	return builder.WithPredicates(predicate.Funcs{UpdateFunc: func(e event.UpdateEvent) bool {
		for _, reason := range reasons {
			if is(e.ObjectOld, reason) != is(e.ObjectNew, reason) {
				return true
			}
		}
		return e.ObjectOld.GetGeneration() != e.ObjectNew.GetGeneration() || !maps.Equal(e.ObjectOld.GetLabels(), e.ObjectNew.GetLabels())
	}})
}

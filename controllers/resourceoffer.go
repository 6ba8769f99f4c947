package controllers

import (
	"context"

	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/fields"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zone-agent/zone-agent/apis/v1alpha1"
	"github.com/zone-agent/zone-agent/clustersource"
	"github.com/zone-agent/zone-agent/controllers/capacity"
	"github.com/zone-agent/zone-agent/controllers/engine"
	"github.com/zone-agent/zone-agent/mappers"
)

func resourceOffer(zone string, presence clustersource.Presence) engine.Output {
	return engine.Output{
		Upstream: engine.Upstream{
			Name: mappers.KindResourceOffer, Type: clustersource.Type{Object: &v1alpha1.ResourceOffer{}, Namespaced: true}, Presence: presence,
		},
		Fields: fields.OneTermEqualSelector("spec.zone", zone),
		Source: func(obj client.Object) mappers.Key {
			offer := obj.(*v1alpha1.ResourceOffer) //nolint:forcetypeassert // A kind's replica holds one type.
			return mappers.Key{Kind: mappers.KindResourceRequest, Namespace: offer.Namespace, Name: string(offer.Spec.Request)}
		},
	}
}

// publishOffer keeps an offer beside each request that the zone has accepted, and beside no other.
// It runs in the request's own turn, so an offer cannot land after a withdrawal is confirmed.
func publishOffer(meter *capacity.Meter) engine.Reporter {
	return func(r engine.Report) engine.Write {
		accepted := r.Verdict.State == v1alpha1.StateReady
		meter.Need(r.Key, accepted)
		published, _ := r.Get(mappers.OfferKey(r.Key, r.Zone.Name)).(*v1alpha1.ResourceOffer)
		if !accepted {
			return deleteOffer(published)
		}
		amounts := meter.Reading().Amounts
		if amounts == nil {
			return nil // What is published stays until the capacity is known.
		}
		offer := mappers.Offer(r.Source, r.Zone.Name, amounts)
		if published == nil {
			return func(ctx context.Context, control *engine.Control) error {
				return control.Did("create", offer, control.Client.Create(ctx, offer))
			}
		}
		if !mappers.Moved(published.Spec.Resources, amounts) && published.Spec.Request == offer.Spec.Request &&
			equality.Semantic.DeepEqual(published.OwnerReferences, offer.OwnerReferences) {
			return nil
		}
		updated := published.DeepCopy()
		updated.Spec, updated.OwnerReferences = offer.Spec, offer.OwnerReferences
		return func(ctx context.Context, control *engine.Control) error {
			return control.Did("update", updated, control.Client.Update(ctx, updated))
		}
	}
}

func deleteOffer(offer *v1alpha1.ResourceOffer) engine.Write {
	if offer == nil {
		return nil
	}
	return func(ctx context.Context, control *engine.Control) error {
		return control.Did("delete", offer, client.IgnoreNotFound(control.Client.Delete(ctx, offer, client.Preconditions{UID: &offer.UID})))
	}
}

package mappers

import (
	"math"

	"gopkg.in/inf.v0"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/zone-agent/zone-agent/apis/v1alpha1"
)

// republishAt is how far an amount must move before an offer is written again.
const republishAt = 0.05

// Amounts are the resources of an offer.
type Amounts = map[corev1.ResourceName]v1alpha1.Quantity

// Share returns a percentage of what is allocatable and not requested. It rounds
// down, to thousandths of a CPU and to whole units of all else, and never below zero.
func Share(allocatable, requested corev1.ResourceList, percent int) Amounts {
	shared := Amounts{}
	for name, total := range allocatable {
		free := total.DeepCopy()
		if free.Sub(requested[name]); free.Sign() < 0 {
			free.Set(0)
		}
		var scale inf.Scale
		if name == corev1.ResourceCPU {
			scale = 3
		}
		amount := new(inf.Dec).Mul(free.AsDec(), inf.NewDec(int64(percent), 2))
		shared[name] = v1alpha1.Quantity{Quantity: *resource.NewDecimalQuantity(*amount.Round(amount, scale, inf.RoundDown), total.Format)}
	}
	return shared
}

// Moved reports whether any amount differs enough from the published one to publish again.
func Moved(published, present Amounts) bool {
	for name, amount := range present {
		before, listed := published[name]
		was, is := before.AsApproximateFloat64(), amount.AsApproximateFloat64()
		const roundingError = 1e-9
		if !listed || (was != is && math.Abs(is-was) >= was*(republishAt-roundingError)) {
			return true
		}
	}
	return len(published) != len(present)
}

// OfferKey returns the key of a zone's offer for a request.
func OfferKey(request Key, zone string) Key {
	return Key{Kind: KindResourceOffer, Namespace: request.Namespace, Name: OfferName(request.Name, zone)}
}

// Offer returns a zone's offer for a request. It is owned by the request, so it goes with it even if the zone is gone.
func Offer(request metav1.Object, zone string, amounts Amounts) *v1alpha1.ResourceOffer {
	return &v1alpha1.ResourceOffer{
		ObjectMeta: metav1.ObjectMeta{
			Namespace: request.GetNamespace(), Name: OfferName(request.GetName(), zone),
			Labels: map[string]string{v1alpha1.ZoneLabel: zone},
			OwnerReferences: []metav1.OwnerReference{{
				APIVersion: v1alpha1.GroupVersion.String(), Kind: string(KindResourceRequest), Name: request.GetName(), UID: request.GetUID(),
			}},
		},
		Spec: v1alpha1.ResourceOfferSpec{Zone: zone, Request: v1alpha1.ObjectName(request.GetName()), Resources: amounts},
	}
}

// RequestEntry completes a zone's answer to a ResourceRequest.
func RequestEntry(in Input, common v1alpha1.ZoneEntry, present v1alpha1.ResourceRequestEntry) v1alpha1.ResourceRequestEntry {
	entry := v1alpha1.ResourceRequestEntry{ZoneEntry: common, OfferState: v1alpha1.OfferNone}
	switch {
	case in.Get(OfferKey(in.Key, in.Zone.Name)) != nil:
		entry.OfferState = v1alpha1.OfferCreated
	case common.State != v1alpha1.StateWithdrawn:
	case present.OfferWithdrawalTimestamp != nil:
		entry.OfferWithdrawalTimestamp = present.OfferWithdrawalTimestamp
	default:
		entry.OfferWithdrawalTimestamp = &v1alpha1.Time{Time: metav1.NewTime(in.Now)}
	}
	return entry
}

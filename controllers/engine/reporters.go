package engine

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zone-agent/zone-agent/apis/v1alpha1"
	"github.com/zone-agent/zone-agent/internal/patch"
	"github.com/zone-agent/zone-agent/mappers"
)

// StatusEntry reports in the zone's entry of status.zones. Complete adds the
// kind's own fields, given the entry that is there now, which may be empty.
func StatusEntry[T client.Object, E v1alpha1.Entry](
	entries func(T) []E, complete func(in mappers.Input, source T, common v1alpha1.ZoneEntry, present E) E,
) Reporter {
	return func(r Report) Write {
		source := r.Source.(T) //nolint:forcetypeassert // A kind's replica holds one type.
		var present E
		var listed []string
		for _, entry := range entries(source) {
			if listed = append(listed, entry.Common().Name); entry.Common().Name == r.Zone.Name {
				present = entry
			}
		}
		if r.Verdict.State == "" {
			// An entry goes with its terminating source, unless it speaks of a failure that is over.
			if !slices.Contains(listed, r.Zone.Name) || (mappers.Terminating(source) && present.Common().State != v1alpha1.StateBlocked) {
				return nil
			}
			return func(ctx context.Context, control *Control) error {
				return control.Patch(ctx, source, "status", patch.WithoutEntries(source, listed, r.Zone.Name))
			}
		}
		common := v1alpha1.ZoneEntry{Name: r.Zone.Name, ObservedGeneration: source.GetGeneration(), State: r.Verdict.State, Message: r.Verdict.Message}
		entry := complete(r.Input, source, common, present)
		if equality.Semantic.DeepEqual(entry, present) {
			return nil
		}
		return func(ctx context.Context, control *Control) error {
			apply, err := patch.Status(control.Client, source, map[string][]E{"zones": {entry}})
			if err != nil {
				return err
			}
			return control.Patch(ctx, source, "status", apply)
		}
	}
}

// PlainEntry is the complete function for a kind whose entries have only the common fields.
func PlainEntry[T client.Object](_ mappers.Input, _ T, common v1alpha1.ZoneEntry, _ v1alpha1.PlainEntry) v1alpha1.PlainEntry {
	return v1alpha1.PlainEntry{ZoneEntry: common}
}

// WarningEvent reports failures as Events, for a kind without a status. An
// Event is named after what it says, so a restart finds it and writes nothing.
func WarningEvent(r Report) Write {
	if !r.Verdict.Failed() || r.Verdict == r.Told {
		return nil
	}
	return func(ctx context.Context, control *Control) error {
		gvk, err := control.Client.GroupVersionKindFor(r.Source)
		if err != nil {
			return err
		}
		reason := "Skipped"
		if r.Verdict.State == v1alpha1.StateBlocked {
			reason = string(v1alpha1.StateBlocked)
		}
		digest := sha256.Sum256([]byte(string(r.Source.GetUID()) + r.Verdict.Message))
		event := &corev1.Event{
			ObjectMeta: metav1.ObjectMeta{Namespace: r.Key.Namespace, Name: fmt.Sprintf("%s.%x", r.Zone.Name, digest[:12])},
			InvolvedObject: corev1.ObjectReference{
				APIVersion: gvk.GroupVersion().String(), Kind: gvk.Kind, Namespace: r.Key.Namespace, Name: r.Key.Name, UID: r.Source.GetUID(),
			},
			Type: corev1.EventTypeWarning, Reason: reason, Message: "zone " + r.Zone.Name + ": " + r.Verdict.Message,
			Source:         corev1.EventSource{Component: v1alpha1.ManagedBy, Host: r.Zone.Name},
			FirstTimestamp: metav1.NewTime(r.Now), LastTimestamp: metav1.NewTime(r.Now), Count: 1,
		}
		if control.Client.Get(ctx, client.ObjectKeyFromObject(event), &corev1.Event{}) == nil {
			return nil
		}
		err = control.Client.Create(ctx, event)
		if apierrors.IsAlreadyExists(err) || apierrors.HasStatusCause(err, corev1.NamespaceTerminatingCause) {
			return nil
		}
		return control.Did("create", event, err)
	}
}

package main

import (
	"fmt"
	"io"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/uuid"

	appuiov1 "github.com/zone-agent/zone-agent/apis/appuio/v1"
	"github.com/zone-agent/zone-agent/controllers/engine"
	"github.com/zone-agent/zone-agent/internal/fleet"
	"github.com/zone-agent/zone-agent/mappers"
)

// assume lays manifests over the snapshot, as `kubectl apply` would over the control cluster.
func assume(v *engine.Snapshot, warnings io.Writer, manifests []manifest, s *settings, organization string) error {
	from := map[mappers.Key]string{}
	for _, m := range manifests {
		kind, err := findKind(s.MembershipAPI, m.kind.Kind)
		switch {
		case m.kind.Kind == string(mappers.KindZone):
			if kind.Name = mappers.KindZone; m.GetName() != s.Zone {
				continue
			}
		case err != nil, fleet.IsRoster(kind.Name) && m.kind.Group != string(s.MembershipAPI):
			say(warnings, "warning: %s: left out, because this zone does not read %s", m.where, m.kind.GroupKind())
			continue
		}
		if m.GetNamespace() == "" || !kind.Namespaced {
			m.SetNamespace(s.namespaceFor(kind, organization))
		}
		key := mappers.KeyOf(kind.Name, m)
		if from[key] != "" {
			return fmt.Errorf("%s is in both %s and %s", key, from[key], m.where)
		}
		from[key] = m.where

		m.SetUID(uuid.NewUUID())
		m.SetCreationTimestamp(metav1.Now())
		if present := v.Get(key); present != nil {
			m.SetUID(present.GetUID())
			m.SetCreationTimestamp(present.GetCreationTimestamp())
			m.SetDeletionTimestamp(present.GetDeletionTimestamp())
			m.SetFinalizers(present.GetFinalizers())
			m.SetGeneration(present.GetGeneration() + 1)
			m.SetLabels(labels.Merge(present.GetLabels(), m.GetLabels()))
		}
		if roster, ok := m.Object.(appuiov1.Roster); ok {
			spec, status := roster.Membership()
			status.ResolvedUserRefs = spec.UserRefs
		}
		v.Assume(kind.Name, m.Object)
	}
	return nil
}

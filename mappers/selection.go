package mappers

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/zone-agent/zone-agent/apis/v1alpha1"
)

// Matches reports whether a selector picks a zone. The schema has checked the selector.
func Matches(selector v1alpha1.ZoneSelector, zone *v1alpha1.Zone) bool {
	label := func(key string) (v1alpha1.LabelValue, bool) {
		if key == v1alpha1.ZoneLabel {
			return v1alpha1.LabelValue(zone.Name), true
		}
		value, ok := zone.Labels[key]
		return v1alpha1.LabelValue(value), ok
	}
	for key, want := range selector.MatchLabels {
		if value, ok := label(key); !ok || value != want {
			return false
		}
	}
	for _, requirement := range selector.MatchExpressions {
		value, ok := label(requirement.Key)
		listed := ok && slices.Contains(requirement.Values, value)
		met := false
		switch requirement.Operator {
		case metav1.LabelSelectorOpIn:
			met = listed
		case metav1.LabelSelectorOpNotIn:
			met = !listed
		case metav1.LabelSelectorOpExists:
			met = ok
		case metav1.LabelSelectorOpDoesNotExist:
			met = !ok
		}
		if !met {
			return false
		}
	}
	return true
}

// Selects reports whether a zone must answer a source, given the Tenants of the
// source's organization. A Tenant confines its organization's namespaces and grants.
func Selects(source v1alpha1.Placed, tenants []*v1alpha1.Tenant, zone *v1alpha1.Zone) bool {
	if !Matches(source.Selector(), zone) {
		return false
	}
	switch source.(type) {
	case *v1alpha1.TenantNamespace, *v1alpha1.AccessGrant:
		return len(tenants) != 1 || Matches(tenants[0].Spec.ZoneSelector, zone)
	default:
		return true
	}
}

// active reports whether a source lives and its own selector picks the zone.
func active(in Input, source v1alpha1.Placed) bool {
	return !Terminating(source) && Matches(source.Selector(), in.Zone)
}

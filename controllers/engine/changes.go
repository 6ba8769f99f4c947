package engine

import (
	"maps"
	"slices"
	"time"

	rbacv1 "k8s.io/api/rbac/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zone-agent/zone-agent/apis/v1alpha1"
	"github.com/zone-agent/zone-agent/mappers"
)

// Change is one write in the zone. Without Before it is a create, and without After a delete.
type Change struct {
	Before, After client.Object
	// Whole, on a removal, also has what the object is to gain. It saves a
	// second write where the zone takes it, and After stands in where not.
	Whole client.Object
}

// Key returns the key of the local object.
func (c Change) Key() mappers.Key {
	if c.Before != nil {
		return mappers.LocalKey(c.Before)
	}
	return mappers.LocalKey(c.After)
}

// Changes take a zone from what it has for a source to what it should have.
type Changes struct {
	// Removals give nobody anything, so they are safe at any time.
	Removals []Change
	// Additions need the finalizers, and wait for the removals.
	Additions []Change
	// Stuck are wanted objects whose names are held by remnants that cannot be reused.
	Stuck []mappers.Key
}

// compare is the pure core of planning. Existing returns the object of a name,
// whoever's it is; the mapper has checked that the source may have it.
func compare(desired []mappers.Object, owned []client.Object, existing func(mappers.Key) client.Object, now time.Time) Changes {
	var changes Changes
	surplus := make(map[mappers.Key]client.Object, len(owned))
	for _, obj := range owned {
		surplus[mappers.LocalKey(obj)] = obj
	}
	for _, want := range desired {
		key := mappers.LocalKey(want)
		have, ours := surplus[key]
		switch {
		case mappers.Expired(want, now):
		case !ours:
			changes.Additions = append(changes.Additions, acquire(existing(key), want))
		case !updatable(have, want):
			if remnant(have) {
				changes.Stuck = append(changes.Stuck, key)
			}
		default:
			delete(surplus, key)
			changes.update(have, want, now)
		}
	}
	changes.remove(slices.Collect(maps.Values(surplus))...)
	return changes
}

// acquire creates an object, or adopts the one that was handed over.
func acquire(foreign, want client.Object) Change {
	switch {
	case foreign == nil:
		return Change{After: want}
	case updatable(foreign, want):
		return Change{Before: foreign, After: merge(foreign, want)}
	default:
		return Change{Before: foreign}
	}
}

func (c *Changes) update(have, want client.Object, now time.Time) {
	if satisfies(have, want) {
		return
	}
	whole := merge(have, want)
	narrowed := narrow(whole, have, now)
	switch {
	case satisfies(narrowed, whole):
		c.Removals = append(c.Removals, Change{Before: have, After: whole})
	case satisfies(have, narrowed):
		c.Additions = append(c.Additions, Change{Before: have, After: whole})
	default:
		c.Removals = append(c.Removals, Change{Before: have, After: narrowed, Whole: whole})
	}
}

// remove ends objects. A namespace is only let go, and what a finalizer would keep alive is emptied first.
func (c *Changes) remove(objects ...client.Object) {
	// The API server refuses to empty a binding whose role is gone, so such a role stays until then.
	pinnedTo := map[string]bool{}
	for _, have := range objects {
		if len(have.GetFinalizers()) > 0 && givesAccess(have) {
			pinnedTo[mappers.RoleRef(have).Name] = true
		}
	}
	for _, have := range objects {
		_, isRole := have.(*rbacv1.ClusterRole)
		needed := isRole && pinnedTo[have.GetName()]
		var after client.Object
		switch {
		case remnant(have), needed && !givesAccess(have):
			continue
		case isNamespace(have):
			after = mappers.Copy(have)
			mappers.Unstamp(after)
		case needed, len(have.GetFinalizers()) > 0 && givesAccess(have):
			after = mappers.Copy(have)
			emptyContent(after)
			if stamp, lost := after.GetAnnotations()[mappers.RememberedStamp]; lost {
				after.GetAnnotations()[v1alpha1.SourceAnnotation] = stamp
				delete(after.GetAnnotations(), mappers.RememberedStamp)
			}
		}
		c.Removals = append(c.Removals, Change{Before: have, After: after})
	}
}

// optionalAnnotations are the agent's own, and must go from an object whose desired form lacks them.
var optionalAnnotations = []string{v1alpha1.ViaAnnotation, v1alpha1.ExpiryAnnotation, mappers.RememberedStamp}

// satisfies reports whether have is as want asks. Other people's labels and annotations do not count.
func satisfies(have, want client.Object) bool {
	for _, key := range optionalAnnotations {
		if have.GetAnnotations()[key] != want.GetAnnotations()[key] {
			return false
		}
	}
	return includes(have.GetLabels(), want.GetLabels()) && includes(have.GetAnnotations(), want.GetAnnotations()) && sameContent(have, want)
}

func includes(have, want map[string]string) bool {
	for key, value := range want {
		if got, ok := have[key]; !ok || got != value {
			return false
		}
	}
	return true
}

// merge returns a copy of have that satisfies want.
func merge(have, want client.Object) client.Object {
	merged := mappers.Copy(have)
	for _, key := range optionalAnnotations {
		delete(merged.GetAnnotations(), key)
	}
	merged.SetLabels(overlay(merged.GetLabels(), want.GetLabels()))
	merged.SetAnnotations(overlay(merged.GetAnnotations(), want.GetAnnotations()))
	copyContent(merged, want)
	return merged
}

func overlay(base, top map[string]string) map[string]string {
	if base == nil {
		return maps.Clone(top)
	}
	maps.Copy(base, top)
	return base
}

// narrow returns a copy of whole that gives nothing, and for no longer, than have does.
func narrow(whole, have client.Object, now time.Time) client.Object {
	narrowed := mappers.Copy(whole)
	narrowContent(narrowed, have)
	mappers.SetVia(narrowed, mappers.Intersect(mappers.Via(whole), mappers.Via(have)))
	if had, wanted := mappers.Expiry(have), mappers.Expiry(whole); !had.IsZero() && (wanted.IsZero() || had.Before(wanted)) {
		mappers.SetExpiry(narrowed, had)
	}
	if mappers.Expired(narrowed, now) {
		emptyContent(narrowed)
	}
	return narrowed
}

package mappers

import (
	"slices"

	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/zone-agent/zone-agent/apis/v1alpha1"
)

// Hold keeps the objects of a source that is missing, less whatever the
// sources that are still there take away.
func Hold(in Input, owned []Object) Desired {
	desired := Desired{Held: true}
	for _, obj := range owned {
		if kept := keep(in, obj); kept != nil {
			desired.Objects = append(desired.Objects, kept)
		}
	}
	return desired
}

// keep returns a copy of a held object without those who have been suspended or
// have left its team, or nil if it rests on a source that has been ended.
func keep(in Input, obj Object) Object {
	if _, unstamped := obj.GetAnnotations()[RememberedStamp]; unstamped && LocalKey(obj).Kind == KindNamespace {
		return nil // `zone-agent prune` has let it go.
	}
	subjects := slices.DeleteFunc(slices.Clone(Subjects(obj)), func(subject rbacv1.Subject) bool {
		return subject.Kind == rbacv1.UserKind && suspended(in, subject.Name)
	})
	for _, key := range Via(obj) {
		switch source := in.Get(key).(type) {
		case v1alpha1.Placed:
			if !active(in, source) {
				return nil
			}
		case Roster:
			subjects = Intersect(subjects, rosterSubjects(in, key, new(findings)))
			if len(subjects) == 0 {
				return nil
			}
		}
	}
	kept := Copy(obj)
	stamp(kept, in.Key.String())
	SetSubjects(kept, subjects)
	return kept
}

// addHeld keeps those of the source's bindings that rest on a missing source,
// as far as the terms still ask for them. Wanted says whether the source still
// asks for the TenantNamespace that a binding is in.
func (t terms) addHeld(in Input, desired *Desired, kind Kind, wanted func(Key) bool) {
	var made map[Key]bool
	for _, binding := range in.Find(kind, ByOwner, in.Key.String()) {
		via := Via(binding)
		if !slices.ContainsFunc(via, in.Held) {
			continue
		}
		if made == nil {
			made = map[Key]bool{}
			for _, obj := range desired.Objects {
				made[LocalKey(obj)] = true
			}
		}
		through, named := t.partyOf(binding)
		place := slices.DeleteFunc(via, func(key Key) bool { return key.Kind != KindTenantNamespace })
		if len(place) > 1 {
			place = Subtract(place, []Key{through})
		}
		if made[LocalKey(binding)] || !named || (len(place) > 0 && !wanted(place[0])) {
			continue
		}
		if kept := keep(in, binding); kept != nil {
			if through == (Key{}) {
				SetSubjects(kept, Intersect(Subjects(kept), t.parties[through]))
			}
			if end := Expiry(kept); !t.expires.IsZero() && (end.IsZero() || t.expires.Before(end)) {
				SetExpiry(kept, t.expires)
			}
			desired.Objects, desired.Held = append(desired.Objects, kept), true
		}
	}
}

func (t terms) partyOf(binding Object) (Key, bool) {
	for through := range t.parties {
		if binding.GetName() == t.name+partySuffix(through) {
			return through, true
		}
	}
	return Key{}, false
}

func anywhere(Key) bool { return true }

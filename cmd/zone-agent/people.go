package main

import (
	"cmp"
	"fmt"
	"slices"

	rbacv1 "k8s.io/api/rbac/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zone-agent/zone-agent/controllers/engine"
	"github.com/zone-agent/zone-agent/mappers"
)

// shift is a right that someone gains or loses.
type shift struct {
	// Change is "gain" or "loss".
	Change        string `json:"change"`
	mappers.Right `json:",inline"`
}

// shifts compares two states of a zone in people.
func shifts(before, after []client.Object) []shift {
	had, has := mappers.Rights(before), mappers.Rights(after)
	all := []shift{}
	for _, right := range mappers.Subtract(had, has) {
		all = append(all, shift{"loss", right})
	}
	for _, right := range mappers.Subtract(has, had) {
		all = append(all, shift{"gain", right})
	}
	slices.SortStableFunc(all, func(a, b shift) int { return cmp.Compare(a.Who, b.Who) })
	return all
}

// String returns a sentence such as "ana loses edit in acme-web".
func (s shift) String() string {
	who := map[string]string{rbacv1.GroupKind: "group ", rbacv1.ServiceAccountKind: "service account "}[s.Kind] + s.Who
	gain := s.Change == "gain"
	switch {
	case s.Group != "":
		return fmt.Sprintf("%s %s group %s", who, map[bool]string{true: "joins", false: "leaves"}[gain], s.Group)
	default:
		return fmt.Sprintf("%s %s %s in %s", who, map[bool]string{true: "gains", false: "loses"}[gain], s.Role, cmp.Or(s.Namespace, "the whole zone"))
	}
}

// applied returns the objects as they would be after the changes.
func applied(objects []client.Object, changes []engine.Change) []client.Object {
	replacement := map[mappers.Key]client.Object{}
	for _, change := range changes {
		replacement[change.Key()] = change.After
	}
	var result []client.Object
	for _, obj := range objects {
		if after, changed := replacement[mappers.LocalKey(obj)]; !changed {
			result = append(result, obj)
		} else if after != nil {
			result = append(result, after)
		}
	}
	return result
}

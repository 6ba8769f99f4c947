package engine

import (
	"slices"
	"testing"
	"time"

	"github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/component-helpers/auth/rbac/validation"
	"pgregory.net/rapid"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zone-agent/zone-agent/mappers"
	"github.com/zone-agent/zone-agent/test/property"
)

func TestEngine(t *testing.T) { property.RunSpecs(t, "engine") }

var noon = time.Date(2030, 1, 1, 12, 0, 0, 0, time.UTC)

var bindings = rapid.SliceOfDistinct(rapid.Custom(func(t *rapid.T) client.Object {
	binding := &rbacv1.RoleBinding{
		ObjectMeta: metav1.ObjectMeta{Namespace: "web", Name: rapid.SampledFrom([]string{"a", "b", "c"}).Draw(t, "name")},
		RoleRef:    rbacv1.RoleRef{Name: rapid.SampledFrom([]string{"edit", "view"}).Draw(t, "role")},
	}
	for _, user := range rapid.SliceOfDistinct(rapid.SampledFrom([]string{"ana", "bob", "eve"}), rapid.ID).Draw(t, "users") {
		binding.Subjects = append(binding.Subjects, rbacv1.Subject{Kind: rbacv1.UserKind, Name: user})
	}
	mappers.SetExpiry(binding, rapid.SampledFrom([]time.Time{{}, noon.Add(-time.Hour), noon.Add(time.Hour), noon.Add(3 * time.Hour)}).Draw(t, "expiry"))
	return binding
}), client.Object.GetName)

func rightsAt(at time.Time, objects []client.Object) []mappers.Right {
	return mappers.Rights(slices.DeleteFunc(slices.Clone(objects), func(obj client.Object) bool { return mappers.Expired(obj, at) }))
}

var _ = ginkgo.Describe("A plan", func() {
	property.Holds("first only takes away, then ends at what is wanted, and then has nothing to do", func(t *rapid.T, g Gomega) {
		zone, wanted := bindings.Draw(t, "zone"), bindings.Draw(t, "wanted")
		var desired []mappers.Object
		for _, obj := range wanted {
			desired = append(desired, obj)
		}
		plan := func() Changes { return compare(desired, zone, func(mappers.Key) client.Object { return nil }, noon) }
		apply := func(changes []Change) {
			for _, change := range changes {
				if zone = mappers.Subtract(zone, []client.Object{change.Before}); change.After != nil {
					zone = append(zone, change.After)
				}
			}
		}
		times, had := []time.Time{noon, noon.Add(2 * time.Hour), noon.Add(4 * time.Hour)}, slices.Clone(zone)

		apply(plan().Removals)
		for _, at := range times {
			g.Expect(mappers.Subtract(rightsAt(at, zone), mappers.Intersect(rightsAt(at, had), rightsAt(at, wanted)))).To(BeEmpty())
		}
		g.Expect(plan().Removals).To(BeEmpty())
		apply(plan().Additions)
		for _, at := range times {
			g.Expect(rightsAt(at, zone)).To(Equal(rightsAt(at, wanted)))
		}
		g.Expect(plan()).To(BeZero())
	})

	property.Holds("narrows a role to what both its versions allow", func(t *rapid.T, g Gomega) {
		some := func(least int, values ...string) *rapid.Generator[[]string] {
			return rapid.SliceOfNDistinct(rapid.SampledFrom(values), least, 2, rapid.ID)
		}
		rules := rapid.SliceOfN(rapid.Custom(func(t *rapid.T) rbacv1.PolicyRule {
			return rbacv1.PolicyRule{
				APIGroups: []string{""}, Verbs: some(1, "get", "list", "*").Draw(t, "verbs"),
				Resources: some(1, "pods", "secrets").Draw(t, "resources"), ResourceNames: some(0, "a", "b").Draw(t, "names"),
			}
		}), 0, 3)
		a, b := rules.Draw(t, "a"), rules.Draw(t, "b")
		for _, limit := range [][]rbacv1.PolicyRule{a, b} {
			_, beyond := validation.Covers(limit, commonRules(a, b))
			g.Expect(beyond).To(BeEmpty())
		}
		_, lost := validation.Covers(commonRules(a, slices.Concat(b, a)), a)
		g.Expect(lost).To(BeEmpty())
	})
})

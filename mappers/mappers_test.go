package mappers_test

import (
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/validation"
	"pgregory.net/rapid"

	"github.com/zone-agent/zone-agent/apis/v1alpha1"
	. "github.com/zone-agent/zone-agent/mappers"
	"github.com/zone-agent/zone-agent/test/objects"
	"github.com/zone-agent/zone-agent/test/property"
)

func TestMappers(t *testing.T) { property.RunSpecs(t, "mappers") }

// emptyZone is an OpenShift zone that has nothing, and in which some users are suspended.
type emptyZone struct{ suspended []string }

func (emptyZone) Get(Key) Object                     { return nil }
func (emptyZone) Find(Kind, string, string) []Object { return nil }
func (z emptyZone) Suspended(name string) bool       { return slices.Contains(z.suspended, name) }
func (emptyZone) Held(Key) bool                      { return false }
func (emptyZone) Groups() GroupAPI                   { return GroupsServed }

var (
	// A small alphabet makes near misses likely.
	label      = rapid.StringMatching(`[ab](-?[ab]){0,3}`)
	objectName = rapid.OneOf(rapid.StringMatching(`[ab]([-.]?[ab]){0,3}`), rapid.StringMatching(`(a{60}\.){4}[ab]{9}`))
	keys       = rapid.Custom(func(t *rapid.T) Key {
		return Key{Kind: rapid.SampledFrom([]Kind{KindTeam, KindTenant}).Draw(t, "kind"), Namespace: rapid.OneOf(rapid.Just(""), label).Draw(t, "namespace"), Name: objectName.Draw(t, "name")}
	})
)

var _ = Describe("A stamp", func() {
	DescribeTable("keeps its stored form", func(key Key, text string) {
		Expect(key.String()).To(Equal(text))
		parsed, ok := ParseKey(text)
		Expect(ok).To(BeTrue())
		Expect(parsed).To(Equal(key))
	}, Entry(nil, Key{KindTeam, "acme", "devs"}, "Team/acme/devs"), Entry(nil, Key{KindTenant, "", "acme"}, "Tenant/acme"))

	DescribeTable("is not read from", func(text string) {
		_, ok := ParseKey(text)
		Expect(ok).To(BeFalse())
	}, Entry(nil, ""), Entry(nil, "Team"), Entry(nil, "Team//devs"), Entry(nil, "/acme/devs"), Entry(nil, "Team/a/b/c"))

	It("keeps the stored form of what an object rests on", func() {
		obj := &metav1.ObjectMeta{Annotations: map[string]string{"zoneagent.dev/via": "Team/acme/a,b Tenant/acme"}}
		Expect(Via(obj)).To(Equal([]Key{{KindTeam, "acme", "a"}, {KindTeam, "acme", "b"}, {KindTenant, "", "acme"}}))
	})

	property.Holds("gives back every source that an object rests on", func(t *rapid.T, g Gomega) {
		sources, obj := rapid.SliceOfDistinct(keys, rapid.ID).Draw(t, "sources"), &metav1.ObjectMeta{}
		SetVia(obj, sources)
		g.Expect(Via(obj)).To(ConsistOf(sources))
	})

	It("takes an expiry that cannot be read for passed", func() {
		Expect(Expired(&metav1.ObjectMeta{Annotations: map[string]string{v1alpha1.ExpiryAnnotation: "never"}}, time.Now())).To(BeTrue())
	})
})

var _ = Describe("Derived names", func() {
	property.Holds("are valid, and differ for different sources", func(t *rapid.T, g Gomega) {
		type source struct{ first, second string }
		seen := map[string]bool{}
		for _, s := range rapid.SliceOfDistinct(rapid.Custom(func(t *rapid.T) source { return source{label.Draw(t, "label"), objectName.Draw(t, "name")} }), rapid.ID).Draw(t, "sources") {
			key := Key{KindTeam, s.first, s.second}
			g.Expect(GroupSource(GroupName(key))).To(Equal(key))
			offer := OfferName(s.second, s.first)
			g.Expect(validation.IsDNS1123Subdomain(offer)).To(BeEmpty())
			for _, name := range []string{GroupName(key), RequestName(key), offer} {
				g.Expect(seen).NotTo(HaveKey(name))
				seen[name] = true
			}
		}
	})

	property.Holds("make a valid User of any username", func(t *rapid.T, g Gomega) {
		a, b := rapid.String().Draw(t, "a"), rapid.String().Draw(t, "b")
		g.Expect(validation.IsDNS1123Subdomain(UserName(a))).To(BeEmpty())
		if a != b {
			g.Expect(UserName(a)).NotTo(Equal(UserName(b)))
		}
	})
})

var _ = Describe("Membership", func() {
	property.Holds("keeps every usable member and nobody else, in any order, within a message's length", func(t *rapid.T, g Gomega) {
		usable := rapid.SliceOf(label).Draw(t, "usable")
		unusable := rapid.SliceOf(rapid.StringMatching(`|\.|\.\.|~|system:.*|b64:c3lzdGVtOmFkbWlu|[^b].{0,900}[/%:].*|gone|b64:Z29uZQ==`)).Draw(t, "unusable")
		team, config := objects.Team("acme", "devs", rapid.Permutation(slices.Concat(usable, unusable)).Draw(t, "members")...), DefaultConfig()
		desired := Desire(Input{View: emptyZone{[]string{"gone"}}, Config: &config, Key: KeyOf(KindTeam, team)}, Typed(Membership), team)
		var names []string
		for _, subject := range Subjects(desired.Objects[0]) {
			names = append(names, subject.Name)
		}
		g.Expect(names).To(Equal(slices.Compact(slices.Sorted(slices.Values(usable)))))
		g.Expect(len(desired.Message)).To(BeNumerically("<=", v1alpha1.MaxMessageLength))
		g.Expect(utf8.ValidString(desired.Message)).To(BeTrue())
	})
})

var _ = property.Holds("A zoneSelector matches as Kubernetes' own selectors do", func(t *rapid.T, g Gomega) {
	key, value := rapid.SampledFrom([]string{"a", "b", v1alpha1.ZoneLabel}), rapid.SampledFrom([]string{"x", "y"})
	zone := &v1alpha1.Zone{ObjectMeta: metav1.ObjectMeta{Name: value.Draw(t, "name"), Labels: rapid.MapOf(key, value).Draw(t, "labels")}}
	ours, theirs := v1alpha1.ZoneSelector{MatchLabels: map[string]v1alpha1.LabelValue{}}, metav1.LabelSelector{MatchLabels: rapid.MapOfN(key, value, 0, 1).Draw(t, "match")}
	for k, v := range theirs.MatchLabels {
		ours.MatchLabels[k] = v1alpha1.LabelValue(v)
	}
	for _, operator := range rapid.SliceOfN(rapid.SampledFrom([]metav1.LabelSelectorOperator{"In", "NotIn", "Exists", "DoesNotExist"}), 0, 2).Draw(t, "operators") {
		a, b := v1alpha1.ZoneRequirement{Key: key.Draw(t, "key"), Operator: operator}, metav1.LabelSelectorRequirement{Operator: operator}
		if b.Key = a.Key; strings.HasSuffix(string(operator), "In") {
			b.Values = []string{value.Draw(t, "value")}
			a.Values = []v1alpha1.LabelValue{v1alpha1.LabelValue(b.Values[0])}
		}
		ours.MatchExpressions, theirs.MatchExpressions = append(ours.MatchExpressions, a), append(theirs.MatchExpressions, b)
	}
	selector, err := metav1.LabelSelectorAsSelector(&theirs)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(Matches(ours, zone)).To(Equal(selector.Matches(labels.Merge(zone.Labels, labels.Set{v1alpha1.ZoneLabel: zone.Name}))))
})

var _ = Describe("An offer", func() {
	memory := func(bytes int64) corev1.ResourceList {
		return corev1.ResourceList{"memory": *resource.NewQuantity(bytes, resource.BinarySI)}
	}

	property.Holds("is the share of what is free, rounded down and never negative", func(t *rapid.T, g Gomega) {
		total, used, percent := rapid.Int64Range(0, 1<<55).Draw(t, "total"), rapid.Int64Range(0, 1<<55).Draw(t, "used"), rapid.IntRange(0, 100).Draw(t, "percent")
		shared := Share(memory(total), memory(used), percent)["memory"]
		g.Expect(shared.Value()).To(Equal(max(0, total-used) * int64(percent) / 100))
	})

	DescribeTable("is published again when it moves by 5%", func(before, after int, moved bool) {
		Expect(Moved(Share(memory(int64(before)), nil, 100), Share(memory(int64(after)), nil, 100))).To(Equal(moved))
	}, Entry(nil, 100, 104, false), Entry(nil, 100, 105, true), Entry(nil, 100, 95, true), Entry(nil, 0, 1, true), Entry(nil, 0, 0, false))
})

var _ = Describe("A grant", func() {
	It("is bound although it ends after the last year that its binding can spell", func() {
		grant, config := objects.ClusterGrant("g", "view", objects.ToUser("ana")), DefaultConfig()
		grant.Spec.ExpiresAt = objects.At(time.Date(9999, time.December, 31, 23, 59, 59, 0, time.FixedZone("", -3600)))
		in := Input{View: emptyZone{}, Config: &config, Zone: &v1alpha1.Zone{}, Now: time.Date(2030, time.January, 1, 0, 0, 0, 0, time.UTC)}
		Expect(Expiry(ClusterAccessGrant(in, grant).Objects[0]).Year()).To(Equal(9999))
	})
})

package suite_test

import (
	"encoding/json"
	"slices"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	authorizationv1 "k8s.io/api/authorization/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zone-agent/zone-agent/apis/v1alpha1"
	"github.com/zone-agent/zone-agent/internal/fleet"
	"github.com/zone-agent/zone-agent/mappers"
	"github.com/zone-agent/zone-agent/test/harness"
	. "github.com/zone-agent/zone-agent/test/objects"
)

// What specs do to the clusters, and ask of them.

type action = authorizationv1.ResourceAttributes

func create(objects ...client.Object) {
	GinkgoHelper()
	for _, obj := range objects {
		Expect(control.Create(ctx, obj)).To(Succeed())
	}
}

// plant makes someone else's object in a zone, for the running spec.
func plant[T client.Object](zone *harness.Zone, obj T) T {
	GinkgoHelper()
	Expect(zone.Create(ctx, obj)).To(Succeed())
	if _, slow := client.Object(obj).(*corev1.Namespace); !slow {
		DeferCleanup(func() error { return client.IgnoreNotFound(zone.Delete(ctx, obj)) })
	}
	return obj
}

func remove(objects ...client.Object) {
	GinkgoHelper()
	for _, obj := range objects {
		Expect(client.IgnoreNotFound(control.Delete(ctx, obj))).To(Succeed())
	}
}

// read returns an object as it is now, or nil.
func read[T client.Object](cluster client.Client, obj T) (fresh T) {
	GinkgoHelper()
	gvk, err := cluster.GroupVersionKindFor(obj)
	Expect(err).NotTo(HaveOccurred())
	made, err := cluster.Scheme().New(gvk)
	Expect(err).NotTo(HaveOccurred())
	if err = cluster.Get(ctx, client.ObjectKeyFromObject(obj), made.(T)); apierrors.IsNotFound(err) {
		return fresh
	}
	Expect(err).NotTo(HaveOccurred())
	return made.(T)
}

// now is read, for Eventually.
func now[T client.Object](cluster client.Client, obj T) func() T {
	return func() T { return read(cluster, obj) }
}

func edit[T client.Object](cluster client.Client, obj T, change func(T)) {
	GinkgoHelper()
	backoff := retry.DefaultRetry
	backoff.Steps = 200
	Expect(retry.RetryOnConflict(backoff, func() error {
		before := read(cluster, obj)
		after := mappers.Copy(before)
		change(after)
		return cluster.Patch(ctx, after, client.MergeFromWithOptions(before, client.MergeFromWithOptimisticLock{}))
	})).To(Succeed())
}

func setMembers(team *v1alpha1.Team, users ...string) {
	GinkgoHelper()
	edit(control, team, func(t *v1alpha1.Team) { t.Spec.UserRefs = Refs(users...) })
}

func annotate(cluster client.Client, obj client.Object, key, value string) {
	GinkgoHelper()
	edit(cluster, obj, func(o client.Object) { o.SetAnnotations(with(o.GetAnnotations(), key, value)) })
}

func with(m map[string]string, key, value string) map[string]string {
	if m == nil {
		m = map[string]string{}
	}
	m[key] = value
	return m
}

// force deletes objects without waiting for the zones whose agents are stopped. The others
// release them first: one that lagged would find them vanished, and might hold its orphans too.
func force(objects ...client.Object) {
	GinkgoHelper()
	remove(objects...)
	for _, obj := range objects {
		for _, zone := range zones {
			if zone.Agent.Running() {
				Eventually(finalizers(obj)).ShouldNot(ContainElement(finalizerOf(zone)))
			}
		}
		Expect(client.IgnoreNotFound(control.Patch(ctx, mappers.Copy(obj), client.RawPatch("application/merge-patch+json", []byte(`{"metadata":{"finalizers":null}}`))))).To(Succeed())
	}
}

func zoneObject(zone *harness.Zone) *v1alpha1.Zone {
	return read(control, &v1alpha1.Zone{ObjectMeta: Meta("", zone.Name)})
}

// settle waits until the zones, or all of them, have applied all that is upstream.
func settle(which ...*harness.Zone) {
	GinkgoHelper()
	if len(which) == 0 {
		which = zones
	}
	Eventually(func(g Gomega) {
		for _, zone := range which {
			pod := zone.Agent.Pod()
			g.Expect(pod.Probe(ctx, "/readyz")).To(Succeed(), zone.Name)
			g.Expect(pod.Metric(ctx, "zoneagent_pending_sources")).To(BeZero(), zone.Name)
			object := zoneObject(zone)
			state, err := fleet.Read(ctx, control, fleet.MembershipOf([]v1alpha1.Zone{*object}), "")
			g.Expect(err).NotTo(HaveOccurred())
			g.Expect(state.Target.Reached(object, time.Now())).To(HaveField("Reason", fleet.ReasonReady))
		}
	}).WithPolling(100 * time.Millisecond).Should(Succeed())
}

// restart replaces a workload's pod with one that has further arguments, until the spec ends.
func restart(workload *harness.Workload, args ...string) {
	GinkgoHelper()
	workload.Kill()
	Expect(workload.Start(ctx, args...)).To(Succeed())
	if len(args) > 0 {
		DeferCleanup(workload.Kill)
	}
}

// configure upgrades a zone's chart with a config, until the spec ends.
func configure(zone *harness.Zone, config string) {
	GinkgoHelper()
	Expect(zone.Configure(config)).To(Succeed())
	restart(zone.Agent)
	DeferCleanup(func() {
		Expect(clusters.StartAll(ctx)).To(Succeed())
		deleteEverything()
		zone.Agent.Kill()
		Expect(zone.Configure("{}")).To(Succeed())
	})
}

// workspace gives the organization a Tenant, and the namespace ORG-web, whose name it returns.
func workspace(admins ...v1alpha1.Subject) string {
	create(Tenant(org, admins...), TenantNamespace(org, "web"))
	return org + "-web"
}

func role(zone *harness.Zone, user, namespace string, claims ...string) func() (string, error) {
	return func() (string, error) { return zone.RoleOf(ctx, user, namespace, claims...) }
}

// expectRole waits for the API server of each zone to answer with the role.
func expectRole(user, namespace, expected string, which ...*harness.Zone) {
	GinkgoHelper()
	if len(which) == 0 {
		which = zones
	}
	for _, zone := range which {
		Eventually(role(zone, user, namespace)).Should(Equal(expected), "%s in %s of %s", user, namespace, zone.Name)
	}
}

func can(zone *harness.Zone, user string, what action) func() (bool, error) {
	return func() (bool, error) { return zone.Can(ctx, user, what) }
}

// entry returns a zone's answer to the source as it is now, or the empty entry.
func entry(zone *harness.Zone, source v1alpha1.Placed) func() v1alpha1.ZoneEntry {
	return func() v1alpha1.ZoneEntry {
		fresh := read(control, source)
		for _, e := range fresh.Entries() {
			if e.Name == zone.Name && e.ObservedGeneration == fresh.GetGeneration() {
				return e
			}
		}
		return v1alpha1.ZoneEntry{}
	}
}

func answer(state v1alpha1.State, words string) OmegaMatcher {
	return And(HaveField("State", state), HaveField("Message", ContainSubstring(words)))
}

func finalizers(obj client.Object) func() []string {
	return func() []string {
		if fresh := read(control, obj); fresh != nil {
			return fresh.GetFinalizers()
		}
		return nil
	}
}

func finalizerOf(zone *harness.Zone) string { return "zoneagent.dev/zone-" + zone.Name }

func condition(conditions []metav1.Condition, name string) metav1.Condition {
	if found := meta.FindStatusCondition(conditions, name); found != nil {
		return *found
	}
	return metav1.Condition{}
}

func zoneCondition(zone *harness.Zone, name string) func() metav1.Condition {
	return func() metav1.Condition { return condition(zoneObject(zone).Status.Conditions, name) }
}

// events returns the Events on an upstream object, as "Type Reason: message".
func events(obj client.Object) func() []string {
	return func() (lines []string) {
		var list corev1.EventList
		Expect(control.List(ctx, &list, client.MatchingFields{"involvedObject.uid": string(obj.GetUID())})).To(Succeed())
		for _, event := range list.Items {
			lines = append(lines, event.Type+" "+event.Reason+": "+event.Message)
		}
		return lines
	}
}

func metric(workload *harness.Workload, name string, labels ...string) func() (float64, error) {
	return func() (float64, error) { return workload.Pod().Metric(ctx, "zoneagent_"+name, labels...) }
}

func logOf(workload *harness.Workload) func() string {
	return func() string { return newLog(workload.Pod()) }
}

type accessLine struct{ Msg, Who, What, Where, Source string }

// accessLog returns the gains and losses that a zone's pods have logged during the spec.
func accessLog(zone *harness.Zone) func() []accessLine {
	return func() (lines []accessLine) {
		for _, pod := range zone.Agent.Pods {
			for text := range strings.Lines(newLog(pod)) {
				var line accessLine
				if json.Unmarshal([]byte(text), &line) == nil && strings.HasPrefix(line.Msg, "access ") {
					lines = append(lines, line)
				}
			}
		}
		return lines
	}
}

// countWrites returns a function for a zone's writes from now on, but for its heartbeat and its election.
func countWrites(zone *harness.Zone) func() []harness.Call {
	zone.Upstream.Forget()
	zone.Agent.Tap.Forget()
	return func() []harness.Call {
		return slices.DeleteFunc(append(zone.Upstream.Calls(), zone.Agent.Tap.Calls()...), func(c harness.Call) bool {
			return !c.Writes() || c.Resource == "zones" || c.Namespace == harness.Namespace
		})
	}
}

// failing answers the calls that have one of the verbs, on a resource or on any, with a status.
func failing(status int, resource string, verbs ...string) harness.Fault {
	return func(c harness.Call) int {
		if slices.Contains(verbs, c.Verb) && c.Resource != "leases" && (resource == "" || strings.Trim(c.Resource+"/"+c.Subresource, "/") == resource) {
			return status
		}
		return harness.Pass
	}
}

// tried waits until a tap has seen a call.
func tried(tap *harness.Tap, verb, resource string) {
	GinkgoHelper()
	Eventually(tap.Calls).Should(ContainElement(And(HaveField("Verb", verb), HaveField("Resource", resource))))
}

func roleRef(name string) rbacv1.RoleRef {
	return rbacv1.RoleRef{APIGroup: rbacv1.GroupName, Kind: "ClusterRole", Name: name}
}

func binding(namespace, name, role, kind, who string) *rbacv1.RoleBinding {
	return &rbacv1.RoleBinding{ObjectMeta: Meta(namespace, name), RoleRef: roleRef(role), Subjects: []rbacv1.Subject{{Kind: kind, Name: who}}}
}

func clusterBinding(name, role, kind, who string) *rbacv1.ClusterRoleBinding {
	return &rbacv1.ClusterRoleBinding{ObjectMeta: Meta("", name), RoleRef: roleRef(role), Subjects: []rbacv1.Subject{{Kind: kind, Name: who}}}
}

func exit(code int) OmegaMatcher { return HaveField("Code", code) }

func stdout(words string) OmegaMatcher { return HaveField("Stdout", ContainSubstring(words)) }

func stderr(words string) OmegaMatcher { return HaveField("Stderr", ContainSubstring(words)) }

// oneLine matches a command that fails with one line that has the words.
func oneLine(words string) OmegaMatcher {
	return And(Not(exit(0)), stderr(words), HaveField("Stderr", MatchRegexp(`^error: [^\n]+\n$`)))
}

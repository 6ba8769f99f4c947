package faults_test

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	authorizationv1 "k8s.io/api/authorization/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zone-agent/zone-agent/apis/v1alpha1"
	"github.com/zone-agent/zone-agent/test/harness"
)

// checkInvariants looks at what must hold at every moment. It reads each zone
// before and after the control cluster, and judges only objects that stayed the same.
func (r *run) checkInvariants() {
	before := map[string]bool{}
	for _, zone := range clusters.Zones {
		for _, l := range r.readLocal(zone) {
			before[string(l.GetUID())+l.GetResourceVersion()] = true
		}
	}
	u := r.readUpstream()
	for _, zone := range clusters.Zones {
		for _, l := range r.readLocal(zone) {
			if !before[string(l.GetUID())+l.GetResourceVersion()] {
				continue
			}
			what := fmt.Sprintf("%s in %s, with %v", nameOf(l.Object), zone.Name, l.users)
			for _, source := range l.sources {
				held := u.byName[source] != nil && slices.Contains(u.byName[source].GetFinalizers(), "zoneagent.dev/zone-"+zone.Name)
				Expect(held || r.forced[source]).To(BeTrue(), "access lives without its finalizer on %s: %s", source, what)
			}
			Expect(r.broken(u, u.zones[zone.Name], l)).To(BeEmpty(), "confirmed early: %s", what)
		}
	}
}

// broken returns the confirmations that a local object belies.
func (r *run) broken(u upstream, zone *v1alpha1.Zone, l local) (promises []string) {
	applied := func(obj client.Object) bool {
		version, _ := strconv.Atoi(obj.GetResourceVersion())
		return slices.ContainsFunc(zone.Status.Kinds, func(k v1alpha1.KindStatus) bool {
			upTo, _ := strconv.Atoi(k.AppliedResourceVersion)
			return k.Kind == kindOf(obj) && upTo >= version
		})
	}
	for _, name := range slices.DeleteFunc(slices.Clone(l.users), func(name string) bool { return name == intruder }) {
		if user, ok := u.byName["User/"+name].(*v1alpha1.User); ok && user.Spec.Suspended && applied(user) {
			promises = append(promises, "the suspension of "+name)
		}
		for _, source := range l.sources {
			team, ok := u.byName[source].(*v1alpha1.Team)
			if ok && applied(team) && (team.DeletionTimestamp != nil || !slices.Contains(team.Spec.UserRefs, v1alpha1.UserRef{Name: name})) {
				promises = append(promises, "the removal of "+name+" from "+source)
			}
		}
	}
	if grant, ok := u.byName[l.sources[0]].(*v1alpha1.AccessGrant); ok && l.role != string(grant.Spec.Role) {
		answered := slices.ContainsFunc(grant.Entries(), func(e v1alpha1.ZoneEntry) bool {
			return e.Name == zone.Name && e.ObservedGeneration == grant.Generation && e.State != v1alpha1.StateBlocked
		})
		if answered || applied(grant) {
			promises = append(promises, "the new role of "+l.sources[0])
		}
	}
	for record, created := range r.operations {
		request, ok := u.byName[nameOf(created)].(*v1alpha1.OperationRequest)
		if ok && request.Status.Phase == v1alpha1.PhaseCompleted && request.Status.SupersededBy == "" && strings.HasPrefix(l.sources[0], "AccessGrant/"+record) &&
			(request.Spec.Action == v1alpha1.ActionDeprive || l.role != string(request.Spec.Role.ClusterRole())) {
			promises = append(promises, nameOf(request))
		}
	}
	return promises
}

// checkUntouched covers the whole run, because a version or a tap forgets nothing.
func (r *run) checkUntouched() {
	for _, zone := range clusters.Zones {
		for _, planted := range r.foreign[zone] {
			now := planted.DeepCopyObject().(client.Object)
			Expect(zone.Get(ctx, client.ObjectKeyFromObject(now), now)).To(Succeed())
			Expect(now.GetResourceVersion()).To(Equal(planted.GetResourceVersion()), "someone else's %s in %s was changed", nameOf(now), zone.Name)
		}
		for _, call := range zone.Agent.Tap.Calls() {
			if call.Verb == "delete" && call.Resource == "namespaces" && strings.HasPrefix(call.Name, r.prefix) {
				Expect(r.discarded).To(HaveKey(call.Name), "a retained namespace was deleted in %s", zone.Name)
			}
		}
	}
}

func (r *run) checkAtRest() {
	By("waiting for rest")
	Eventually(func(g Gomega) {
		Expect(clusters.StartAll(ctx)).To(Succeed()) // One that lost its Lease has ended, and a kubelet would restart it.
		r.checkInvariants()
		r.handOver()
		g.Expect(r.unfinished()).To(BeEmpty())
		versions := r.versions()
		g.Expect(r.differences()).To(BeEmpty(), "access differs from the model")
		g.Expect(writesWithin(500*time.Millisecond)).To(BeEmpty(), "writes do not stop")
		g.Expect(r.versions()).To(Equal(versions))
	}).Should(Succeed())
}

func (r *run) versions() (versions []string) {
	for _, obj := range r.readUpstream().all {
		versions = append(versions, nameOf(obj)+"@"+obj.GetResourceVersion())
	}
	return versions
}

// handOver does the zone admin's part for the namespaces of a Tenant that was deleted and made again.
func (r *run) handOver() {
	u := r.readUpstream()
	for _, zone := range clusters.Zones {
		for _, org := range r.organizations {
			var namespaces corev1.NamespaceList
			Expect(zone.List(ctx, &namespaces, client.MatchingLabels{"zoneagent.dev/organization": org})).To(Succeed())
			for _, namespace := range namespaces.Items {
				marks, tenant := namespace.Annotations, u.byName["Tenant/"+org]
				if tenant != nil && marks["zoneagent.dev/tenant-uid"] != string(tenant.GetUID()) && marks["zoneagent.dev/source"]+marks["zoneagent.dev/adopt"] == "" {
					Expect(client.IgnoreNotFound(zone.Patch(ctx, &namespace,
						client.RawPatch(types.MergePatchType, fmt.Appendf(nil, `{"metadata":{"annotations":{"zoneagent.dev/adopt":%q}}}`, org))))).To(Succeed())
				}
			}
		}
	}
}

// unfinished returns what is still under way: deletions, agents' backlogs, DeleteRequests and Deprives.
func (r *run) unfinished() (names []string) {
	for _, obj := range r.readUpstream().all {
		request, isRequest := obj.(v1alpha1.Request)
		operation, _ := obj.(*v1alpha1.OperationRequest)
		// A Grant may wait for ever, for a namespace that cannot be had.
		mustEnd := isRequest && (operation == nil || (operation.Spec.Action == v1alpha1.ActionDeprive && operation.Status.SupersededBy == ""))
		if obj.GetDeletionTimestamp() != nil || (isRequest && request.Progress().Phase == "") || (mustEnd && request.Progress().Phase == v1alpha1.PhaseProcessing) {
			names = append(names, fmt.Sprintf("%s %v %+v", nameOf(obj), obj.GetFinalizers(), request))
		}
	}
	for _, zone := range clusters.Zones {
		if pending, err := zone.Agent.Pod().Metric(ctx, "zoneagent_pending_sources"); pending > 0 || err != nil {
			names = append(names, fmt.Sprintf("%s has %v pending: %v", zone.Name, pending, err))
		}
	}
	return names
}

// writesWithin leaves out heartbeats and elections.
func writesWithin(span time.Duration) (writes []harness.Call) {
	since, taps := time.Now(), []*harness.Tap{clusters.Controller.Tap}
	time.Sleep(span)
	for _, zone := range clusters.Zones {
		taps = append(taps, zone.Upstream, zone.Agent.Tap)
	}
	for _, tap := range taps {
		writes = append(writes, slices.DeleteFunc(tap.Calls(), func(c harness.Call) bool {
			return c.At.Before(since) || !c.Writes() || c.Resource == "zones" || c.Namespace == harness.Namespace
		})...)
	}
	return writes
}

// differences asks each zone's API server every question that the model can answer.
func (r *run) differences() (found []string) {
	principals := []principal{{name: intruder}, {name: "system:admin"}, {name: "someone", claim: claim}}
	for _, user := range r.users {
		principals = append(principals, principal{name: user})
	}
	for _, org := range r.organizations {
		principals = append(principals, principal{name: "system:serviceaccount:" + org + "-web:" + account})
	}
	u := r.readUpstream()
	for _, zone := range clusters.Zones {
		m := model{u, u.zones[zone.Name], zone.OpenShift}
		compare := func(question string, actual, expected string, err error) {
			if actual != expected || err != nil {
				found = append(found, fmt.Sprintf("%s: %s: %q instead of %q (%v)", zone.Name, question, actual, expected, err))
			}
		}
		for _, p := range principals {
			groups, err := zone.GroupsOf(ctx, p.name)
			compare("groups", "", "", err)
			if p.claim != "" {
				groups = append(groups, p.claim)
			}
			for _, org := range r.organizations {
				for _, name := range namespaceNames {
					role, err := zone.Role(ctx, p.name, groups, org+"-"+name)
					compare(p.name+" in "+org+"-"+name, role, m.role(p, org, name), err)
				}
			}
		}
		for _, org := range r.organizations {
			allowed, err := zone.Allows(ctx, org, nil, authorizationv1.ResourceAttributes{Verb: "get", Group: "metrics.liqo.io", Resource: "scrape", Name: org})
			compare(org+" scrapes", strconv.FormatBool(allowed), strconv.FormatBool(m.scrapes(org)), err)
		}
	}
	return found
}

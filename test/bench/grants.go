package main

import (
	"cmp"
	"fmt"
	"time"

	rbacv1 "k8s.io/api/rbac/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zone-agent/zone-agent/apis/v1alpha1"
	"github.com/zone-agent/zone-agent/mappers"
	. "github.com/zone-agent/zone-agent/test/objects"
)

// grants is a control cluster of equal organizations, and one plain zone. The counts are for each organization.
type grants struct {
	organizations, namespaces, teams, grants int
	goal                                     float64
}

func (g grants) tenant(i int) *v1alpha1.Tenant { return Tenant(organization(i)) }

func (g grants) namespace(i int) *v1alpha1.TenantNamespace {
	return TenantNamespace(organization(i/g.namespaces), fmt.Sprint("ns", i%g.namespaces))
}

func (g grants) team(i int) *v1alpha1.Team {
	return Team(organization(i/g.teams), fmt.Sprint("team", i%g.teams), people(i, teamSize)...)
}

func (g grants) grant(i int) *v1alpha1.AccessGrant {
	n := i % g.grants
	return Grant(organization(i/g.grants), fmt.Sprint("grant", n), "edit", fmt.Sprint("ns", n%g.namespaces), ToTeam(fmt.Sprint("team", n%g.teams)))
}

func (g grants) seed(b *bench) {
	b.create(b.Control, g.organizations, func(i int) client.Object { return Namespace(organization(i)) })
	b.create(b.Control, g.organizations, func(i int) client.Object { return g.tenant(i) })
	b.create(b.Control, g.organizations*g.namespaces, func(i int) client.Object { return g.namespace(i) })
	b.create(b.Control, g.organizations*g.teams, func(i int) client.Object { return g.team(i) })
	b.create(b.Control, g.organizations*g.grants, func(i int) client.Object { return g.grant(i) })
}

func subjects(users ...string) []rbacv1.Subject {
	all := make([]rbacv1.Subject, len(users))
	for i, user := range users {
		all[i] = rbacv1.Subject{Kind: rbacv1.UserKind, Name: user}
	}
	return all
}

func roleRef(name string) rbacv1.RoleRef { return rbacv1.RoleRef{Kind: "ClusterRole", Name: name} }

// revocation times edits of the first team, until the last of its bindings has changed.
func (g grants) revocation(b *bench, between func(left int)) time.Duration {
	changes, named := b.watch(b.zone, &rbacv1.RoleBindingList{}), g.grants/g.teams
	defer changes.Stop()
	samples := 19
	if named > 100 {
		samples = 3
	}
	return median(samples, 200*time.Millisecond, func(i int) time.Duration {
		return timed(func() {
			must(teams{perOrganization: g.teams}.resize(b, 0, teamSize-1-i))
			between(teamSize - 1 - i)
			await(changes, named, func(binding *rbacv1.RoleBinding) bool { return len(binding.Subjects) == teamSize-1-i })
		})
	})
}

func (g grants) floor(b *bench) (sync spending, revocation time.Duration) {
	b.start(1, false, usualDelay)
	g.seed(b)
	upstream, bindings := b.asZone(), make([]*rbacv1.RoleBinding, g.organizations*g.grants)
	spent := b.meter()
	parallel(g.organizations, func(i int) error {
		return b.mirror(upstream, g.tenant(i), &rbacv1.ClusterRole{ObjectMeta: Meta("", organization(i))})
	})
	parallel(g.organizations*g.teams, func(i int) error { return b.mirror(upstream, g.team(i)) })
	parallel(g.organizations*g.namespaces, func(i int) error {
		source := g.namespace(i)
		return b.mirror(upstream, source, Namespace(source.Namespace+"-"+source.Name))
	})
	parallel(len(bindings), func(i int) error {
		source := g.grant(i)
		bindings[i] = &rbacv1.RoleBinding{
			ObjectMeta: Meta(source.Namespace+"-"+source.Spec.Namespaces[0], source.Name), RoleRef: roleRef("edit"),
			Subjects: subjects(people(i/g.grants*g.teams+i%g.teams, teamSize)...),
		}
		return b.mirror(upstream, source, bindings[i])
	})
	sync = spent()
	edits := b.watch(upstream, &v1alpha1.TeamList{})
	defer edits.Stop()
	return sync, g.revocation(b, func(left int) {
		await(edits, 1, always[client.Object])
		parallel(g.grants/g.teams, func(i int) error {
			bindings[i*g.teams].Subjects = subjects(people(0, left)...)
			return b.zone.Update(b.ctx, bindings[i*g.teams])
		})
	})
}

func (g grants) run(b *bench) {
	syncFloor, revocationFloor := g.floor(b)
	b.start(1, false, usualDelay)
	g.seed(b)
	b.startAgent()
	spent := b.meter()
	b.profileFor(b.zone.Agent.Pod(), syncFloor.Duration)
	b.settle(g.organizations * (1 + g.namespaces + g.grants))
	b.firstSync(spent(), syncFloor, g.goal)
	b.figure("writes ÷ the floor's", b.writes(b.zone)/float64(g.organizations*(3*(1+g.namespaces+g.grants)+g.teams)), "", noGoal)
	b.beside(fmt.Sprintf("revocation in %d bindings", g.grants/g.teams), g.revocation(b, func(int) {}), revocationFloor, g.goal)
	b.figure("peak memory", usage(b.zone.Agent.Pod()).PeakMiB, "MiB", noGoal)
}

// wholeZone times the kinds that end in ClusterRoleBindings, at two sizes.
func wholeZone(b *bench) {
	for _, n := range []int{50, 500} {
		request := func(i int) client.Object {
			return ResourceRequest("default", fmt.Sprint("request", i), fmt.Sprint("cluster", i))
		}
		grant := func(i int) client.Object {
			return ClusterGrant(fmt.Sprint("grant", i), "view", ToUser(people(i, 1)[0]))
		}
		binding := func(name string) client.Object {
			return &rbacv1.ClusterRoleBinding{ObjectMeta: Meta("", name), RoleRef: roleRef("view"), Subjects: subjects(name)}
		}
		seed := func() {
			b.start(1, false, usualDelay)
			b.create(b.Control, n, request)
			b.create(b.Control, n, grant)
		}
		seed()
		upstream := b.asZone()
		floor := timed(func() {
			parallel(2*n, func(i int) error {
				if i >= n {
					return b.mirror(upstream, grant(i-n), binding(grant(i-n).GetName()))
				}
				source := request(i)
				return cmp.Or(b.mirror(upstream, source, &rbacv1.ClusterRole{ObjectMeta: Meta("", source.GetName())}, binding(source.GetName())),
					upstream.Create(b.ctx, mappers.Offer(source, b.zone.Name, mappers.Amounts{})))
			})
		})
		seed()
		offers := b.watch(b.Control, &v1alpha1.ResourceOfferList{})
		started := b.startAgent()
		await(offers, n, always[client.Object])
		offers.Stop()
		b.settle(2 * n)
		b.beside(fmt.Sprintf("first sync of %d of each, with offers", n), time.Since(started), floor, 0)
	}
}

package main

import (
	"cmp"
	"crypto/sha256"
	"encoding/base32"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"time"

	userv1 "github.com/openshift/api/user/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zone-agent/zone-agent/apis"
	appuiov1 "github.com/zone-agent/zone-agent/apis/appuio/v1"
	"github.com/zone-agent/zone-agent/test/harness"
	. "github.com/zone-agent/zone-agent/test/objects"
)

const teamSize = 20

// teams is a control cluster of teams, and one zone that has Groups.
type teams struct {
	count, perOrganization int
	delay                  time.Duration
	api                    apis.MembershipAPI
	// The goals are ratios to the floor. Without syncGoal, the scenario has none.
	syncGoal, backlogGoal float64
	// full adds what only matters at scale.
	full bool
}

func organization(i int) string { return fmt.Sprint("org", i) }

// person returns a name that has only its domain in common with the others.
func person(i int) string {
	digest := sha256.Sum256([]byte(strconv.Itoa(i)))
	letters := strings.ToLower(base32.StdEncoding.EncodeToString(digest[:10]))
	return letters[:5] + "." + letters[5:12] + "@example.com"
}

// people returns n members of a team. Each person is in a few teams.
func people(team, n int) []string {
	names := make([]string, n)
	for i := range names {
		names[i] = person(team*teamSize/4 + i)
	}
	return names
}

func (t teams) team(i int) client.Object {
	team := Team(organization(i/t.perOrganization), fmt.Sprint("team", i), people(i, teamSize)...)
	if t.api == apis.MembershipAPPUiO {
		return &appuiov1.Team{ObjectMeta: team.ObjectMeta, Spec: appuiov1.MembershipSpec{UserRefs: team.Spec.UserRefs}}
	}
	return team
}

func (t teams) group(i int) *userv1.Group {
	return &userv1.Group{ObjectMeta: Meta("", organization(i/t.perOrganization)+fmt.Sprint("+team", i)), Users: people(i, teamSize)}
}

// seed creates the teams from one index up to another.
func (t teams) seed(b *bench, from, to int) {
	parallel((to-1)/t.perOrganization+1, func(i int) error {
		return client.IgnoreAlreadyExists(b.Control.Create(b.ctx, Namespace(organization(i))))
	})
	b.create(b.Control, to-from, func(i int) client.Object { return t.team(from + i) })
	if t.api == apis.MembershipAPPUiO {
		parallel(to-from, func(i int) error { return t.resize(b, from+i, teamSize) })
	}
}

// resize gives a team its first n members.
func (t teams) resize(b *bench, team, n int) error {
	members := get(json.Marshal(Refs(people(team, n)...)))
	if t.api == apis.MembershipAPPUiO {
		return b.Control.Status().Patch(b.ctx, t.team(team), merge(`{"status":{"resolvedUserRefs":%s}}`, members))
	}
	return b.Control.Patch(b.ctx, t.team(team), merge(`{"spec":{"userRefs":%s}}`, members))
}

// victims are the first teams. They are mirrored before the others, so that there is something to revoke during the first sync.
const victims = 10

// revoker takes one member after another out of the victims.
type revoker struct {
	teams
	b     *bench
	taken int
}

// revoke returns the time from sending the edit to seeing the Group without the member. Between is the floor's own work.
func (r *revoker) revoke(between func(team, left int)) time.Duration {
	team, left := r.taken%victims, teamSize-1-r.taken/victims
	r.taken++
	changes := r.b.watch(r.b.zone, &userv1.GroupList{}, client.MatchingFields{"metadata.name": r.group(team).Name})
	defer changes.Stop()
	return timed(func() {
		must(r.resize(r.b, team, left))
		between(team, left)
		await(changes, 1, func(g *userv1.Group) bool { return len(g.Users) == left })
	})
}

func byTheAgent(int, int) {}

// duringBacklog revokes for as long as the agent works through other changes, and returns the median and the time of its last write.
func (r *revoker) duringBacklog(changes stream, backlog int) (time.Duration, time.Time) {
	defer changes.Stop()
	isBacklog := func(g *userv1.Group) bool { return len(g.Users) >= teamSize }
	await(changes, 1, isBacklog)
	var ended time.Time
	done := make(chan error)
	go func() {
		done <- (&bench{}).try(func(*bench) {
			await(changes, backlog-1, isBacklog)
			ended = time.Now()
		})
	}()
	var samples []time.Duration
	for {
		select {
		case err := <-done:
			must(err)
			return middle(samples), ended
		// The revocations are extra work, which the floor's first sync does not have.
		case <-time.After(max(400*time.Millisecond, time.Duration(backlog)*100*time.Microsecond)):
			if len(samples) < 40 {
				samples = append(samples, r.revoke(byTheAgent))
			}
		}
	}
}

// floor returns the floor's first sync and idle revocation.
func (t teams) floor(b *bench) (sync spending, revocation time.Duration) {
	b.start(1, true, t.delay)
	t.seed(b, 0, t.count)
	upstream, groups := b.asZone(), make([]*userv1.Group, t.count)
	mirror := func(i int) error {
		groups[i] = t.group(i)
		return b.mirror(upstream, t.team(i), groups[i])
	}
	parallel(victims, mirror)
	made := b.watch(b.zone, &userv1.GroupList{})
	go func() { // The agent's run is watched too.
		for range made.ResultChan() { //nolint:revive // Nothing to do with them.
		}
	}()
	spent := b.meter()
	parallel(t.count-victims, func(i int) error { return mirror(victims + i) })
	sync = spent()
	made.Stop()

	edits, r := b.watch(upstream, t.api.Types().TeamList), &revoker{teams: t, b: b}
	defer edits.Stop()
	return sync, median(31, 100*time.Millisecond, func(int) time.Duration {
		return r.revoke(func(team, left int) {
			await(edits, 1, always[client.Object])
			groups[team].Users = people(team, left)
			must(b.zone.Update(b.ctx, groups[team]))
		})
	})
}

// goal returns a goal that only the standard shapes have.
func (t teams) goal(value, otherwise float64) float64 {
	if t.syncGoal == 0 {
		return otherwise
	}
	return value
}

func (t teams) run(b *bench) {
	syncFloor, idleFloor := t.floor(b)
	b.start(1, true, t.delay)
	r, api := &revoker{teams: t, b: b}, "--membership-api="+string(cmp.Or(t.api, apis.MembershipOwn))
	t.seed(b, 0, victims)
	b.startAgent(api)
	b.settle(victims)
	b.zone.Agent.Kill()
	t.seed(b, victims, t.count)

	changes := b.watch(b.zone, &userv1.GroupList{})
	started, spent := b.startAgent(api), b.meter()
	b.profileFor(b.zone.Agent.Pod(), syncFloor.Duration)
	during, ended := r.duringBacklog(changes, t.count-victims)
	sync, cpu := spending{ended.Sub(started), spent().servers}, usage(b.zone.Agent.Pod()).CPU
	b.settle(t.count)
	b.firstSync(sync, syncFloor, t.syncGoal)
	b.figure("writes a team", (b.writes(b.zone)-float64(r.taken))/float64(t.count-victims), "", 2)
	b.beside("revocation, idle", median(31, 100*time.Millisecond, func(int) time.Duration { return r.revoke(byTheAgent) }), idleFloor, t.goal(1.25, 0))
	b.beside("revocation during the first sync", during, idleFloor, t.backlogGoal)
	peak := usage(b.zone.Agent.Pod()).PeakMiB
	if t.full {
		b.beside("the agent's CPU for the first sync", cpu, syncFloor.Duration, 0.2)
	}

	b.zone.Agent.Kill()
	r.revoke(func(int, int) { started = b.startAgent(api) })
	down := time.Since(started)
	b.settle(t.count)
	if t.full {
		b.beside("revocation made while the agent was down", down,
			b.listing(3, input{b.zone.Credential, t.api.Types().TeamList}, input{b.zone.Kubeconfig, &userv1.GroupList{}}), 2)
	}
	time.Sleep(3 * time.Second)
	b.figure("writes on restart and at rest", b.writes(b.zone)-1, "", 0)
	if t.full {
		t.backlog(b, r, idleFloor)
	}
	b.figure("peak memory", max(peak, usage(b.zone.Agent.Pod()).PeakMiB), "MiB", 80)
}

// backlog lets additions pile up behind a cut link, so that the agent meets them all at once.
func (t teams) backlog(b *bench, r *revoker, idleFloor time.Duration) {
	const additions = 5000
	b.zone.Link.Set(harness.Cut)
	parallel(additions, func(i int) error { return t.resize(b, victims+i, teamSize+1) })
	changes := b.watch(b.zone, &userv1.GroupList{})
	b.zone.Link.Set(harness.Up)
	behind, _ := r.duringBacklog(changes, additions)
	b.beside("revocation behind 5,000 additions", behind, idleFloor, t.backlogGoal)
}

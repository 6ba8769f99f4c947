package main

import (
	"fmt"
	"time"

	"github.com/zone-agent/zone-agent/test/harness"
)

// recovery times what follows an outage, and the commands that wait for zones.
func recovery(b *bench) {
	t := teams{count: 1000, perOrganization: 50}
	b.start(1, true, usualDelay)
	t.seed(b, 0, t.count)
	b.startAgent()
	b.settle(t.count)
	r := &revoker{teams: t, b: b}
	worst := func(name string, n int, goal float64, sample func() time.Duration) {
		var longest time.Duration
		for range n {
			longest = max(longest, sample())
		}
		b.figure(fmt.Sprintf("%s, worst of %d", name, n), longest.Seconds(), "s", goal)
	}
	worst("wait, after the zone's write", 10, 1, func() time.Duration {
		team, ended := t.team(r.taken%victims), make(chan harness.Result)
		r.revoke(func(int, int) {
			go func() { ended <- b.CLI("wait", "team/"+team.GetName(), "-n", team.GetNamespace()) }()
		})
		return timed(func() { must((<-ended).Err()) })
	})
	offboarded := 1000
	worst("offboard", 3, noGoal, func() time.Duration {
		offboarded -= 10
		return b.command(b.Command("offboard", people(offboarded, 1)[0]), 0).took
	})
	for _, outage := range []struct {
		name  string
		state harness.LinkState
	}{{"cut", harness.Cut}, {"black-holed", harness.BlackHole}} {
		lasts := time.Duration(0)
		worst("revocation after a "+outage.name+" link returns", 3, 10, func() time.Duration {
			b.zone.Link.Set(outage.state)
			time.Sleep(lasts)
			lasts += 6 * time.Second
			return r.revoke(func(int, int) { b.zone.Link.Set(harness.Up) })
		})
	}
	failover := func(end func(*harness.Pod)) func() time.Duration {
		return func() time.Duration {
			leader := b.zone.Agent.Pod()
			b.startAgent()
			must(harness.Until(b.ctx, "the standby", func() error { return b.zone.Agent.Pod().Probe(b.ctx, "/readyz") }))
			return timed(func() {
				end(leader)
				r.revoke(byTheAgent)
			})
		}
	}
	worst("revocation by the standby after SIGTERM", 5, 2, failover(func(p *harness.Pod) { p.Stop() }))
	worst("revocation by the standby after kill -9", 2, 15, failover((*harness.Pod).Kill))
}

// load measures what agents cost the control cluster's API server and etcd.
func load(agents int) func(*bench) {
	return func(b *bench) {
		const rest, edits = 20 * time.Second, 200
		t := teams{count: 500, perOrganization: 50}
		b.start(agents, true, usualDelay)
		t.seed(b, 0, t.count)
		spent := func(do func()) (cpu, sent float64) {
			total := func(sign float64) {
				cpu += sign * get(b.Control.CPU()).Seconds()
				for _, zone := range b.Zones {
					sent += sign * float64(zone.Link.Received.Load())
				}
			}
			total(-1)
			do()
			// The watches lag behind the writes.
			for last := int64(-1); last != b.zone.Link.Received.Load()>>12; time.Sleep(time.Second) {
				last = b.zone.Link.Received.Load() >> 12
			}
			total(1)
			return cpu, sent
		}
		cpu, sent := spent(func() {
			parallel(agents, func(i int) error { return b.Zones[i].Agent.Start(b.ctx) })
			b.settle(t.count)
		})
		var writes float64
		for _, zone := range b.Zones {
			writes += b.writes(zone, `cluster="control"`)
		}
		b.figure("first sync: upstream writes for each team and zone", writes/float64(t.count*agents), "", 1.2)
		b.figure("first sync: CPU", cpu, "s", noGoal)
		b.figure("first sync: sent", sent/(1<<20), "MiB", noGoal)
		cpu, sent = spent(func() {
			parallel(edits, func(i int) error { return t.resize(b, i, teamSize-1) })
			time.Sleep(time.Second)
			b.settle(t.count)
		})
		b.figure("one edit: CPU", cpu/edits*1000, "ms", noGoal)
		b.figure("one edit: sent", sent/edits/1024, "KiB", noGoal)
		started := time.Now()
		cpu, _ = spent(func() { time.Sleep(rest) })
		b.figure("at rest: CPU", 100*cpu/time.Since(started).Seconds(), "% of a core", noGoal)
	}
}

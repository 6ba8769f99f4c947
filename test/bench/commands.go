package main

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"os/exec"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zone-agent/zone-agent/apis"
	"github.com/zone-agent/zone-agent/apis/v1alpha1"
	"github.com/zone-agent/zone-agent/internal/fleet"
	"github.com/zone-agent/zone-agent/mappers"
	"github.com/zone-agent/zone-agent/test/harness"
	. "github.com/zone-agent/zone-agent/test/objects"
)

// commands is a control cluster in which every zone has answered every source. No agent runs.
type commands struct {
	organizations, zones int
	goal                 float64
}

func (c commands) seed(b *bench) {
	g := grants{organizations: c.organizations, namespaces: 5, teams: 50, grants: 25}
	g.seed(b)
	var finalizers []string
	var entries []v1alpha1.TenantNamespaceEntry
	for i := range c.zones {
		name := fmt.Sprint("zone", i)
		finalizers = append(finalizers, v1alpha1.FinalizerPrefix+name)
		entries = append(entries, v1alpha1.TenantNamespaceEntry{ZoneEntry: v1alpha1.ZoneEntry{Name: name, ObservedGeneration: 1, State: v1alpha1.StateReady}})
	}
	answer := func(source client.Object, namespace string) error {
		own := slices.Clone(entries)
		for i := range own {
			own[i].OwnedNamespace = namespace
		}
		return cmp.Or(b.Control.Patch(b.ctx, source, merge(`{"metadata":{"finalizers":%s}}`, get(json.Marshal(finalizers)))),
			b.Control.Status().Patch(b.ctx, source, merge(`{"status":{"zones":%s}}`, get(json.Marshal(own)))))
	}
	parallel(g.organizations*g.grants, func(i int) error { return answer(g.grant(i), "") })
	parallel(g.organizations*g.namespaces, func(i int) error {
		source := g.namespace(i)
		return answer(source, source.Namespace+"-"+source.Name)
	})
}

// heartbeat makes every Zone report that it has applied all there is.
func (c commands) heartbeat(b *bench) {
	status := v1alpha1.ZoneStatus{HeartbeatTime: *At(time.Now()), MembershipAPI: string(apis.MembershipOwn), Failures: []v1alpha1.Failure{}, Conditions: []metav1.Condition{
		{Type: v1alpha1.ZoneSynced, Status: metav1.ConditionTrue, Reason: "Synced", LastTransitionTime: metav1.Now()},
	}}
	status.Config = string(get(json.Marshal(mappers.DefaultConfig())))
	for _, kind := range fleet.Kinds(apis.MembershipOwn) {
		status.Kinds = append(status.Kinds, v1alpha1.KindStatus{Kind: string(kind.Name), AppliedResourceVersion: "1000000000"})
	}
	parallel(c.zones, func(i int) error {
		zone := &v1alpha1.Zone{ObjectMeta: Meta("", fmt.Sprint("zone", i))}
		return cmp.Or(client.IgnoreAlreadyExists(b.Control.Create(b.ctx, zone)), b.Control.Status().Patch(b.ctx, zone, merge(`{"status":%s}`, get(json.Marshal(status)))))
	})
}

// lineCounter notes how many lines are written to it.
type lineCounter struct{ lines int }

func (c *lineCounter) Write(text []byte) (int, error) {
	c.lines += bytes.Count(text, []byte("\n"))
	return len(text), nil
}

// cost is what one run of a command took.
type cost struct {
	took    time.Duration
	peakMiB float64
	lines   int
}

// command runs zone-agent, which must exit with the given status.
func (b *bench) command(command *exec.Cmd, status int) cost {
	var output lineCounter
	var c cost
	var stderr bytes.Buffer
	command.Stdout, command.Stderr = &output, &stderr
	started, ended := time.Now(), make(chan struct{})
	must(command.Start())
	go func() {
		_ = command.Wait()
		c.took = time.Since(started)
		close(ended)
	}()
	for peak := 0.0; ; {
		select {
		case <-time.After(50 * time.Millisecond):
			used, _ := harness.UsageOf(command.Process.Pid) // It may just have ended.
			peak = max(peak, used.PeakMiB)
		case <-ended:
			if code := command.ProcessState.ExitCode(); code != status {
				must(fmt.Errorf("%s: exit status %d: %s", command, code, tail(stderr.String())))
			}
			c.peakMiB, c.lines = peak, output.lines
			return c
		}
	}
}

func (c commands) run(b *bench) {
	b.start(1, false, usualDelay)
	c.seed(b)
	// The zone's credential and link stand for a reviewer's.
	run := func(args ...string) cost {
		c.heartbeat(b)
		return b.command(b.Command(append(args, "--kubeconfig", b.zone.Credential)...), 0)
	}
	c.heartbeat(b)
	inputs := []input{{b.zone.Credential, &v1alpha1.ZoneList{}}}
	b.beside("status", median(5, 0, func(int) time.Duration { return run("status").took }), b.listing(5, inputs...), c.goal)
	for _, kind := range fleet.Kinds(apis.MembershipOwn) {
		inputs = append(inputs, input{b.zone.Credential, kind.List})
	}
	b.listing(1, inputs...) // For the discovery of each kind.
	floor, one := b.listing(3, inputs...), cost{}
	b.beside("access --user", median(3, 0, func(int) time.Duration {
		one = run("access", "--user", people(0, 1)[0])
		return one.took
	}), floor, c.goal)
	export := run("access", "-o", "csv")
	b.beside(fmt.Sprintf("access -o csv, %d rows", export.lines-1), export.took, floor, 0)
	b.figure("its peak memory ÷ that of access --user", export.peakMiB/one.peakMiB, "", noGoal)
	for _, command := range []struct {
		name   string
		status int
	}{{"diff", 1}, {"adopt", 0}, {"prune", 0}, {"leave", 0}} {
		b.beside(command.name+" for an empty zone", b.command(b.zone.Command(command.name, "--control-kubeconfig", b.zone.Credential), command.status).took, floor, 0)
	}
}

package main

import (
	"context"
	"fmt"
	"os"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/tools/cache"
	watchtools "k8s.io/client-go/tools/watch"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zone-agent/zone-agent/test/harness"
)

// workers is the floor's concurrency.
const workers = 64

// bench is one scenario's clusters and results. Its methods panic with a failure, which try returns.
type bench struct {
	ctx          context.Context
	name, binary string
	rows         []row

	*harness.Fleet
	// zone is the first of the fleet's.
	zone *harness.Zone
	stop func()
}

type failure struct{ error }

func must(err error) {
	if err != nil {
		panic(failure{err})
	}
}

func get[T any](value T, err error) T {
	must(err)
	return value
}

func (b *bench) try(scenario func(*bench)) (err error) {
	b.stop = func() {}
	defer func() {
		b.stop()
		switch cause := recover().(type) {
		case nil:
		case failure:
			err = cause.error
		default:
			panic(cause)
		}
	}()
	scenario(b)
	return nil
}

// start replaces the clusters with new ones, so that the floor and the agent meet the same state.
func (b *bench) start(zones int, openShift bool, delay time.Duration) {
	b.stop()
	options := harness.Options{Dir: get(os.MkdirTemp("", "zone-agent-bench-")), Binary: b.binary, APPUiO: true}
	for i := range zones {
		options.Zones = append(options.Zones, harness.ZoneOptions{Name: fmt.Sprint("zone", i), OpenShift: openShift})
	}
	fleet, err := harness.Start(b.ctx, options)
	b.Fleet, b.stop = fleet, func() {
		fleet.Stop()
		_ = os.RemoveAll(options.Dir)
	}
	must(err)
	for _, zone := range slices.Backward(b.Zones) {
		zone.Link.Delay(delay)
		b.zone = zone
	}
}

// asZone returns a client with the zone's credential and link.
func (b *bench) asZone() *harness.Cluster { return get(harness.Connect(b.zone.Credential)) }

// parallel does n things with the floor's concurrency.
func parallel(n int, do func(i int) error) {
	var group errgroup.Group
	group.SetLimit(workers)
	for i := range n {
		group.Go(func() error { return do(i) })
	}
	must(group.Wait())
}

func (b *bench) create(c client.Client, n int, object func(i int) client.Object) {
	parallel(n, func(i int) error { return c.Create(b.ctx, object(i)) })
}

func timed(do func()) time.Duration {
	started := time.Now()
	do()
	return time.Since(started)
}

// spending is what a first sync took.
type spending struct {
	time.Duration
	// servers is the CPU time of the API servers and their etcd.
	servers time.Duration
}

// meter starts to count, and returns the function that reads the cost up to now.
func (b *bench) meter() func() spending {
	servers := func() time.Duration { return get(b.Control.CPU()) + get(b.zone.CPU()) }
	before, started := servers(), time.Now()
	return func() spending { return spending{time.Since(started), servers() - before} }
}

func (b *bench) firstSync(agent, floor spending, goal float64) {
	b.beside("first sync", agent.Duration, floor.Duration, goal)
	if goal > 0 {
		b.beside("the API servers' CPU for it", agent.servers, floor.servers, 0)
	}
}

// median takes n samples, with a pause before each so that it starts from rest.
func median(n int, pause time.Duration, sample func(i int) time.Duration) time.Duration {
	var samples []time.Duration
	for i := range n {
		time.Sleep(pause)
		samples = append(samples, sample(i))
	}
	return middle(samples)
}

func middle(samples []time.Duration) time.Duration {
	slices.Sort(samples)
	return samples[len(samples)/2]
}

// stream is a watch of changes from now on.
type stream struct {
	watch.Interface
}

func (b *bench) watch(c client.WithWatch, list client.ObjectList, options ...client.ListOption) stream {
	must(c.List(b.ctx, list, append(options, client.Limit(1))...))
	// The API server drops a watch that falls behind.
	return stream{get(watchtools.NewRetryWatcherWithContext(b.ctx, list.GetResourceVersion(), &cache.ListWatch{
		WatchFuncWithContext: func(ctx context.Context, from metav1.ListOptions) (watch.Interface, error) {
			return c.Watch(ctx, list, append(options, &client.ListOptions{Raw: &from})...)
		},
	}))}
}

// await returns once n changes have passed the test.
func await[T runtime.Object](s stream, n int, test func(T) bool) {
	for limit := time.After(10 * time.Minute); n > 0; {
		select {
		case event := <-s.ResultChan():
			obj, ok := event.Object.(T)
			if !ok {
				must(fmt.Errorf("a watch ended with %v", event.Object))
			}
			if test(obj) {
				n--
			}
		case <-limit:
			must(fmt.Errorf("%d changes did not come", n))
		}
	}
}

func always[T runtime.Object](T) bool { return true }

func (b *bench) metric(zone *harness.Zone, name string, labels ...string) float64 {
	value, _ := zone.Agent.Pod().Metric(b.ctx, "zoneagent_"+name, labels...) // A counter has no series before its first count.
	return value
}

// writes counts what an agent has sent, conflicts too, but for the Zone's status.
func (b *bench) writes(zone *harness.Zone, labels ...string) float64 {
	return b.metric(zone, "writes_total", labels...) - b.metric(zone, "writes_total", append(labels, `kind="Zone"`)...)
}

// settle waits until every zone's agent mirrors at least so many sources, and has nothing left to do.
func (b *bench) settle(mirrored int) {
	for _, zone := range b.Zones {
		for limit := time.Now().Add(10 * time.Minute); ; {
			pending, err := zone.Agent.Pod().Metric(b.ctx, "zoneagent_pending_sources")
			if err == nil && pending == 0 && b.metric(zone, "mirrored_sources") >= float64(mirrored) && zone.Agent.Pod().Probe(b.ctx, "/readyz") == nil {
				break
			}
			// Each scrape is work that the floor does not have, so there are few while the end is far.
			time.Sleep(50*time.Millisecond + time.Duration(pending)*250*time.Microsecond)
			if must(b.ctx.Err()); time.Now().After(limit) || !zone.Agent.Running() {
				must(fmt.Errorf("zone %s did not settle:\n%s", zone.Name, tail(zone.Agent.Pod().Log())))
			}
		}
	}
}

func tail(log string) string { return log[max(0, len(log)-2000):] }

// startAgent returns when the process was started.
func (b *bench) startAgent(args ...string) time.Time {
	if *profile {
		args = append(args, "--debug")
	}
	must(b.zone.Agent.Start(b.ctx, args...))
	return time.Now()
}

// profileFor samples a pod's CPU in the background, if profiles were asked for.
func (b *bench) profileFor(pod *harness.Pod, span time.Duration) {
	if *profile {
		time.AfterFunc(300*time.Millisecond, func() {
			// The file is there or not.
			sampled, _ := pod.Fetch(b.ctx, fmt.Sprintf("/debug/pprof/profile?seconds=%.0f", span.Seconds()))
			_ = os.WriteFile(harness.Path("bin", b.name+".prof"), sampled, 0o600)
		})
	}
}

func usage(pod *harness.Pod) harness.Usage { return get(harness.UsageOf(pod.PID())) }

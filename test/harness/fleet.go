package harness

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/go-logr/logr"
	"golang.org/x/sync/errgroup"
	"k8s.io/klog/v2"
	ctrllog "sigs.k8s.io/controller-runtime/pkg/log"
)

// Options describe a fleet.
type Options struct {
	// Dir takes every file and log. Binary is zone-agent.
	Dir, Binary string
	Zones       []ZoneOptions
	// Taps puts a Tap before each server that a workload calls.
	Taps bool
	// APPUiO installs that API in the control cluster too.
	APPUiO bool
}

// Fleet is a control cluster and its zones, with the charts installed. No workload runs until it is started.
type Fleet struct {
	Options Options
	Control *Plane
	// Controller is `zone-agent control`.
	Controller *Workload
	Zones      []*Zone

	lock  sync.Mutex
	stops []func()
}

var silence = sync.OnceFunc(func() {
	klog.SetLogger(logr.Discard())
	ctrllog.SetLogger(logr.Discard())
})

// Start brings a fleet up. The caller must Stop it, also after an error.
func Start(ctx context.Context, options Options) (*Fleet, error) {
	silence()
	f := &Fleet{Options: options}
	var group errgroup.Group
	group.SetLimit(2 * runtime.NumCPU())
	group.Go(func() error { return f.startControl(ctx) })
	for _, o := range options.Zones {
		zone := &Zone{ZoneOptions: o, fleet: f}
		f.Zones = append(f.Zones, zone)
		group.Go(func() error { return zone.start(ctx) })
	}
	if err := group.Wait(); err != nil {
		return f, err
	}
	for _, zone := range f.Zones {
		group.Go(zone.connect)
	}
	return f, group.Wait()
}

func (f *Fleet) startControl(ctx context.Context) (err error) {
	if f.Control, err = f.startPlane(ctx, "control"); err != nil {
		return err
	}
	if f.Options.APPUiO {
		if err := f.Control.Kubectl("apply", "-f", Path("test", "harness", "testdata", "appuio.yaml")).Err(); err != nil {
			return err
		}
	}
	if err := f.InstallControl(); err != nil {
		return err
	}
	if f.Controller, err = f.newWorkload(f.Control, "zone-agent-control"); err != nil {
		return err
	}
	return f.Control.StartControllers(ctx)
}

// InstallControl installs or upgrades the control chart.
func (f *Fleet) InstallControl(args ...string) error {
	if err := f.Control.InstallChart("zone-agent-control", args...); err != nil {
		return err
	}
	return f.Control.Kubectl("wait", "--for=condition=Established", "--timeout=2m", "-f", Path("config", "crd")).Err()
}

// InstallChart installs or upgrades one of the charts, with only the values given.
func (c *Cluster) InstallChart(chart string, args ...string) error {
	return c.Helm(append([]string{
		"upgrade", "--install", chart, Path("config", "charts", chart), "--namespace", Namespace, "--create-namespace", "--reset-values", "--force-conflicts", "--history-max=2",
	}, args...)...).Err()
}

func (f *Fleet) startPlane(ctx context.Context, name string) (*Plane, error) {
	plane, err := StartPlane(ctx, filepath.Join(f.Options.Dir, name))
	f.onStop(plane.Stop)
	return plane, err
}

func (f *Fleet) newWorkload(plane *Plane, name string) (w *Workload, err error) {
	w = &Workload{plane: plane, name: name, binary: f.Options.Binary}
	f.onStop(w.Kill)
	w.Tap, err = f.newTap(plane)
	return w, err
}

func (f *Fleet) newTap(plane *Plane) (tap *Tap, err error) {
	if f.Options.Taps {
		if tap, err = NewTap(plane); err == nil {
			f.onStop(tap.Close)
		}
	}
	return tap, err
}

// Command prepares zone-agent as the control cluster's admin would run it, with none of the caller's own settings.
func (f *Fleet) Command(args ...string) *exec.Cmd {
	command := exec.Command(f.Options.Binary, args...)
	for _, variable := range os.Environ() {
		if !strings.HasPrefix(variable, "ZONE_AGENT_") && !strings.HasPrefix(variable, "KUBERNETES_") {
			command.Env = append(command.Env, variable)
		}
	}
	command.Env = append(command.Env, "KUBECONFIG="+f.Control.Kubeconfig, "GORACE=atexit_sleep_ms=0")
	return command
}

// CLI runs Command.
func (f *Fleet) CLI(args ...string) Result { return Run(f.Command(args...)) }

// Workloads returns `control` and every agent.
func (f *Fleet) Workloads() []*Workload {
	all := []*Workload{f.Controller}
	for _, zone := range f.Zones {
		all = append(all, zone.Agent)
	}
	return all
}

// StartAll starts each workload that does not run.
func (f *Fleet) StartAll(ctx context.Context) (err error) {
	for _, w := range f.Workloads() {
		if !w.Running() {
			err = errors.Join(err, w.Start(ctx))
		}
	}
	return err
}

func (f *Fleet) onStop(stop func()) {
	f.lock.Lock()
	defer f.lock.Unlock()
	f.stops = append(f.stops, stop)
}

// Stop ends everything that the fleet has started.
func (f *Fleet) Stop() {
	for _, stop := range slices.Backward(f.stops) {
		stop()
	}
	f.stops = nil
}

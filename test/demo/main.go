// Command demo shows zone-agent on three real clusters, and checks what it shows.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/zone-agent/zone-agent/test/harness"
)

func main() {
	playground := flag.Bool("playground", false, "leave the clusters up until interrupted, instead of showing the demo")
	flag.Parse()
	if err := run(*playground); err != nil {
		fmt.Fprintln(os.Stderr, "error:", err)
		os.Exit(1)
	}
}

func run(playground bool) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	step("Building zone-agent")
	binary, err := harness.Build("zone-agent")
	if err != nil {
		return err
	}
	dir, err := os.MkdirTemp("", "zone-agent-demo-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(dir) }()

	step("Starting a control cluster and two zones: east plays OpenShift, west is plain Kubernetes")
	fleet, err := harness.Start(ctx, harness.Options{Dir: dir, Binary: binary, Zones: []harness.ZoneOptions{
		{Name: "east", OpenShift: true, Labels: []string{"region=eu"}}, {Name: "west", Labels: []string{"region=us"}},
	}})
	defer fleet.Stop()
	if err == nil {
		err = fleet.StartAll(ctx)
	}
	if err == nil {
		err = fleet.Control.Kubectl("wait", "--for=condition=Ready", "--timeout=2m", "zones", "--all").Err()
	}
	if err != nil {
		return err
	}
	d := &demo{Fleet: fleet, east: fleet.Zones[0], west: fleet.Zones[1]}
	d.cli(0, "status")
	if !playground {
		d.play(ctx)
		return d.err
	}
	step("The clusters stay up until you press Ctrl-C. In another terminal:")
	fmt.Printf("export PATH=%s:%s:$PATH\nexport KUBECONFIG=%s\nexport EAST=%s\nexport WEST=%s\n",
		harness.Tool(""), harness.Path("bin"), fleet.Control.Kubeconfig, d.east.Kubeconfig, d.west.Kubeconfig)
	fmt.Printf("kubectl apply -f config/samples/\nzone-agent access\nkubectl --kubeconfig $EAST get groups\n\nThe logs are in %s.\n", dir)
	<-ctx.Done()
	return d.err
}

func step(text string) { fmt.Printf("\n== %s\n", text) }

// demo stops at its first error.
type demo struct {
	*harness.Fleet
	east, west *harness.Zone
	err        error
}

const ana, bob = "ana@example.com", "bob@example.com"

func (d *demo) play(ctx context.Context) {
	samples := harness.Path("config", "samples")
	d.step("A team arrives, with a namespace and a grant")
	d.kubectl(nil, "", "apply", "-f", samples+"/organization.yaml", "-f", samples+"/team-access.yaml")
	d.cli(0, "wait", "accessgrant/devs", "-n", "acme")
	d.kubectl(d.east, `["`+ana+`","`+bob+`"]`, "get", "group", "acme+devs", "-o", "jsonpath={.users}")
	d.canCreatePods(ctx, ana, true)

	d.step("A member is revoked")
	d.kubectl(nil, "", "patch", "team", "devs", "-n", "acme", "--type=merge", "-p", `{"spec":{"userRefs":[{"name":"`+bob+`"}]}}`)
	d.cli(0, "wait", "team/devs", "-n", "acme")
	d.kubectl(d.east, `["`+bob+`"]`, "get", "group", "acme+devs", "-o", "jsonpath={.users}")
	d.canCreatePods(ctx, ana, false)
	d.canCreatePods(ctx, bob, true)

	d.step("The agent in west is stopped, and a deletion waits for it")
	if code := d.west.Agent.Pod().Stop(); code != 0 {
		d.err = errors.Join(d.err, fmt.Errorf("the agent stopped with status %d", code))
	}
	d.kubectl(nil, "", "delete", "team", "devs", "-n", "acme", "--wait=false")
	d.cli(1, "wait", "team/devs", "-n", "acme", "--timeout=3s")
	d.kubectl(nil, `["zoneagent.dev/zone-west"]`, "get", "team", "devs", "-n", "acme", "-o", "jsonpath={.metadata.finalizers}")
	d.canCreatePods(ctx, bob, true)

	d.step("The agent returns, removes the access, and only then lets the team go")
	d.err = errors.Join(d.err, d.west.Agent.Start(ctx))
	d.kubectl(nil, "", "wait", "--for=delete", "team/devs", "-n", "acme", "--timeout=1m")
	d.canCreatePods(ctx, bob, false)
	d.step("All as shown. Cleaning up")
}

func (d *demo) step(text string) {
	if d.err == nil {
		step(text)
	}
}

// show prints a command, runs it, and prints its output.
func (d *demo) show(where, program string, args []string, run func(...string) harness.Result, check func(harness.Result) bool) {
	if d.err != nil {
		return
	}
	fmt.Printf("%s$ %s %s\n", where, program, strings.ReplaceAll(strings.Join(args, " "), harness.Path()+"/", ""))
	result := run(args...)
	for line := range strings.Lines(strings.TrimSpace(result.Stdout + result.Stderr)) {
		fmt.Println("   ", strings.TrimRight(line, "\n"))
	}
	if !check(result) {
		d.err = fmt.Errorf("%s did not do as expected (exit status %d)", program, result.Code)
	}
}

func (d *demo) cli(code int, args ...string) {
	d.show("control", "zone-agent", args, d.CLI, func(r harness.Result) bool { return r.Code == code })
}

// kubectl expects the given output or, without one, success. Without a zone it runs in the control cluster.
func (d *demo) kubectl(zone *harness.Zone, output string, args ...string) {
	where, cluster := "control", d.Control.Cluster
	if zone != nil {
		where, cluster = zone.Name, zone.Cluster
	}
	d.show(where, "kubectl", args, cluster.Kubectl, func(r harness.Result) bool {
		return strings.TrimSpace(r.Stdout) == output || (output == "" && r.Code == 0)
	})
}

// canCreatePods shows the plain zone's own answer.
func (d *demo) canCreatePods(ctx context.Context, user string, expected bool) {
	d.err = errors.Join(d.err, ctx.Err())
	d.kubectl(d.west, map[bool]string{true: "yes", false: "no"}[expected], "auth", "can-i", "create", "pods", "-n", "acme-web", "--as", user)
}

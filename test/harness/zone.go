package harness

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"

	userv1 "github.com/openshift/api/user/v1"
	authorizationv1 "k8s.io/api/authorization/v1"
)

// ZoneOptions describe a zone.
type ZoneOptions struct {
	Name string
	// OpenShift makes it serve Groups.
	OpenShift bool
	// Labels are those of its Zone, as key=value.
	Labels []string
}

// Zone is a member cluster.
type Zone struct {
	ZoneOptions
	*Plane
	Agent *Workload
	// Link leads to the control cluster, through Upstream if the fleet has taps.
	Link     *Link
	Upstream *Tap
	// GroupAPI leads from the API server to the Group server. Cut it for an outage.
	GroupAPI *Link
	// Credential is the file with the output of `zone-agent join`.
	Credential string

	fleet *Fleet
}

func (z *Zone) start(ctx context.Context) (err error) {
	if z.Plane, err = z.fleet.startPlane(ctx, z.Name); err != nil {
		return err
	}
	z.Credential = z.file("control.kubeconfig")
	if z.Agent, err = z.fleet.newWorkload(z.Plane, "zone-agent"); err != nil {
		return err
	}
	if z.OpenShift {
		if err := z.playOpenShift(ctx); err != nil {
			return err
		}
	}
	return z.StartControllers(ctx)
}

const groupService = `
apiVersion: v1
kind: Service
metadata: {namespace: kube-system, name: groups}
spec: {type: ExternalName, externalName: localhost}
---
apiVersion: apiregistration.k8s.io/v1
kind: APIService
metadata: {name: v1.user.openshift.io}
spec:
  group: user.openshift.io
  version: v1
  groupPriorityMinimum: 9900
  versionPriority: 15
  insecureSkipTLSVerify: true
  service: {namespace: kube-system, name: groups, port: %s}
`

func (z *Zone) playOpenShift(ctx context.Context) (err error) {
	serving, stop := context.WithCancel(context.WithoutCancel(ctx))
	z.fleet.onStop(stop)
	address := FreeAddress()
	if err := serveGroups(serving, z.Plane, address); err != nil {
		return err
	}
	if z.GroupAPI, err = NewLink(address); err != nil {
		return err
	}
	z.fleet.onStop(z.GroupAPI.Close)
	manifest := z.file("groups.yaml")
	if err := errors.Join(os.WriteFile(manifest, fmt.Appendf(nil, groupService, port(z.GroupAPI.Address)), 0o600), z.Kubectl("apply", "-f", manifest).Err()); err != nil {
		return err
	}
	return Until(ctx, "the Group API", func() error { return z.List(ctx, &userv1.GroupList{}) })
}

func (z *Zone) connect() (err error) {
	target := z.fleet.Control.Address
	if z.Upstream, err = z.fleet.newTap(z.fleet.Control); err != nil {
		return err
	} else if z.Upstream != nil {
		target = z.Upstream.Address()
	}
	if z.Link, err = NewLink(target); err != nil {
		return err
	}
	z.fleet.onStop(z.Link.Close)
	return z.Join()
}

// Join runs `zone-agent join`, and installs the chart with its output.
func (z *Zone) Join(args ...string) error {
	args = append([]string{"join", z.Name, "--server", "https://" + z.Link.Address}, args...)
	for _, label := range z.Labels {
		args = append(args, "--label", label)
	}
	result := z.fleet.CLI(args...)
	if err := errors.Join(result.Err(), os.WriteFile(z.Credential, []byte(result.Stdout), 0o600)); err != nil {
		return err
	}
	return z.Configure("{}")
}

// Configure upgrades the chart with the given value of `config`, in YAML, and further arguments for helm. It restarts no pod.
func (z *Zone) Configure(config string, args ...string) error {
	values := z.file("values.yaml")
	if err := os.WriteFile(values, []byte("config: "+config), 0o600); err != nil {
		return err
	}
	return z.InstallChart("zone-agent", append([]string{"--set", "zone=" + z.Name, "--set-file", "controlKubeconfig=" + z.Credential, "--values", values}, args...)...)
}

// CLI runs one of the commands for a zone, as the admin of both clusters.
func (z *Zone) CLI(args ...string) Result { return Run(z.Command(args...)) }

// Command prepares what CLI runs.
func (z *Zone) Command(args ...string) *exec.Cmd {
	return z.fleet.Command(append([]string{args[0], "--zone", z.Name, "--kubeconfig", z.Kubeconfig, "--control-kubeconfig", z.fleet.Control.Kubeconfig}, args[1:]...)...)
}

// GroupsOf returns the Groups that have a user, which OpenShift's authenticator would give them.
func (z *Zone) GroupsOf(ctx context.Context, user string) (names []string, err error) {
	var groups userv1.GroupList
	if z.OpenShift {
		err = z.List(ctx, &groups)
	}
	for _, group := range groups.Items {
		if slices.Contains(group.Users, user) {
			names = append(names, group.Name)
		}
	}
	return names, err
}

// Can asks the API server whether a user who signs in now may do something.
func (z *Zone) Can(ctx context.Context, user string, action authorizationv1.ResourceAttributes, claims ...string) (bool, error) {
	groups, err := z.GroupsOf(ctx, user)
	if err != nil {
		return false, err
	}
	return z.Allows(ctx, user, append(groups, claims...), action)
}

// RoleOf returns the highest of admin, edit and view that the API server allows a user in a namespace, or "".
func (z *Zone) RoleOf(ctx context.Context, user, namespace string, claims ...string) (string, error) {
	groups, err := z.GroupsOf(ctx, user)
	if err != nil {
		return "", err
	}
	return z.Role(ctx, user, append(groups, claims...), namespace)
}

// Role is RoleOf for a user whose groups are known.
func (c *Cluster) Role(ctx context.Context, user string, groups []string, namespace string) (string, error) {
	highest := ""
	for _, probe := range []struct{ role, verb, group, resource string }{
		{"view", "list", "", "pods"}, {"edit", "create", "", "pods"}, {"admin", "create", "rbac.authorization.k8s.io", "roles"},
	} {
		allowed, err := c.Allows(ctx, user, groups, authorizationv1.ResourceAttributes{Namespace: namespace, Verb: probe.verb, Group: probe.group, Resource: probe.resource})
		if !allowed || err != nil {
			return highest, err
		}
		highest = probe.role
	}
	return highest, nil
}

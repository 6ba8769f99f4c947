package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"strings"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
)

// target is a cluster as kubectl would find it.
type target struct {
	config *rest.Config
	// namespace is the context's, or the pod's.
	namespace string
}

// loader is the one inside cli-runtime's ConfigFlags. That package links kustomize and
// Go's plugin support, which keeps the linker from dropping a third of the binary.
func loader(kubeconfig, context string) clientcmd.ClientConfig {
	rules := clientcmd.NewDefaultClientConfigLoadingRules()
	rules.ExplicitPath = kubeconfig
	return clientcmd.NewInteractiveDeferredLoadingClientConfig(rules, &clientcmd.ConfigOverrides{CurrentContext: context}, os.Stdin)
}

func loadTarget(key, kubeconfig, context string) (target, error) {
	found := loader(kubeconfig, context)
	// Left to itself, the loader takes an empty file to mean the cluster that it runs in, or localhost.
	file, err := found.RawConfig()
	_, inClusterErr := rest.InClusterConfig()
	if err == nil && cmp.Or(context, file.CurrentContext) == "" && (kubeconfig != "" || inClusterErr != nil) {
		err = errors.New("no current context; give a kubeconfig that has one, or name a context")
	}
	var t target
	if err == nil {
		t.config, err = found.ClientConfig()
	}
	if err == nil {
		_, err = rest.TLSConfigFor(t.config)
	}
	if err == nil {
		t.namespace, _, err = found.Namespace()
	}
	if err != nil {
		return target{}, fmt.Errorf("%s: %w", strings.TrimSpace(key+" "+kubeconfig), err)
	}
	return t, nil
}

// local returns the zone.
func (s *settings) local() (target, error) { return loadTarget("kubeconfig", s.Kubeconfig, s.Context) }

// control returns the control cluster, for a command that needs no other. Unless told otherwise, it is kubectl's cluster.
func (s *settings) control() (target, error) {
	if s.ControlKubeconfig == "" {
		return loadTarget("kubeconfig", s.Kubeconfig, cmp.Or(s.ControlContext, s.Context))
	}
	return loadTarget("control-kubeconfig", s.ControlKubeconfig, cmp.Or(s.ControlContext, s.Context))
}

// both returns the zone and the control cluster, which must be told apart.
func (s *settings) both() (local, control target, err error) {
	switch {
	case s.Zone == "":
		err = errNoZone
	case s.ControlKubeconfig == "" && s.ControlContext == "":
		err = errors.New("name the control cluster with --control-kubeconfig or --control-context")
	default:
		local, err = s.local()
	}
	if err == nil {
		control, err = loadTarget("control-kubeconfig", cmp.Or(s.ControlKubeconfig, s.Kubeconfig), s.ControlContext)
	}
	return local, control, err
}

var errNoZone = errors.New("zone: name the zone with --zone")

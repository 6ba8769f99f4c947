package main

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/go-logr/logr"
	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/zone-agent/zone-agent/clustersource"
	"github.com/zone-agent/zone-agent/controllers"
	"github.com/zone-agent/zone-agent/internal/buildinfo"
	"github.com/zone-agent/zone-agent/mappers"
)

func newRun() *cobra.Command {
	return withSettings(&cobra.Command{
		Use:     "run --zone NAME --control-kubeconfig FILE",
		Short:   "Run the agent in a zone",
		Example: "  zone-agent run --zone east --kubeconfig east.kubeconfig --control-kubeconfig east-credential.kubeconfig",
		Args:    cobra.NoArgs,
	}, run, zoneFlags, accessFlags, serviceFlags, []string{"sharing-percent", "credential-secret"})
}

func run(cmd *cobra.Command, s *settings, _ []string) error {
	kubeconfig := &clustersource.Kubeconfig{Path: s.ControlKubeconfig, Context: s.ControlContext}
	if s.Zone == "" {
		return errNoZone
	}
	if s.ControlKubeconfig == "" {
		return errors.New("control-kubeconfig: name the control cluster with --control-kubeconfig")
	}
	if _, err := kubeconfig.Load(); err != nil {
		return fmt.Errorf("control-kubeconfig: %w", err)
	}
	zone, err := s.local()
	if err != nil {
		return err
	}

	log := s.logger().WithValues("zone", s.Zone)
	s.OwnNamespace = cmp.Or(s.OwnNamespace, zone.namespace)
	s.ReservedNamespaces = append(s.ReservedNamespaces, s.OwnNamespace)
	agent, err := s.newAgent(log)
	if err != nil {
		return err
	}
	go boundGarbage(cmd.Context(), func() int { return agent.Count(mappers.KindUser, mappers.KindTenantNamespace, mappers.KindAccessGrant) })
	// Groups are less work to read in protobuf, which controller-runtime asks for only for Kubernetes' own types.
	zone.config.AcceptContentTypes = runtime.ContentTypeProtobuf + "," + runtime.ContentTypeJSON
	local, err := agent.LocalAPI.Connect(zone.config)
	if err != nil {
		return fmt.Errorf("kubeconfig: %w", err)
	}
	mgr, err := s.newManager(zone, "zone-agent", manager.Options{})
	if err != nil {
		return err
	}
	provider := &clustersource.Provider{API: agent.ControlAPI, Log: log, Load: kubeconfig.Load}
	if err := errors.Join(agent.Setup(mgr, local, provider), s.renewCredential(mgr, kubeconfig, provider, log)); err != nil {
		return err
	}
	log.Info("starting", "version", buildinfo.Version(), "membershipAPI", s.MembershipAPI, "removalsOnly", s.RemovalsOnly)
	return mgr.Start(cmd.Context())
}

func (s *settings) newAgent(log logr.Logger) (*controllers.Agent, error) {
	return controllers.NewAgent(controllers.Options{Zone: s.Zone, Membership: s.MembershipAPI, Config: &s.Config, Version: buildinfo.Version(), Log: log})
}

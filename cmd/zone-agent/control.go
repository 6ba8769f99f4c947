package main

import (
	"github.com/spf13/cobra"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/zone-agent/zone-agent/controllers/control"
	"github.com/zone-agent/zone-agent/internal/buildinfo"
)

func newControl() *cobra.Command {
	return withSettings(&cobra.Command{
		Use:     "control",
		Short:   "Run the controller in the control cluster",
		Long:    "Runs OperationRequests and DeleteRequests, keeps the Ready conditions and retires zones. Mirroring does not depend on it.",
		Example: "  zone-agent control --control-kubeconfig control.kubeconfig",
		Args:    cobra.NoArgs,
	}, func(cmd *cobra.Command, s *settings, _ []string) error {
		cluster, err := s.control()
		if err != nil {
			return err
		}
		log := s.logger()
		mgr, err := s.newManager(cluster, "zone-agent-control", manager.Options{Cache: cache.Options{DefaultTransform: cache.TransformStripManagedFields()}})
		if err != nil {
			return err
		}
		times := control.Times{OperationExpiry: s.OperationExpiry.Duration, DeleteExpiry: s.DeleteExpiry.Duration, Retention: s.RequestRetention.Duration}
		if err := control.Setup(cmd.Context(), mgr, times); err != nil {
			return err
		}
		log.Info("starting", "version", buildinfo.Version())
		return mgr.Start(cmd.Context())
	}, serviceFlags, []string{"operation-expiry", "delete-expiry", "request-retention"})
}

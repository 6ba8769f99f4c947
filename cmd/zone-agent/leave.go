package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/zone-agent/zone-agent/controllers/engine"
)

func newLeave() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "leave --zone NAME",
		Short: "Remove all that a stopped agent gave, and its finalizers",
		Long:  "Stop the agent first. Namespaces and their workloads stay. Afterwards, retire and delete the Zone.",
		Example: "  zone-agent leave --zone east --context east --control-context control\n" +
			"  zone-agent leave --zone east --context east --control-context control --keep-access --confirm",
		Args: cobra.NoArgs,
	}
	confirm := confirmFlag(cmd)
	keep := cmd.Flags().Bool("keep-access", false, "leave Groups, roles and bindings in place, unmanaged, but for those that are to expire")
	gone := cmd.Flags().Bool("zone-deleted", false, "go ahead although the Zone has been deleted")
	return withSettings(cmd, func(cmd *cobra.Command, s *settings, _ []string) error {
		ctx, out := cmd.Context(), cmd.OutOrStdout()
		view, err := s.readZone(ctx)
		if err != nil {
			return err
		}
		plan := func() []engine.Change { return view.Leaving(*keep) }
		if *confirm {
			if runs, err := view.AgentRuns(ctx); err != nil {
				return err
			} else if runs {
				return errors.New("an agent runs in this cluster and would put everything back; stop all its replicas first")
			}
			// It may have stopped only since the first reading.
			if view, err = s.readZone(ctx); err != nil {
				return err
			}
		}
		// A mistyped name would remove the access, and leave the real zone's finalizers for ever.
		if _, err := view.Zone(); err != nil && len(view.Holding()) == 0 && !*gone {
			return fmt.Errorf("%w and no finalizer of it; check --zone, or add --zone-deleted", err)
		}
		before, changes := view.Local(), plan()
		printLines(out, "", shifts(before, applied(before, changes)))
		say(out, "Zone %s has %s, and %s upstream.", s.Zone, count(len(changes), "managed object"), count(len(view.Holding()), "finalizer"))
		if !*confirm {
			say(out, onlyAPlan)
			return nil
		}
		// As in the agent, the finalizers go last.
		if err := view.Apply(ctx, plan); err != nil {
			return err
		}
		if err := errors.Join(view.EndHold(ctx), view.Withdraw(ctx)); err != nil {
			return err
		}
		say(out, "Zone %s has left. Retire and delete its Zone to end its credential.", s.Zone)
		return nil
	}, zoneFlags)
}

package main

import (
	"fmt"

	"github.com/spf13/cobra"
)

func newPrune() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "prune --zone NAME",
		Short: "Remove the access that the orphan hold keeps",
		Long: "When most sources of a zone's access vanish at once, the agent suspects a wrong or half-restored control cluster\n" +
			"and keeps that access. If they are really gone, this removes it and ends the hold. Namespaces are kept.",
		Example: "  zone-agent prune --zone east --context east --control-context control\n" +
			"  zone-agent prune --zone east --context east --control-context control --confirm",
		Args: cobra.NoArgs,
	}
	confirm := confirmFlag(cmd)
	return withSettings(cmd, func(cmd *cobra.Command, s *settings, _ []string) error {
		ctx, out := cmd.Context(), cmd.OutOrStdout()
		view, err := s.readZone(ctx)
		if err != nil {
			return err
		}
		// Without its Zone, this may be the wrong control cluster, where everything is missing.
		if _, err := view.Zone(); err != nil {
			return err
		}
		missing, before := view.Missing(), view.Local()
		fmt.Fprintf(out, "Zone %s has %s missing upstream.\n", s.Zone, count(len(missing), "source"))
		printLines(out, "  ", missing)
		printLines(out, "", shifts(before, applied(before, view.Pruning())))
		if !*confirm {
			if len(missing) > 0 {
				fmt.Fprintln(out, onlyAPlan)
			}
			return nil
		}
		if err := view.Apply(ctx, view.Pruning); err != nil {
			return err
		}
		if err := view.EndHold(ctx); err != nil {
			return err
		}
		fmt.Fprintln(out, "Pruned. The hold is released.")
		return nil
	}, zoneFlags)
}

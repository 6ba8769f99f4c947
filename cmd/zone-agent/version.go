package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/zone-agent/zone-agent/internal/buildinfo"
)

func newVersion() *cobra.Command {
	return &cobra.Command{
		Use:     "version",
		Short:   "Print the version",
		Example: "  zone-agent version",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			_, err := fmt.Fprintln(cmd.OutOrStdout(), "zone-agent", buildinfo.Version())
			return err
		},
	}
}

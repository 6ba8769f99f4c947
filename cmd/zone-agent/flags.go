package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// output is the value of -o. An empty format is the one for people.
type output struct {
	format  string
	formats []string
}

func (o *output) String() string { return o.format }
func (o *output) Type() string   { return "format" }

func (o *output) Set(format string) error {
	if !slices.Contains(o.formats, format) {
		return fmt.Errorf("use one of %s", strings.Join(o.formats, ", "))
	}
	o.format = format
	return nil
}

func outputFlag(cmd *cobra.Command, formats ...string) *output {
	o := &output{formats: formats}
	cmd.Flags().VarP(o, "output", "o", "output format: "+strings.Join(formats, ", "))
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc("output", cobra.FixedCompletions(formats, cobra.ShellCompDirectiveNoFileComp)))
	return o
}

// organizationFlag adds -n, which is --organization and, as in kubectl, --namespace.
func organizationFlag(cmd *cobra.Command, usage string) *string {
	cmd.Flags().SetNormalizeFunc(func(_ *pflag.FlagSet, name string) pflag.NormalizedName {
		if name == "namespace" {
			return "organization"
		}
		return pflag.NormalizedName(name)
	})
	return cmd.Flags().StringP("organization", "n", "", usage+"; also --namespace")
}

// confirmFlag adds --confirm, without which a command only shows its plan.
func confirmFlag(cmd *cobra.Command) *bool {
	return cmd.Flags().Bool("confirm", false, "make the changes instead of only showing them")
}

const onlyAPlan = "Nothing was changed. Run this again with --confirm to go ahead."

// named asks for exactly one argument.
func named(what string) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) != 1 || args[0] == "" {
			return fmt.Errorf("name %s: %s", what, cmd.UseLine())
		}
		return nil
	}
}

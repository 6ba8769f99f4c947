package main

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strconv"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/util/duration"

	"github.com/zone-agent/zone-agent/apis/v1alpha1"
	"github.com/zone-agent/zone-agent/internal/fleet"
)

// zoneSummary is one zone in the output of `status`.
type zoneSummary struct {
	fleet.Standing    `json:",inline"`
	Ready             bool               `json:"ready"`
	AgentVersion      string             `json:"agentVersion"`
	KubernetesVersion string             `json:"kubernetesVersion"`
	HeartbeatTime     v1alpha1.Time      `json:"heartbeatTime"`
	LagSeconds        *int64             `json:"lagSeconds"`
	Mirrored          int32              `json:"mirrored"`
	FailureCount      int32              `json:"failureCount"`
	Failures          []v1alpha1.Failure `json:"failures"`
	// unlisted is the number of failures that the Zone's status has no room for.
	unlisted int
}

func newStatus() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "status",
		Short:   "Show each zone's health, version, lag and failures",
		Example: "  zone-agent status\n  zone-agent status -n acme -o json",
		Args:    cobra.NoArgs,
	}
	organization := organizationFlag(cmd, "list only this organization's failures")
	output, timeout := outputFlag(cmd, "json", "yaml"), cmd.Flags().Duration("timeout", readTimeout, "how long to try")
	return withSettings(cmd, func(cmd *cobra.Command, s *settings, _ []string) error {
		ctx, cancel := context.WithTimeout(cmd.Context(), *timeout)
		defer cancel()
		f, err := s.dialFleet(ctx)
		if err == nil {
			err = f.only(s.Zone)
		}
		if err != nil {
			return err
		}
		summaries := make([]zoneSummary, len(f.zones))
		for i := range f.zones {
			summaries[i] = summarize(&f.zones[i], *organization, time.Now())
		}
		switch {
		case output.format != "":
			return printData(cmd.OutOrStdout(), output.format, summaries)
		case len(summaries) == 0:
			say(cmd.ErrOrStderr(), "No zones. Add one with `zone-agent join`.")
			return nil
		}
		return printStatus(cmd.OutOrStdout(), summaries)
	}, []string{"as", "zone"})
}

func summarize(zone *v1alpha1.Zone, organization string, now time.Time) zoneSummary {
	status := zone.Status
	s := zoneSummary{
		Standing: fleet.Health(zone, now), AgentVersion: status.AgentVersion, KubernetesVersion: status.KubernetesVersion,
		HeartbeatTime: status.HeartbeatTime, FailureCount: status.FailureCount, unlisted: int(status.FailureCount) - len(status.Failures),
		Failures: slices.DeleteFunc(append([]v1alpha1.Failure{}, status.Failures...), func(f v1alpha1.Failure) bool {
			return organization != "" && f.Namespace != organization
		}),
	}
	// The lag of a zone that does not report, or cannot read, is not known.
	if s.Ready = s.Reason == fleet.ReasonReady; s.Ready || s.Reason == fleet.ReasonHolding {
		if s.LagSeconds = new(int64); status.BehindSince != nil {
			*s.LagSeconds = max(0, int64(now.Sub(status.BehindSince.Time.Time).Seconds()))
		}
	}
	for _, kind := range status.Kinds {
		s.Mirrored += kind.Mirrored
	}
	return s
}

func printStatus(out io.Writer, summaries []zoneSummary) error {
	var rows [][]string
	var details []string
	for _, s := range summaries {
		heartbeat, lag := "never", "unknown"
		if !s.HeartbeatTime.IsZero() {
			heartbeat = duration.HumanDuration(max(0, time.Since(s.HeartbeatTime.Time.Time))) + " ago"
		}
		if s.LagSeconds != nil {
			lag = duration.HumanDuration(time.Duration(*s.LagSeconds) * time.Second)
		}
		rows = append(rows, []string{s.Zone, s.Reason, s.AgentVersion, s.KubernetesVersion, heartbeat, lag, strconv.Itoa(int(s.Mirrored)), strconv.Itoa(int(s.FailureCount))})
		if !s.Ready {
			details = append(details, s.String())
		}
		for _, f := range s.Failures {
			details = append(details, s.Zone+": "+describeFailure(f))
		}
		if s.unlisted > 0 {
			details = append(details, fmt.Sprintf("%s: %s not listed; see each source's status or Events", s.Zone, count(s.unlisted, "more failure")))
		}
	}
	if err := printTable(out, []string{"zone", "state", "agent", "kubernetes", "heartbeat", "lag", "mirrored", "failing"}, slices.Values(rows)); err != nil {
		return err
	}
	if len(details) > 0 {
		fmt.Fprintln(out)
		printLines(out, "", details)
	}
	return nil
}

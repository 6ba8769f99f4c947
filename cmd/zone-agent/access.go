package main

import (
	"context"
	"io"
	"iter"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/zone-agent/zone-agent/apis/v1alpha1"
	"github.com/zone-agent/zone-agent/internal/fleet"
	"github.com/zone-agent/zone-agent/mappers"
)

func newAccess() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "access",
		Short: "List who has which role where, and why",
		Long:  "Exits 1 if a zone has not confirmed the present state, and names it: there, people may have access that is not listed. Exits 2 on an error.",
		Example: "  zone-agent access --user ana@example.com\n  zone-agent access --organization acme --zone east\n" +
			"  zone-agent access -o csv > review.csv",
		Args: cobra.NoArgs, Annotations: map[string]string{errorsExitWith2: ""},
	}
	user, organization := cmd.Flags().String("user", "", "only this username"), organizationFlag(cmd, "only this organization")
	output, timeout := outputFlag(cmd, "csv", "json", "yaml"), cmd.Flags().Duration("timeout", readTimeout, "how long to try to read")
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
		state, err := f.read(ctx, *organization)
		if err != nil {
			return err
		}
		stale, err := f.stale(ctx, state.Target)
		if err != nil {
			return err
		}
		review := &fleet.Review{State: state, Zones: f.zones, Now: time.Now(), User: *user, Organization: *organization}
		if known := fleet.UserNamed(fleet.All[*v1alpha1.User](state, mappers.KindUser), *user); known != nil && len(state.Mentions(*user)) == 0 {
			review.User = known.Username()
		}
		found, err := printRows(cmd.OutOrStdout(), output.format, review.Rows())
		if err != nil {
			return err
		}
		explainReview(cmd.ErrOrStderr(), review, found)
		if printLines(cmd.ErrOrStderr(), "stale: zone ", stale); len(stale) > 0 {
			return exitCode(1)
		}
		return nil
	}, fleetFlags, []string{"zone"})
}

// printRows reports whether there were any.
func printRows(out io.Writer, format string, rows iter.Seq[fleet.Row]) (found bool, err error) {
	header := []string{"user", "kind", "zone", "namespace", "role", "organization", "grant", "team", "reason", "expires", "confirmed", "notes"}
	noted := func(yield func(fleet.Row) bool) {
		rows(func(row fleet.Row) bool {
			found = true
			return yield(row)
		})
	}
	cells := func(yield func([]string) bool) {
		noted(func(r fleet.Row) bool {
			return yield([]string{r.User, string(r.Kind), r.Zone, r.Namespace, r.Role, r.Organization, r.Grant, r.Team, r.Reason, r.Expires, r.Confirmed, strings.Join(r.Notes, "; ")})
		})
	}
	switch format {
	case "":
		err = printTable(out, header, cells)
	case "csv":
		err = printCSV(out, header, cells)
	default:
		err = streamData(out, format, noted)
	}
	return found, err
}

// explainReview says what the rows cannot.
func explainReview(out io.Writer, review *fleet.Review, found bool) {
	if len(review.Hidden) > 0 {
		say(out, "note: you may not list %v, so what those give or suspend is left out", review.Hidden)
	}
	if review.User == "" {
		return
	}
	switch user := fleet.UserNamed(fleet.All[*v1alpha1.User](review.State, mappers.KindUser), review.User); {
	case user != nil && user.Spec.Suspended:
		say(out, "note: %s is suspended", review.User)
	case !found && user == nil && len(review.Mentions(review.User)) == 0:
		say(out, "note: no User, team or grant names %q; check the spelling", review.User)
	}
	if review.ProviderGroups.Len() > 0 {
		say(out, "note: %s may also be in identity-provider groups, whose members cannot be seen from here: %s",
			review.User, mappers.Enumerate(sets.List(review.ProviderGroups), ", "))
	}
}

package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/spf13/cobra"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/zone-agent/zone-agent/apis/v1alpha1"
	"github.com/zone-agent/zone-agent/clustersource"
	"github.com/zone-agent/zone-agent/internal/fleet"
	"github.com/zone-agent/zone-agent/mappers"
)

// offboarding is the outcome of `offboard`.
type offboarding struct {
	User  string           `json:"user"`
	Zones []fleet.Standing `json:"zones"`
	// Remaining is the access that could not be removed, and ProviderGroups those that may hold the user.
	Remaining      []fleet.Row `json:"remaining"`
	ProviderGroups []string    `json:"providerGroups"`
	// Unseen are the kinds that the caller may not list.
	Unseen []mappers.Kind `json:"unseen,omitempty"`
}

func newOffboard() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "offboard USER",
		Short: "Suspend a user, wait for every zone, and list what is left",
		Long: "Deletes no data. With -n, it takes the user out of that organization's teams and grants instead, as its admin may.\n" +
			"Exits 1 if a zone has not confirmed, or if the user is seen to keep access.",
		Example: "  zone-agent offboard ana@example.com\n  zone-agent offboard bob@example.com -n acme --timeout 30s",
		Args:    named("the user"),
	}
	organization := organizationFlag(cmd, "take the user out of only this organization")
	output, timeout := outputFlag(cmd, "json", "yaml"), cmd.Flags().Duration("timeout", waitTimeout, "how long to wait for the zones")
	return withSettings(cmd, func(cmd *cobra.Command, s *settings, args []string) error {
		reading, waiting, cancel := deadlines(cmd.Context(), *timeout)
		defer cancel()
		f, err := s.dialFleet(reading)
		if err != nil {
			return err
		}
		out, revoke := progressTo(cmd, output), f.suspend
		if *organization != "" {
			revoke = func(ctx context.Context, out io.Writer, name string) (string, fleet.Target, error) {
				return f.takeOut(ctx, out, name, *organization)
			}
		}
		username, target, err := revoke(reading, out, args[0])
		if err != nil {
			return err
		}
		result := offboarding{User: username}
		var waitErr error
		result.Zones, waitErr = f.await(waiting, out, func(_ context.Context, zones []v1alpha1.Zone) ([]fleet.Standing, error) {
			return standings(zones, target), nil
		})

		listing, cancelListing := context.WithTimeout(cmd.Context(), reachTimeout)
		defer cancelListing()
		if err := f.listRemaining(listing, &result, *organization); err != nil {
			return errors.Join(waitErr, err)
		}
		if len(result.Remaining) > 0 {
			waitErr = errors.Join(waitErr, fmt.Errorf("%s could not be removed", count(len(result.Remaining), "role")))
		}
		if output.format != "" {
			return errors.Join(waitErr, printData(cmd.OutOrStdout(), output.format, result))
		}
		return errors.Join(waitErr, result.print(out, waitErr == nil))
	}, fleetFlags)
}

// suspend takes a username or the name of a User, and makes the User if teams or grants name someone who has none.
func (f *fleetView) suspend(ctx context.Context, out io.Writer, name string) (string, fleet.Target, error) {
	var users v1alpha1.UserList
	if err := f.Live.List(ctx, &users); apierrors.IsForbidden(err) {
		return "", fleet.Target{}, fmt.Errorf("%w; an organization's admin adds -n ORGANIZATION", err)
	} else if err != nil {
		return "", fleet.Target{}, err
	}
	user, err := fleet.UserNamed(mappers.Pointers(users.Items), name), error(nil)
	if user != nil && user.Username() != name {
		// Suspending the User of that name would leave alone someone whose username it is.
		if err = f.checkKnown(ctx, name); err == nil {
			return "", fleet.Target{}, fmt.Errorf("%q is both a username and the User of %q; offboard that one by its username, or create a User for this one", name, user.Username())
		} else if !errors.Is(err, errUnknownUser) {
			return "", fleet.Target{}, err
		}
		err = nil
	}
	if user == nil {
		user = &v1alpha1.User{ObjectMeta: metav1.ObjectMeta{Name: mappers.UserName(name)}, Spec: v1alpha1.UserSpec{Username: name, Suspended: true}}
		if err = f.checkKnown(ctx, name); errors.As(err, new(unconfirmedError)) {
			say(out, "warning: %v; check the spelling", err)
			err = nil
		}
		if err == nil {
			err = f.Live.Create(ctx, user)
		}
	} else if !user.Spec.Suspended {
		err = fleet.Suspend(ctx, f.Live, user)
	}
	if err != nil {
		return "", fleet.Target{}, err
	}
	say(out, "%s is suspended by User %s.", user.Username(), user.Name)
	return user.Username(), fleet.Target{Versions: map[mappers.Kind]uint64{mappers.KindUser: clustersource.Version(user)}}, nil
}

// checkKnown keeps a mistyped name from being reported as gone everywhere.
func (f *fleetView) checkKnown(ctx context.Context, username string) error {
	state, err := f.read(ctx, "")
	if err != nil || len(state.Mentions(username)) > 0 {
		return err
	}
	for row := range (&fleet.Review{State: state, Zones: f.zones, Now: time.Now(), User: username}).Rows() {
		if row.User == username {
			return nil
		}
	}
	stale, err := f.stale(ctx, state.Target)
	if len(stale) > 0 {
		return unconfirmedError{fmt.Errorf("%w %q any more, but that is %v", errUnknownUser, username, notConfirmed(stale))} //nolint:errorlint // Only its words.
	}
	return cmp.Or(err, fmt.Errorf("%w %q, as every zone has confirmed; check the spelling, or create a suspended User yourself", errUnknownUser, username))
}

// unconfirmedError is a name that upstream does not have, while a zone still may.
type unconfirmedError struct{ error }

func (e unconfirmedError) Unwrap() error { return e.error }

var errUnknownUser = errors.New("no User, team or grant names")

// takeOut edits the organization until it names the user nowhere. Its Tenant and the platform's grants are not its admin's to edit.
func (f *fleetView) takeOut(ctx context.Context, out io.Writer, username, organization string) (string, fleet.Target, error) {
	for round := 0; ; round++ {
		state, err := f.read(ctx, organization)
		if err != nil {
			return "", fleet.Target{}, err
		}
		mentions := slices.DeleteFunc(state.Mentions(username), func(m fleet.Mention) bool { return m.Key.Namespace != organization })
		switch {
		case len(mentions) == 0 && round == 0:
			// An earlier run may have taken them out, and be waiting for a zone.
			if stale, err := f.stale(ctx, state.Target); err != nil || len(stale) == 0 {
				return "", fleet.Target{}, cmp.Or(err, fmt.Errorf("no team or grant of %s names %q, as every zone has confirmed; check the spelling if that is news", organization, username))
			}
			say(out, "warning: no team or grant of %s names %q any more; check the spelling", organization, username)
			return username, state.Target, nil
		case len(mentions) == 0:
			say(out, "%s is out of the teams and grants of %s.", username, organization)
			return username, state.Target, nil
		}
		wrote, err := fleet.TakeOut(ctx, f.Live, username, mentions)
		if err != nil {
			return "", fleet.Target{}, err
		}
		if !wrote { // APPUiO's control API has yet to resolve the members.
			time.Sleep(time.Second / 4)
		}
	}
}

func (f *fleetView) listRemaining(ctx context.Context, result *offboarding, organization string) error {
	state, err := fleet.Read(ctx, f.Live, f.membership, organization)
	if err != nil {
		return fmt.Errorf("cannot list what is left: %w", err)
	}
	review := &fleet.Review{State: state, Zones: f.zones, Now: time.Now(), User: result.User, Organization: organization}
	result.Remaining = slices.AppendSeq([]fleet.Row{}, review.Rows())
	result.ProviderGroups, result.Unseen = sets.List(review.ProviderGroups), state.Hidden
	return nil
}

func (o offboarding) print(out io.Writer, done bool) error {
	if done {
		say(out, "Every zone has confirmed.")
	}
	if len(o.Remaining) > 0 {
		say(out, "Not removed:")
		if _, err := printRows(out, "", slices.Values(o.Remaining)); err != nil {
			return err
		}
	}
	if len(o.ProviderGroups) > 0 {
		say(out, "These identity-provider groups have access; see to it that %s is in none of them:", o.User)
		printLines(out, "  ", o.ProviderGroups)
	}
	if len(o.Unseen) > 0 {
		say(out, "You may not list %v; ask the platform whether those name %s.", o.Unseen, o.User)
	}
	say(out, "Not seen from here: bindings outside managed namespaces, retained ones too, and ServiceAccount tokens that %s has minted.", o.User)
	return nil
}

package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zone-agent/zone-agent/apis/v1alpha1"
	"github.com/zone-agent/zone-agent/internal/fleet"
	"github.com/zone-agent/zone-agent/mappers"
)

const waitTimeout = time.Minute

func newWait() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "wait KIND/NAME",
		Short: "Wait until every zone has applied an object as it is now",
		Long:  "Exits 1, and names them, if at the timeout any zone concerned is behind, offline, holding, retired unconfirmed, or blocks or denies the object.",
		Example: "  zone-agent wait team/devs -n acme\n" +
			"  zone-agent wait accessgrant/devs -n acme --timeout 10s -o json",
		Args: named("the object"), ValidArgsFunction: completeWith(completeObjects),
	}
	organization := organizationFlag(cmd, "the object's organization (default: the context's namespace)")
	output, timeout := outputFlag(cmd, "json", "yaml"), cmd.Flags().Duration("timeout", waitTimeout, "how long to wait; 0 checks once")
	return withSettings(cmd, func(cmd *cobra.Command, s *settings, args []string) error {
		kindName, name, _ := strings.Cut(args[0], "/")
		if _, err := findKind(s.MembershipAPI, kindName); err != nil || name == "" {
			return cmp.Or(err, fmt.Errorf("name the object as KIND/NAME, such as %s/devs", kindName))
		}
		reading, waiting, cancel := deadlines(cmd.Context(), *timeout)
		defer cancel()
		f, err := s.dialFleet(reading)
		if err != nil {
			return err
		}
		kind, _ := findKind(f.membership, kindName)
		judge, err := f.judgeOf(reading, kind, mappers.Key{Kind: kind.Name, Namespace: s.namespaceFor(kind, *organization), Name: name})
		if err != nil {
			return err
		}
		result, err := f.await(waiting, progressTo(cmd, output), judge)
		if output.format != "" && result != nil {
			err = errors.Join(err, printData(cmd.OutOrStdout(), output.format, result))
		}
		return err
	}, fleetFlags)
}

// judgeOf judges the zones by an object's present version. It reads the object
// after the Zones each time, so that it sees every answer that they vouch for.
func (f *fleetView) judgeOf(ctx context.Context, kind fleet.Kind, key mappers.Key) (judge, error) {
	read := func(ctx context.Context) (client.Object, error) {
		obj := mappers.Copy(kind.Object)
		return obj, f.Live.Get(ctx, client.ObjectKey{Namespace: key.Namespace, Name: key.Name}, obj)
	}
	first, err := read(ctx)
	if apierrors.IsNotFound(err) {
		return nil, fmt.Errorf("%s does not exist; check its name and -n", key)
	} else if err != nil {
		return nil, err
	}
	// Without the right to see its Tenant, the zones that the organization may not use are awaited too.
	var tenants v1alpha1.TenantList
	if err := f.Live.List(ctx, &tenants, client.MatchingFields{v1alpha1.TenantOrganizationField: key.Namespace}); err != nil && !apierrors.IsForbidden(err) {
		return nil, err
	}
	target, err := fleet.TargetFor(ctx, f.Live, f.membership, key, first, mappers.Pointers(tenants.Items))
	if err != nil {
		return nil, err
	}
	unjudged := first
	return func(ctx context.Context, zones []v1alpha1.Zone) ([]fleet.Standing, error) {
		present, err := unjudged, error(nil)
		if unjudged = nil; present == nil {
			if present, err = read(ctx); client.IgnoreNotFound(err) != nil {
				return nil, err
			}
		}
		var all []fleet.Standing
		for i := range zones {
			zone := &zones[i]
			standing, holds := target.Reached(zone, time.Now()), slices.Contains(fleet.Holders(present), zone.Name)
			placed, selects := first.(v1alpha1.Placed)
			if selects && !mappers.Selects(placed, mappers.Pointers(tenants.Items), zone) && !slices.Contains(fleet.Holders(first), zone.Name) &&
				standing.Reason != fleet.ReasonRetiredUnconfirmed {
				continue
			}
			if refusal, refused := fleet.Refusal(zone, key, present); standing.Reason == fleet.ReasonReady && refused && !mappers.Terminating(first) {
				standing = refusal
			} else if standing.Reason == fleet.ReasonReady && holds && mappers.Terminating(present) {
				standing = fleet.Standing{Zone: zone.Name, Reason: fleet.ReasonPending, Message: "has not released it"}
			}
			all = append(all, standing)
		}
		return all, nil
	}, nil
}

package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/go-logr/logr"
	admissionv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/klog/v2"
	ctrllog "sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/zone-agent/zone-agent/apis"
	"github.com/zone-agent/zone-agent/apis/v1alpha1"
	"github.com/zone-agent/zone-agent/clustersource"
	"github.com/zone-agent/zone-agent/internal/fleet"
)

// readTimeout is the default limit of a command that does not wait for zones.
const readTimeout = time.Minute

// fleetView is the control cluster, for the commands that need no other.
type fleetView struct {
	*clustersource.Connection
	// zones are as last read, in the order of their names.
	zones []v1alpha1.Zone
	// onlyZone, if set, is the one zone in view.
	onlyZone   string
	membership apis.MembershipAPI
}

// dialFleet connects to the control cluster and reads its Zones.
func (s *settings) dialFleet(ctx context.Context) (*fleetView, error) {
	// Whatever goes wrong is said once, in the command's own error.
	ctrllog.SetLogger(logr.Discard())
	klog.SetLogger(logr.Discard())
	cluster, err := s.control()
	if err != nil {
		return nil, err
	}
	cluster.config.Impersonate.UserName = cmp.Or(s.As, cluster.config.Impersonate.UserName)
	types := []clustersource.Type{
		{Object: &v1alpha1.Zone{}}, {Object: &corev1.ServiceAccount{}, Namespaced: true},
		{Object: &rbacv1.Role{}, Namespaced: true}, {Object: &rbacv1.RoleBinding{}, Namespaced: true}, {Object: &rbacv1.ClusterRole{}}, {Object: &rbacv1.ClusterRoleBinding{}},
		{Object: &admissionv1.ValidatingAdmissionPolicy{}}, {Object: &admissionv1.ValidatingAdmissionPolicyBinding{}},
	}
	for _, kind := range slices.Concat(fleet.Kinds(apis.MembershipOwn), fleet.Rosters(apis.MembershipAPPUiO)) {
		types = append(types, kind.Type)
	}
	api, err := clustersource.NewAPI(apis.Scheme(), types...)
	if err != nil {
		return nil, err
	}
	f := &fleetView{membership: s.MembershipAPI}
	if f.Connection, err = api.Connect(cluster.config); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, reachTimeout)
	defer cancel()
	if err := f.readZones(ctx); err != nil {
		return nil, err
	}
	if !s.given["membershipAPI"] {
		f.membership = fleet.MembershipOf(f.zones)
	}
	return f, nil
}

func (f *fleetView) readZones(ctx context.Context) error {
	var list v1alpha1.ZoneList
	err, host := f.Live.List(ctx, &list), f.GetConfig().Host
	switch {
	case err == nil:
		f.zones = list.Items
		return f.only(f.onlyZone)
	case apierrors.IsNotFound(err):
		return fmt.Errorf("the cluster at %s has no zoneagent.dev CRDs; name the control cluster with --context or --control-kubeconfig", host)
	case apierrors.IsForbidden(err):
		return fmt.Errorf("%w; ask the platform for a ClusterRoleBinding to zone-agent-zone-viewer", err)
	case apierrors.IsUnauthorized(err):
		return fmt.Errorf("the control cluster at %s does not accept your credential; sign in again", host)
	default:
		return fmt.Errorf("cannot reach the control cluster at %s: %w", host, err)
	}
}

// only limits the view to one zone, if it is given a name.
func (f *fleetView) only(zone string) error {
	if f.onlyZone = zone; zone == "" {
		return nil
	}
	if f.zones = slices.DeleteFunc(f.zones, func(z v1alpha1.Zone) bool { return z.Name != zone }); len(f.zones) == 0 {
		return fmt.Errorf("the control cluster has no Zone %q; `zone-agent status` lists them", zone)
	}
	return nil
}

// read reads the sources of one organization, or of all.
func (f *fleetView) read(ctx context.Context, organization string) (*fleet.State, error) {
	state, err := fleet.Read(ctx, f.Live, f.membership, organization)
	switch {
	case apierrors.IsForbidden(err) && organization == "":
		return nil, fmt.Errorf("%w; an organization's admin adds -n ORGANIZATION", err)
	case err == nil && organization != "" && !state.Knows(organization):
		return nil, fmt.Errorf("organization %q has no Team, members, namespace or grant; check the name", organization)
	}
	return state, err
}

// catchUp is how long a healthy zone gets to report the changes that were made just before a command.
const catchUp = 2 * time.Second

// stale returns the zones that have not reached the target.
func (f *fleetView) stale(ctx context.Context, target fleet.Target) ([]fleet.Standing, error) {
	for limit := time.Now().Add(catchUp); time.Now().Before(limit) && slices.ContainsFunc(standings(f.zones, target), fleet.Standing.Pending); {
		time.Sleep(catchUp / 20)
		if err := f.readZones(ctx); err != nil {
			return nil, err
		}
	}
	return fleet.Outstanding(standings(f.zones, target)), nil
}

// standings says of each zone whether it has reached the target.
func standings(zones []v1alpha1.Zone, target fleet.Target) []fleet.Standing {
	all := make([]fleet.Standing, len(zones))
	for i := range zones {
		all[i] = target.Reached(&zones[i], time.Now())
	}
	return all
}

var errNoZones = errors.New("no zone is concerned, so there is nothing to confirm; check the zoneSelector and `zone-agent status`")

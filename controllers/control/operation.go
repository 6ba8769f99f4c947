package control

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/predicate"

	"github.com/zone-agent/zone-agent/apis/v1alpha1"
	"github.com/zone-agent/zone-agent/clustersource"
	"github.com/zone-agent/zone-agent/internal/fleet"
	"github.com/zone-agent/zone-agent/mappers"
)

type operationRequest = *v1alpha1.OperationRequest

func setupOperations(mgr manager.Manager, u upstream, times Times) error {
	d := driver[operationRequest]{u, operations{u, times.OperationExpiry}, times.Retention}
	all, specChanges := &v1alpha1.OperationRequestList{}, builder.WithPredicates(predicate.GenerationChangedPredicate{})
	return builder.TypedControllerManagedBy[subject](mgr).Named("operationrequest").WithOptions(options[subject]()).
		Watches(&v1alpha1.OperationRequest{}, d.own()).
		// The zones confirm in the grant's status and finalizers.
		Watches(&v1alpha1.AccessGrant{}, handler.TypedEnqueueRequestsFromMapFunc(recordedFor)).
		// A request waits for its User and its namespace, and these and the Zones say which zones it concerns.
		Watches(&v1alpha1.User{}, d.unfinished(all, func(user client.Object, r operationRequest) bool {
			return user.GetName() == string(r.Spec.User)
		}), specChanges).
		Watches(&v1alpha1.TenantNamespace{}, d.unfinished(all, func(namespace client.Object, r operationRequest) bool {
			return namespace.GetNamespace() == r.Namespace && namespace.GetName() == string(r.Spec.Namespace)
		}), specChanges).
		Watches(&v1alpha1.Tenant{}, d.unfinished(all, func(tenant client.Object, r operationRequest) bool {
			return mappers.Organization(tenant) == r.Namespace
		}), specChanges).
		Watches(&v1alpha1.Zone{}, d.unfinished(all, always), zoneChanges(fleet.ReasonHolding)).
		// For the other sources of a deprived user's access, the zones confirm in their own status.
		Watches(&v1alpha1.Zone{}, d.unfinished(all, func(_ client.Object, r operationRequest) bool { return r.Status.Awaited != nil })).
		Complete(d)
}

// operations is the command behind OperationRequests.
type operations struct {
	upstream
	startWithin time.Duration
}

func (operations) SubjectOf(r operationRequest) subject {
	return subject{r.Namespace, string(r.Spec.User), string(r.Spec.Namespace)}
}

func (o operations) Requests(ctx context.Context, about subject) ([]operationRequest, error) {
	var list v1alpha1.OperationRequestList
	err := o.live.List(ctx, &list, client.InNamespace(about.organization), client.MatchingFields{"spec.user": about.user, "spec.namespace": about.namespace})
	return slices.SortedFunc(slices.Values(mappers.Pointers(list.Items)), inOrder), err
}

// inOrder puts a Deprive last among the requests of one second.
func inOrder(a, b operationRequest) int {
	last := map[v1alpha1.Action]int{v1alpha1.ActionDeprive: 1}
	return cmp.Or(a.CreationTimestamp.Compare(b.CreationTimestamp.Time), last[a.Spec.Action]-last[b.Spec.Action],
		cmp.Compare(clustersource.ParseVersion(sequence(a)), clustersource.ParseVersion(sequence(b))))
}

func (o operations) Expiry(r operationRequest) time.Duration {
	if r.Spec.Action == v1alpha1.ActionDeprive {
		return 0
	}
	return o.startWithin
}

// successor returns the last of the requests that has started, or nil.
func successor(later []operationRequest) operationRequest {
	for _, r := range slices.Backward(later) {
		if r.Status.StartTime != nil {
			return r
		}
	}
	return nil
}

func (o operations) Check(ctx context.Context, r operationRequest, later []operationRequest) (outcome, error) {
	user, err := find[v1alpha1.User](ctx, o.live, "", string(r.Spec.User))
	if user != nil {
		r.Status.Username = user.Username()
	}
	if err != nil || r.Spec.Action == v1alpha1.ActionDeprive {
		return started(), err
	}
	namespace, err := find[v1alpha1.TenantNamespace](ctx, o.live, r.Namespace, string(r.Spec.Namespace))
	var obstacle outcome
	switch {
	case user == nil || mappers.Terminating(user):
		obstacle = notYet("NoUser", fmt.Sprintf("User %q does not exist; create it", r.Spec.User))
	case user.Spec.Suspended:
		obstacle = notYet("Suspended", fmt.Sprintf("User %q is suspended; lift that first", r.Spec.User))
	case mappers.Unusable(user.Username(), user.Username()) != "":
		return refused("UnusableName", "no zone binds this user: "+mappers.Unusable(user.Username(), user.Username())), err
	case namespace == nil || mappers.Terminating(namespace):
		obstacle = notYet("NoNamespace", fmt.Sprintf("TenantNamespace %q does not exist; create it", r.Spec.Namespace))
	default:
		return started(), err
	}
	if next := successor(later); next != nil {
		return refused("Superseded", fmt.Sprintf("%q came later and has started, so this changed nothing; %s", next.Name, obstacle.message)), err
	}
	return obstacle, err
}

func (o operations) Run(ctx context.Context, r operationRequest, later []operationRequest) (outcome, error) {
	about := o.SubjectOf(r)
	if next := successor(later); next != nil {
		r.Status.SupersededBy = v1alpha1.ObjectName(next.Name)
		if !next.Status.Recorded && !next.Status.Finished() {
			return outcome{phase: v1alpha1.PhaseProcessing, reason: "Superseded", message: fmt.Sprintf("superseded by %q", next.Name)}, nil
		}
	}
	grants, err := o.records(ctx, about)
	if err == nil && !r.Status.Recorded && r.Status.SupersededBy == "" {
		grants, err = o.record(ctx, r, grants)
		r.Status.Recorded = err == nil
	}
	if err != nil {
		return outcome{}, err
	}
	unconfirmed, err := o.unconfirmed(ctx, r, grants)
	switch {
	case err != nil || len(unconfirmed) > 0:
		return waiting(unconfirmed), err
	case r.Status.SupersededBy != "":
		return completed("Superseded", fmt.Sprintf("superseded by %q, whose outcome every zone has confirmed", r.Status.SupersededBy)), nil
	case r.Spec.Action == v1alpha1.ActionDeprive:
		return o.deprived(ctx, r)
	case !slices.ContainsFunc(grants, func(g *v1alpha1.AccessGrant) bool {
		return !mappers.Terminating(g) && g.Spec.Role == r.Spec.Role.ClusterRole()
	}):
		return refused("GrantChanged", "its AccessGrant was changed or deleted before the zones had confirmed it"), nil
	}
	return completed("Confirmed", fmt.Sprintf("%s is %s in every zone concerned", r.Spec.User, r.Spec.Role)), nil
}

// unconfirmed returns the zones in which the access is not yet as the grants say.
func (o operations) unconfirmed(ctx context.Context, r operationRequest, grants []*v1alpha1.AccessGrant) ([]fleet.Standing, error) {
	zones, zonesErr := o.zones(ctx)
	tenants, tenantsErr := o.tenants(ctx, r.Namespace)
	namespace, err := find[v1alpha1.TenantNamespace](ctx, o.live, r.Namespace, string(r.Spec.Namespace))
	var standings []fleet.Standing
	for _, grant := range grants {
		standings = append(standings, fleet.Answers(grant, zones, func(zone *v1alpha1.Zone) bool {
			return namespace != nil && mappers.Selects(namespace, tenants, zone)
		})...)
	}
	for i := range zones {
		// Held access may be this user's, from a grant that is missing.
		if health := fleet.Health(&zones[i], time.Now()); health.Reason == fleet.ReasonHolding && r.Spec.Action == v1alpha1.ActionDeprive {
			standings = append(standings, health)
		}
	}
	return fleet.Outstanding(standings), errors.Join(zonesErr, tenantsErr, err)
}

// deprived says what else gives the user access or, if nothing does, waits until
// the zones know that too: the user may only just have left a team.
func (o operations) deprived(ctx context.Context, r operationRequest) (outcome, error) {
	zones, err := o.zones(ctx)
	if err != nil {
		return outcome{}, err
	}
	state, err := fleet.Read(ctx, o, fleet.MembershipOf(zones), r.Namespace)
	if err != nil {
		return outcome{}, err
	}
	review := fleet.Review{State: state, Zones: zones, Now: time.Now(), User: cmp.Or(r.Status.Username, string(r.Spec.User))}
	// The cache may still hold the grant that has just gone.
	others := review.StillGiving(r.Namespace, string(r.Spec.Namespace), func(source client.Object) bool {
		return source.GetAnnotations()[v1alpha1.RecordAnnotation] == o.SubjectOf(r).record()
	})
	if len(others) > 0 {
		return completed("StillHasAccess", fmt.Sprintf("the role is gone, but %s still has access by %s", r.Spec.User, mappers.Enumerate(others, ", "))), nil
	}
	if r.Status.Awaited == nil {
		r.Status.Awaited = versionsOf(state)
	}
	namespace, _ := state.Get(mappers.Key{Kind: mappers.KindTenantNamespace, Namespace: r.Namespace, Name: string(r.Spec.Namespace)}).(*v1alpha1.TenantNamespace)
	if unconfirmed := behind(r.Status.Awaited, zones, func(zone *v1alpha1.Zone) bool {
		return namespace != nil && slices.Contains(fleet.Holders(namespace), zone.Name)
	}); len(unconfirmed) > 0 {
		return waiting(fleet.Outstanding(unconfirmed)), nil
	}
	return completed("Confirmed", fmt.Sprintf("%s is deprived in every zone concerned", r.Spec.User)), nil
}

package control

import (
	"context"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/zone-agent/zone-agent/apis/v1alpha1"
	"github.com/zone-agent/zone-agent/internal/fleet"
	"github.com/zone-agent/zone-agent/mappers"
)

type deleteRequest = *v1alpha1.DeleteRequest

func setupDeletions(mgr manager.Manager, u upstream, times Times) error {
	d, all := driver[deleteRequest]{u, deletions{u, times.DeleteExpiry}, times.Retention}, &v1alpha1.DeleteRequestList{}
	return builder.TypedControllerManagedBy[subject](mgr).Named("deleterequest").WithOptions(options[subject]()).
		Watches(&v1alpha1.DeleteRequest{}, d.own()).
		Watches(&v1alpha1.User{}, d.unfinished(all, func(user client.Object, r deleteRequest) bool { return user.GetName() == string(r.Spec.User) })).
		// The zones confirm in their status, and by releasing the workspace.
		Watches(&v1alpha1.Zone{}, d.unfinished(all, func(_ client.Object, r deleteRequest) bool { return r.Status.StartTime != nil })).
		Watches(&v1alpha1.TenantNamespace{}, d.unfinished(all, func(namespace client.Object, r deleteRequest) bool {
			return namespace.GetUID() == types.UID(r.Status.WorkspaceUID)
		})).
		Complete(d)
}

// deletions is the command behind DeleteRequests.
type deletions struct {
	upstream
	startWithin time.Duration
}

func (deletions) SubjectOf(r deleteRequest) subject { return subject{user: string(r.Spec.User)} }

func (d deletions) Expiry(deleteRequest) time.Duration { return d.startWithin }

func (d deletions) Requests(ctx context.Context, about subject) ([]deleteRequest, error) {
	var list v1alpha1.DeleteRequestList
	err := d.live.List(ctx, &list, client.MatchingFields{"spec.user": about.user})
	return mappers.Pointers(list.Items), err
}

// Check refuses at once where a guard fails. A request that lay in wait would fire at some later edit.
func (d deletions) Check(ctx context.Context, r deleteRequest, _ []deleteRequest) (outcome, error) {
	user, err := find[v1alpha1.User](ctx, d.live, "", string(r.Spec.User))
	if user == nil {
		return notYet("NoUser", fmt.Sprintf("User %q does not exist", r.Spec.User)), err
	}
	isGroup := user.Labels[v1alpha1.UserTypeLabel] == v1alpha1.UserGroup
	if !isGroup && user.Labels[v1alpha1.UserStatusLabel] != v1alpha1.UserDeleted {
		return refused("NotLabelled", fmt.Sprintf("User %q is labelled neither %s=%s nor %s=%s; label it and create the request again",
			user.Name, v1alpha1.UserStatusLabel, v1alpha1.UserDeleted, v1alpha1.UserTypeLabel, v1alpha1.UserGroup)), nil
	}
	r.Status.Username, r.Status.UserUID = user.Username(), v1alpha1.UID(user.UID)
	if user.Spec.Workspace == nil {
		return started(), nil
	}
	state, err := d.read(ctx, string(user.Spec.Workspace.Namespace))
	if err != nil {
		return outcome{}, err
	}
	workspace := state.Get(workspaceKey(user.Spec.Workspace))
	if workspace == nil {
		return started(), nil
	}
	if others := otherOwners(state, user, workspace); len(others) > 0 && !isGroup {
		return refused("OtherOwner", fmt.Sprintf("the workspace is also owned by %s; demote them, or unset the User's workspace, and create the request again",
			mappers.Enumerate(others, ", "))), nil
	}
	r.Status.Workspace, r.Status.WorkspaceUID = user.Spec.Workspace, v1alpha1.UID(workspace.GetUID())
	return started(), nil
}

func workspaceKey(workspace *v1alpha1.Workspace) mappers.Key {
	return mappers.Key{Kind: mappers.KindTenantNamespace, Namespace: string(workspace.Namespace), Name: string(workspace.Name)}
}

// otherOwners returns the Users that the workspace names as owner, that were made Owner of it, or whose workspace it is too.
func otherOwners(state *fleet.State, user *v1alpha1.User, workspace client.Object) []string {
	owners := []string{workspace.GetAnnotations()[v1alpha1.OwnerAnnotation]}
	for _, grant := range fleet.All[*v1alpha1.AccessGrant](state, mappers.KindAccessGrant) {
		if about, ok := recordOf(grant); ok && about.namespace == workspace.GetName() && grant.Spec.Role == v1alpha1.RoleOwner.ClusterRole() && !mappers.Terminating(grant) {
			owners = append(owners, about.user)
		}
	}
	for _, other := range fleet.All[*v1alpha1.User](state, mappers.KindUser) {
		if other.Spec.Workspace != nil && *other.Spec.Workspace == *user.Spec.Workspace {
			owners = append(owners, other.Name)
		}
	}
	slices.Sort(owners)
	return mappers.Subtract(slices.Compact(owners), []string{"", user.Name})
}

func (d deletions) read(ctx context.Context, organization string) (*fleet.State, error) {
	zones, err := d.zones(ctx)
	if err != nil {
		return nil, err
	}
	state, err := fleet.Read(ctx, d.live, fleet.MembershipOf(zones), organization)
	if err == nil && len(state.Hidden) > 0 {
		return nil, fmt.Errorf("no permission to list %v; restore the control chart's RBAC", state.Hidden)
	}
	return state, err
}

// Run deletes the User only once every zone has applied a state that names them
// nowhere, because the suspension ends with the User.
func (d deletions) Run(ctx context.Context, r deleteRequest, _ []deleteRequest) (outcome, error) {
	user, err := d.suspend(ctx, r)
	if err != nil {
		return outcome{}, err
	}
	if unconfirmed, err := d.unconfirmed(ctx, r); err != nil || len(unconfirmed) > 0 {
		return waiting(unconfirmed), err
	}
	state, err := d.read(ctx, "")
	if err != nil {
		return outcome{}, err
	}
	if mentions := state.Mentions(r.Status.Username); len(mentions) > 0 {
		if r.Status.Awaited != nil { // Someone has put the user back. What was awaited is forgotten before they are taken out again.
			r.Status.Awaited = nil
			return started(), nil
		}
		if wrote, err := fleet.TakeOut(ctx, d, r.Status.Username, mentions); err != nil || !wrote {
			return outcome{phase: v1alpha1.PhaseProcessing, reason: "WaitingForMembership", message: mentions[0].Key.String() + " still resolves the user"}, err
		}
		d.step(r, "TakenOut", "took the user out of %d teams, Tenants and grants", len(mentions))
		return outcome{}, errAgain
	}
	if wrote, err := d.disown(ctx, r, state); err != nil {
		return outcome{}, err
	} else if wrote {
		return outcome{}, errAgain
	}
	if r.Status.Awaited == nil {
		r.Status.Awaited = versionsOf(state)
		if unconfirmed, err := d.unconfirmed(ctx, r); err != nil || len(unconfirmed) > 0 {
			return waiting(unconfirmed), err
		}
	}
	if user != nil {
		if err := d.Delete(ctx, user, client.Preconditions{UID: &user.UID}); client.IgnoreNotFound(err) != nil {
			return outcome{}, fmt.Errorf("delete the User: %w", err)
		}
	}
	message := fmt.Sprintf("User %q is deleted, and every zone has confirmed", r.Spec.User)
	if r.Status.Workspace != nil {
		message += "; a zone that had retained or adopted the workspace's namespace still has it"
	}
	return completed("Deleted", message), nil
}

func (d deletions) step(r deleteRequest, reason, format string, args ...any) {
	d.events.Eventf(r, nil, corev1.EventTypeNormal, reason, string(v1alpha1.PhaseProcessing), format, args...)
}

// suspend returns the User that the request started with, or nil if that is gone.
func (d deletions) suspend(ctx context.Context, r deleteRequest) (*v1alpha1.User, error) {
	user, err := find[v1alpha1.User](ctx, d.live, "", string(r.Spec.User))
	if user == nil || user.UID != types.UID(r.Status.UserUID) {
		return nil, err
	}
	if !user.Spec.Suspended {
		if err := fleet.Suspend(ctx, d, user); err != nil {
			return nil, err
		}
		d.step(r, "Suspended", "suspended the user")
	}
	return user, nil
}

// disown deletes the workspace with its contents, and takes the user's name off other namespaces. It reports whether it wrote.
func (d deletions) disown(ctx context.Context, r deleteRequest, state *fleet.State) (wrote bool, err error) {
	for _, namespace := range fleet.All[*v1alpha1.TenantNamespace](state, mappers.KindTenantNamespace) {
		switch {
		case mappers.Terminating(namespace):
			continue
		case namespace.UID == types.UID(r.Status.WorkspaceUID):
			if err = d.deleteWorkspace(ctx, namespace); err == nil {
				d.step(r, "WorkspaceDeleted", "deleted TenantNamespace %s/%s", namespace.Namespace, namespace.Name)
			}
		case namespace.Annotations[v1alpha1.OwnerAnnotation] == string(r.Spec.User):
			err = d.setOwner(ctx, namespace, string(r.Spec.User), false)
		default:
			continue
		}
		if wrote = true; err != nil {
			break
		}
	}
	return wrote, err
}

// deleteWorkspace leaves the contents of an `existing` namespace, which is the zone's own.
func (d deletions) deleteWorkspace(ctx context.Context, workspace *v1alpha1.TenantNamespace) error {
	doomed := workspace.DeepCopy()
	var err error
	if !doomed.Spec.Existing && doomed.Spec.DeletionPolicy != v1alpha1.DeletionDelete {
		doomed.Spec.DeletionPolicy = v1alpha1.DeletionDelete
		err = d.Patch(ctx, doomed, client.MergeFromWithOptions(workspace, client.MergeFromWithOptimisticLock{}))
	}
	if err == nil {
		err = d.Delete(ctx, doomed, client.Preconditions{UID: &workspace.UID})
	}
	if client.IgnoreNotFound(err) != nil {
		return fmt.Errorf("delete the workspace: %w", err)
	}
	return nil
}

// unconfirmed returns the unretired zones that have not applied the awaited versions, or still have the workspace.
func (d deletions) unconfirmed(ctx context.Context, r deleteRequest) ([]fleet.Standing, error) {
	if r.Status.Awaited == nil {
		return nil, nil
	}
	zones, err := d.zones(ctx)
	standings := behind(r.Status.Awaited, zones, func(*v1alpha1.Zone) bool { return true })
	if at := r.Status.Workspace; at != nil && err == nil {
		var workspace *v1alpha1.TenantNamespace
		if workspace, err = find[v1alpha1.TenantNamespace](ctx, d.live, string(at.Namespace), string(at.Name)); workspace != nil && workspace.UID == types.UID(r.Status.WorkspaceUID) {
			standings = append(standings, fleet.Lingering(workspace, zones)...)
		}
	}
	return fleet.Outstanding(standings), err
}

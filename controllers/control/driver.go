package control

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/zone-agent/zone-agent/apis/v1alpha1"
	"github.com/zone-agent/zone-agent/mappers"
)

// subject is what requests are about. Those about one subject take their turns in order.
type subject struct{ organization, user, namespace string }

// command is what differs between the kinds of request. Check and run may set the status fields of their own kind.
type command[R v1alpha1.Request] interface {
	SubjectOf(R) subject
	// Requests asks the API server for the requests about a subject, and puts them in order.
	Requests(context.Context, subject) ([]R, error)
	// Expiry is how long a request may wait to start. Zero is for ever.
	Expiry(R) time.Duration
	// Check says whether a request can start. It changes nothing. Later are the requests that follow it.
	Check(ctx context.Context, request R, later []R) (outcome, error)
	// Run takes a started request as far as it can go. It may be cut short and repeated at any point.
	Run(ctx context.Context, request R, later []R) (outcome, error)
}

// driver takes a kind of request through the life cycle. It reads requests from
// the API server, never from the cache: acting on an old status would replay a command.
type driver[R v1alpha1.Request] struct {
	upstream
	command   command[R]
	retention time.Duration
}

func (d driver[R]) Reconcile(ctx context.Context, about subject) (reconcile.Result, error) {
	requests, err := d.command.Requests(ctx, about)
	// Each request knows which of the later ones have started, before any of them changes anything.
	for i := len(requests) - 1; i >= 0 && err == nil; i-- {
		if status := requests[i].Progress(); status.StartTime == nil && !status.Finished() {
			err = d.step(ctx, requests[i], func(request R) (outcome, error) {
				o, err := d.command.Check(ctx, request, requests[i+1:])
				return expire(o, d.deadline(request), time.Now()), err
			})
		}
	}
	for i := 0; i < len(requests) && err == nil; i++ {
		if requests[i].Progress().Phase == v1alpha1.PhaseProcessing {
			err = d.step(ctx, requests[i], func(request R) (outcome, error) { return d.command.Run(ctx, request, requests[i+1:]) })
		}
	}
	switch {
	case again(err):
		return reconcile.Result{RequeueAfter: 10 * time.Millisecond}, nil
	case err != nil:
		return reconcile.Result{}, err
	}
	return d.sleep(ctx, requests)
}

// errAgain is no failure: a command has written, and goes on once it has read again.
var errAgain = errors.New("read again")

func again(err error) bool { return errors.Is(err, errAgain) || apierrors.IsConflict(err) }

func (d driver[R]) deadline(request R) time.Time {
	if expiry := d.command.Expiry(request); expiry > 0 {
		// The creation time is rounded down.
		return request.GetCreationTimestamp().Add(expiry + time.Second)
	}
	return time.Time{}
}

// step stores what a command makes of a request, or why it cannot go on.
func (d driver[R]) step(ctx context.Context, request R, act func(R) (outcome, error)) error {
	before, status := mappers.Copy(request), request.Progress()
	o, actErr := act(request)
	if again(actErr) {
		return actErr
	}
	if actErr != nil {
		o = outcome{phase: cmp.Or(status.Phase, v1alpha1.PhasePending), reason: "Retrying", message: actErr.Error()}
	}
	status.Sequence = sequence(request)
	if *status = enter(*status, o, time.Now()); equality.Semantic.DeepEqual(before, request) {
		return actErr
	}
	if err := d.Status().Update(ctx, request); err != nil {
		return fmt.Errorf("update the status of %s: %w", request.GetName(), err)
	}
	if was := before.Progress(); was.Phase != status.Phase || was.Reason != status.Reason {
		kind := corev1.EventTypeNormal
		if actErr != nil || status.Phase == v1alpha1.PhaseFailed {
			kind = corev1.EventTypeWarning
		}
		d.events.Eventf(request, nil, kind, status.Reason, string(status.Phase), "%s", status.Message)
	}
	return actErr
}

// sequence is the resourceVersion at which the request was first seen.
func sequence(request v1alpha1.Request) string {
	return cmp.Or(request.Progress().Sequence, request.GetResourceVersion())
}

// sleep deletes the requests whose retention is over, and waits for the next deadline.
func (d driver[R]) sleep(ctx context.Context, requests []R) (reconcile.Result, error) {
	var waits []time.Duration
	for _, request := range requests {
		switch at := due(*request.Progress(), d.deadline(request), d.retention); {
		case at.IsZero():
		case time.Until(at) > 0 || !request.Progress().Finished():
			waits = append(waits, max(time.Until(at), time.Millisecond))
		default:
			if err := d.Delete(ctx, request, client.Preconditions{UID: new(request.GetUID())}); client.IgnoreNotFound(err) != nil {
				return reconcile.Result{}, fmt.Errorf("delete the finished request %s: %w", request.GetName(), err)
			}
		}
	}
	if len(waits) == 0 {
		return reconcile.Result{}, nil
	}
	return reconcile.Result{RequeueAfter: slices.Min(waits)}, nil
}

// own maps a request to its subject.
func (d driver[R]) own() handler.TypedEventHandler[client.Object, subject] {
	return handler.TypedEnqueueRequestsFromMapFunc(func(_ context.Context, obj client.Object) []subject {
		return []subject{d.command.SubjectOf(obj.(R))} //nolint:forcetypeassert // A watch on the command's kind.
	})
}

// unfinished maps an object to the subjects of the unfinished requests that it concerns.
func (d driver[R]) unfinished(empty client.ObjectList, concerns func(client.Object, R) bool) handler.TypedEventHandler[client.Object, subject] {
	return handler.TypedEnqueueRequestsFromMapFunc(func(ctx context.Context, changed client.Object) []subject {
		var subjects []subject
		for _, obj := range d.cached(ctx, empty) {
			if request, ok := obj.(R); ok && !request.Progress().Finished() && concerns(changed, request) {
				subjects = append(subjects, d.command.SubjectOf(request))
			}
		}
		return subjects
	})
}

func always[R v1alpha1.Request](client.Object, R) bool { return true }

package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/zone-agent/zone-agent/clustersource"
)

// errRaced is a write that lost against another. It is tried again without a word.
var errRaced = errors.New("the object changed meanwhile")

func raced(err error) bool {
	return errors.Is(err, errRaced) || apierrors.IsConflict(err) || apierrors.IsAlreadyExists(err) || errors.Is(err, context.Canceled)
}

// unbindable reports whether the server refuses any write of a binding, because its role is missing or the agent may not bind it.
func unbindable(err error) bool {
	return errors.Is(err, errNoRole) || (apierrors.IsForbidden(err) && strings.Contains(err.Error(), "is attempting to grant RBAC permissions"))
}

var errNoRole = errors.New("its ClusterRole does not exist; create that, or remove the binding's finalizers")

// refused reports whether the server has said that it changed nothing, for a reason that a fresh read would not alter.
func refused(err error) bool {
	return apierrors.IsForbidden(err) || apierrors.IsInvalid(err) || apierrors.IsUnauthorized(err) ||
		apierrors.IsTooManyRequests(err) || apierrors.IsRequestEntityTooLargeError(err) || errors.Is(err, errMutated) || errors.Is(err, errNoRole)
}

var errMutated = errors.New("an admission controller changes what the agent writes; exempt objects labelled app.kubernetes.io/managed-by=zone-agent")

// lacks reports whether the server says that one object does not exist. A
// server that does not serve its kind answers 404 too, but not in its own words.
func lacks(err error, resource, name string) bool {
	var status apierrors.APIStatus
	if !apierrors.IsNotFound(err) || apierrors.IsUnexpectedServerError(err) || !errors.As(err, &status) {
		return false
	}
	details := cmp.Or(status.Status().Details, &metav1.StatusDetails{})
	return details.Kind == resource && details.Name == name
}

// actionError is a failed request, in words that do not vary between retries.
type actionError struct {
	action string
	cause  error
}

func failedTo(action string, err error) error {
	if err == nil || errors.As(err, new(*actionError)) {
		return err
	}
	return &actionError{action: action, cause: err}
}

func (e *actionError) Error() string {
	return fmt.Sprintf("cannot %s: %s", e.action, clustersource.Cause(e.cause))
}

func (e *actionError) Unwrap() error { return e.cause }

// notYet is no failure: a step asks to be taken again after this long.
type notYet time.Duration

func (notYet) Error() string { return "not yet" }

package engine

import (
	"context"
	"time"

	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zone-agent/zone-agent/mappers"
)

// AgentRuns asks whether an agent works in the zone, by making an object that one deletes on sight.
// Unlike a heartbeat, that is true of an agent that is cut off, and false at once of one that was killed.
func (s *Snapshot) AgentRuns(ctx context.Context) (bool, error) {
	local := s.engine.local.Live
	check := &rbacv1.ClusterRole{ObjectMeta: metav1.ObjectMeta{Name: mappers.PresenceCheck}}
	if err := client.IgnoreAlreadyExists(local.Create(ctx, check)); err != nil {
		return false, failedTo("check for a running agent", err)
	}
	err := wait.PollUntilContextTimeout(ctx, 100*time.Millisecond, 6*surveyEvery, false, func(context.Context) (bool, error) {
		err := local.Get(ctx, client.ObjectKeyFromObject(check), check)
		return apierrors.IsNotFound(err), client.IgnoreNotFound(err)
	})
	if wait.Interrupted(err) {
		return false, failedTo("check for a running agent", client.IgnoreNotFound(local.Delete(ctx, check)))
	}
	return true, failedTo("check for a running agent", err)
}

// showPresence deletes the object by which `zone-agent leave` asks whether an agent runs. A standby counts.
func (e *Engine) showPresence(ctx context.Context) error {
	wait.UntilWithContext(ctx, func(ctx context.Context) {
		if check := e.get(presenceCheck); check != nil {
			if err := e.apply(ctx, e.feeds[presenceCheck.Kind].removeSlots, Change{Before: check}); err != nil && !raced(err) {
				e.Log.Error(err, "cannot answer a presence check")
			}
		}
	}, surveyEvery)
	return nil
}

var presenceCheck = mappers.Key{Kind: mappers.KindClusterRole, Name: mappers.PresenceCheck}

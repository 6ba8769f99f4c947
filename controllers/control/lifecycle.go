package control

import (
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/zone-agent/zone-agent/apis/v1alpha1"
	"github.com/zone-agent/zone-agent/internal/fleet"
	"github.com/zone-agent/zone-agent/mappers"
)

// This file is the life cycle of every request, as pure functions of its status and the time.

// outcome is what a command makes of a request.
type outcome struct {
	phase           v1alpha1.Phase
	reason, message string
	waitingFor      []fleet.Standing
}

func notYet(reason, message string) outcome {
	return outcome{phase: v1alpha1.PhasePending, reason: reason, message: message}
}

func refused(reason, message string) outcome {
	return outcome{phase: v1alpha1.PhaseFailed, reason: reason, message: message}
}

func started() outcome {
	return outcome{phase: v1alpha1.PhaseProcessing, reason: "Started", message: "started"}
}

func waiting(zones []fleet.Standing) outcome {
	return outcome{phase: v1alpha1.PhaseProcessing, reason: "WaitingForZones", message: "waiting for " + fleet.Describe(zones), waitingFor: zones}
}

func completed(reason, message string) outcome {
	return outcome{phase: v1alpha1.PhaseCompleted, reason: reason, message: message}
}

// expire replaces the outcome of a request that has not started by its deadline, if it has one.
func expire(o outcome, deadline, now time.Time) outcome {
	switch {
	case deadline.IsZero() || now.Before(deadline) || o.phase == v1alpha1.PhaseFailed:
		return o
	case o.phase == v1alpha1.PhasePending:
		return refused("Expired", "could not start in time, and changed nothing: "+o.message)
	default:
		return refused("Expired", "`zone-agent control` did not see it in time, and it changed nothing; create it again")
	}
}

// enter returns the status after an outcome. A finished request stays as it is.
func enter(status v1alpha1.RequestStatus, o outcome, now time.Time) v1alpha1.RequestStatus {
	if status.Finished() {
		return status
	}
	status.Phase, status.Reason, status.Message, status.WaitingFor = o.phase, o.reason, mappers.Clip(o.message, v1alpha1.MaxMessageLength), nil
	for _, zone := range o.waitingFor[:min(len(o.waitingFor), v1alpha1.MaxZones)] {
		status.WaitingFor = append(status.WaitingFor, zone.Zone)
	}
	at := &v1alpha1.Time{Time: metav1.NewTime(now).Rfc3339Copy()}
	if status.StartTime == nil && o.phase == v1alpha1.PhaseProcessing {
		status.StartTime = at
	}
	if status.Finished() {
		status.FinishTime = at
	}
	return status
}

// due returns when time alone moves a request on: to its expiry, or to its deletion. The zero time is never.
func due(status v1alpha1.RequestStatus, deadline time.Time, retention time.Duration) time.Time {
	switch {
	case status.Finished() && status.FinishTime != nil:
		return status.FinishTime.Add(retention)
	case status.Phase == v1alpha1.PhaseProcessing:
		return time.Time{}
	default:
		return deadline
	}
}

package engine

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/zone-agent/zone-agent/apis/v1alpha1"
	"github.com/zone-agent/zone-agent/mappers"
)

// Each kind has two lanes, so that nothing that gives access can delay what takes it away.
type lane int

const (
	// revokeLane sees every change first. It only removes, and never waits for the control cluster.
	revokeLane lane = iota
	// settleLane takes every step, for the sources that the other lane hands it.
	settleLane
)

// Longest waits between tries.
const (
	retryRemovalEvery = 3 * time.Second
	retryOthersEvery  = 20 * time.Second
	// checkClockEvery bounds a wait for an expiry, because timers do not follow a clock that is set.
	checkClockEvery = 30 * time.Second
)

// followUp is what a pass asks of the queues.
type followUp struct {
	// settle hands the source to the settle lane, urgently if it has nothing to add.
	settle, urgent bool
	// retry, if not zero, is when this lane should look again, and wake when the revoke lane should.
	retry, wake time.Duration
}

// reconcile gives a source one turn in a lane.
func (e *Engine) reconcile(ctx context.Context, key mappers.Key, in lane) (next followUp) {
	r := e.ledger.begin(key)
	if r == nil {
		return followUp{}
	}
	p := &pass{Engine: e, record: r}
	var result outcome
	defer func() {
		if cause := recover(); cause != nil { // One source must not stop the revocations of all.
			e.Log.Error(fmt.Errorf("panic: %v", cause), "cannot plan", "source", key.String(), "stack", string(debug.Stack()))
			next = followUp{retry: retryOthersEvery}
		}
		if lag := e.ledger.finish(r, result); lag > 0 {
			e.metrics.propagation.WithLabelValues(string(key.Kind)).Observe(lag.Seconds())
		}
	}()

	last := stepRemove
	if in == settleLane {
		last = stepReport
	}
	failedStep, err := p.run(ctx, last)
	next = p.followUp(in, failedStep, err)
	result = p.conclude(ctx, in, failedStep, err)
	e.ledger.keepReads(r, p.view.reads)
	return next
}

func (p *pass) followUp(in lane, failedStep step, err error) followUp {
	var next followUp
	if !p.plan.wake.IsZero() {
		next.wake = min(max(time.Until(p.plan.wake), time.Millisecond), checkClockEvery)
	}
	next.urgent = len(p.Additions) == 0
	unfinished := p.next < stepWait
	var later notYet
	switch {
	case errors.As(err, &later):
		next.retry = time.Duration(later)
	case err != nil:
		limit := retryOthersEvery
		if failedStep == stepRemove || failedStep == stepRelease {
			limit = retryRemovalEvery
		}
		p.record.retries = min(p.record.retries+1, 16)
		next.retry = wait.Jitter(min(5*time.Millisecond<<p.record.retries, limit), 0.5)
		next.settle = in == revokeLane && !raced(err) // It tells the author.
	case unfinished && in == revokeLane && p.next > stepRemove:
		next.settle = true
	case unfinished, len(p.record.doubts) > 0: // No event need follow a doubt.
		next.wake = time.Millisecond
	case p.next == stepDone:
		p.record.retries = 0
	}
	return next
}

// conclude sums a pass up. It reports a failure upstream and logs it, each once for as long as it lasts.
func (p *pass) conclude(ctx context.Context, in lane, failedStep step, err error) outcome {
	result := outcome{wrote: p.wrote, mirrored: p.mirrored, cost: p.cost}
	trusted := p.view.trust == current
	switch {
	case err != nil && !raced(err) && !errors.As(err, new(notYet)):
		if failedStep < stepPublish {
			p.block(err.Error())
		} else {
			p.desired.Message = mappers.Clip(err.Error(), v1alpha1.MaxMessageLength)
		}
		result.concluded, result.failed = true, true
		// One organization's refused namespace or quota must not keep the zone from confirming everyone's revocations.
		unrevoked := slices.ContainsFunc(p.Removals, func(c Change) bool { return bearsAccess(c.Key()) }) ||
			(failedStep == stepRemove && slices.ContainsFunc(p.record.doubts, bearsAccess))
		result.applied = trusted && !unrevoked && !p.desired.Held
		if p.ledger.failure(p.record.key) != p.desired.Message {
			p.Log.Error(err, "cannot apply; retrying", "source", p.record.key.String())
		}
		if write := p.verdictReport(); write != nil && in == settleLane && failedStep != stepReport {
			_ = p.report(ctx, write) // The Zone's status has the failure too, and the retry reports again.
		}
	case p.next == stepDone:
		result.concluded, result.applied = true, !p.desired.Held
		result.gone = p.source == nil && !p.mirrored
		p.record.established = p.mirrored
		if !p.desired.Failed() {
			p.record.told = nil
		} else if p.ledger.failure(p.record.key) != p.desired.Message {
			p.Log.Info("not applied in full", "source", p.record.key.String(), "state", p.desired.State, "cause", p.desired.Message)
		}
	}
	result.verdict = p.desired.Verdict
	if result.failed && result.verdict.State != v1alpha1.StateReady {
		result.verdict.State = v1alpha1.StateBlocked
	}
	return result
}

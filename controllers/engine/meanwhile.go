package engine

import (
	"context"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"
)

// lookUpEvery is how often a source that waits for a slow write looks for removals.
const lookUpEvery = 100 * time.Millisecond

// takeWhileRemoving takes a step, and makes the removals that fall due if it is slow: the
// revoke lane cannot, because the pass has the source's turn. The step is not cancelled, since
// a write that might still land would leave nothing to prove that the access is gone.
func (p *pass) takeWhileRemoving(ctx context.Context, s step) error {
	if s == stepRemove {
		return p.take(ctx, s)
	}
	stepping, stepped, ended := *p, make(chan struct{}), make(chan struct{})
	slow := time.AfterFunc(lookUpEvery, func() {
		defer close(ended)
		p.keepRemoving(ctx, stepped)
	})
	defer func() {
		if close(stepped); !slow.Stop() {
			<-ended
		}
		p.wrote = p.wrote || stepping.wrote
	}()
	return stepping.take(ctx, s)
}

// keepRemoving leaves the pass's claims and marks as they are. What fails here, the plan after the step meets again and reports.
func (p *pass) keepRemoving(ctx context.Context, stepped <-chan struct{}) {
	defer func() { _ = recover() }()
	p.mayAdd = func(client.Object) bool { return false }
	for due := p.plan.wake; ; {
		if p.ledger.nudged(p.record) || (!due.IsZero() && time.Now().After(due)) {
			p.ledger.keepReads(p.record, p.view.reads)
			p.plan = p.Engine.plan(p.record)
			if due = p.plan.wake; p.remove(ctx) != nil {
				due = earlier(due, time.Now().Add(retryRemovalEvery/3))
			}
		}
		select {
		case <-stepped:
			return
		case <-time.After(lookUpEvery):
		}
	}
}

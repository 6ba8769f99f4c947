package engine

import (
	"context"
	"slices"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"
)

// step is a part of a source's life cycle. A pass takes the steps in this
// order, and plans again after each.
type step int

const (
	stepRemove step = iota + 1
	stepHold
	stepAdd
	stepDiscard
	stepRelease
	stepPublish
	stepReport
	// stepWait is no step: the source cannot go on, and will be woken when it can.
	stepWait
	stepDone
)

// pass is one turn of one source.
type pass struct {
	*Engine
	record *record
	*plan
	// next is the first step that the plan calls for, and write its write if it is a Reporter's.
	next  step
	write Write
	// mayAdd says whether the object may be written, given the finalizers that the zone holds.
	mayAdd func(client.Object) bool

	cost  time.Duration
	wrote bool
}

// run takes the steps up to last. It returns the one that failed, if one did.
func (p *pass) run(ctx context.Context, last step) (step, error) {
	doubtErr := p.resolveDoubts(ctx)
	p.replan()
	for done := step(0); done < p.next && p.next <= last; p.replan() {
		done = p.next
		if err := p.takeWhileRemoving(ctx, done); err != nil {
			p.replan()
			return done, err
		}
	}
	if doubtErr != nil {
		return stepRemove, doubtErr
	}
	return 0, nil
}

func (p *pass) take(ctx context.Context, s step) error {
	switch s {
	case stepRemove:
		return p.remove(ctx)
	case stepHold:
		return p.upstream(ctx, holdFinalizer(p.source, p.record.kind.Finalizer))
	case stepAdd:
		return p.add(ctx)
	case stepDiscard:
		return p.discard(ctx)
	case stepRelease:
		if !p.ledger.startRelease(p.record) {
			return errRaced
		}
		return p.upstream(ctx, releaseFinalizer(p.source, p.record.kind.Finalizer))
	case stepPublish:
		return p.upstream(ctx, p.write)
	default:
		return p.report(ctx, p.write)
	}
}

func (p *pass) report(ctx context.Context, write Write) error {
	err := p.upstream(ctx, write)
	if err == nil {
		p.record.told = new(p.desired.Verdict)
	}
	return err
}

func (p *pass) replan() {
	started := time.Now()
	if p.plan != nil {
		p.ledger.keepReads(p.record, p.view.reads)
		p.ledger.take(p.record)
	}
	p.plan = p.Engine.plan(p.record)
	if p.desired.Discard == nil {
		p.record.discardAt = nil
	}
	p.next = p.choose()
	p.cost = time.Since(started)
}

// choose returns the first step that the plan calls for.
func (p *pass) choose() step {
	unheld := p.claimFinalizers()
	wanted := p.wanted || (p.source != nil && !p.view.ending && p.ledger.needed(p.record))
	switch {
	case len(p.Removals) > 0:
		return stepRemove
	case p.view.trust < current:
		return stepWait
	case wanted && !p.held():
		return stepHold
	}
	awaiting := len(p.desired.Awaits) > 0 && p.ledger.await(p.record, p.desired.Awaits)
	switch {
	case awaiting && p.desired.Patient:
		return stepWait
	case slices.ContainsFunc(p.Additions, func(c Change) bool { return p.mayAdd(c.After) }):
		return stepAdd
	case awaiting || unheld || len(p.record.doubts) > 0:
		return stepWait
	case p.desired.Discard != nil:
		return stepDiscard
	case !wanted && !p.lingering && p.held() && !p.ledger.needed(p.record):
		return stepRelease
	}
	return p.chooseReport()
}

func (p *pass) chooseReport() step {
	next := stepPublish
	if p.write = p.reporter(p.record.kind.Publish); p.write == nil {
		next, p.write = stepReport, p.verdictReport()
	}
	switch {
	case p.view.trust < current: // A Reporter may read more than the mapper did.
		return stepWait
	case p.write == nil:
		return stepDone
	default:
		return next
	}
}

func (p *pass) verdictReport() Write {
	if p.source == nil {
		return nil
	}
	return p.reporter(p.record.kind.Report)
}

// reporter returns the write that a Reporter asks for, if any.
func (p *pass) reporter(reporter Reporter) Write {
	if reporter == nil || p.input.Zone == nil {
		return nil
	}
	report := Report{Input: p.input, Source: p.source, Verdict: p.desired.Verdict}
	if p.record.told != nil {
		report.Told = *p.record.told
	}
	return reporter(report)
}

package engine

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zone-agent/zone-agent/internal/parallel"
	"github.com/zone-agent/zone-agent/mappers"
)

// resolveDoubts reads the objects whose writes may or may not have happened.
// While any doubt is left, the source's finalizer stays.
func (p *pass) resolveDoubts(ctx context.Context) error {
	slices.SortFunc(p.record.doubts, mappers.Key.Compare)
	doubts := slices.Compact(p.record.doubts)
	p.record.doubts = nil
	return cmp.Or(parallel.Each(doubts, removalsPerKind, func(key mappers.Key) error {
		err := p.refresh(ctx, key)
		if err != nil {
			p.ledger.doubt(p.record, key)
		}
		return failedTo("read the zone's "+string(key.Kind)+"s", err)
	})...)
}

// doubt may be called from any goroutine of the running pass.
func (l *ledger) doubt(r *record, key mappers.Key) {
	l.lock.Lock()
	defer l.lock.Unlock()
	r.doubts = append(r.doubts, key)
}

func (e *Engine) refresh(ctx context.Context, key mappers.Key) error {
	f, kept := e.feeds[key.Kind], e.get(key)
	obj := mappers.Copy(f.shape.Object)
	err := f.removeSlots.do(ctx, func(request context.Context) error {
		return e.local.Live.Get(request, client.ObjectKey{Namespace: key.Namespace, Name: key.Name}, obj)
	})
	switch {
	case err == nil:
		f.Read(ctx, obj)
	case lacks(err, strings.ToLower(string(key.Kind))+"s", key.Name):
		if kept != nil {
			f.Deleted(kept)
		}
	default:
		return err
	}
	return nil
}

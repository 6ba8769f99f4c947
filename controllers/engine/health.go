package engine

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
	"sigs.k8s.io/controller-runtime/pkg/healthz"

	"github.com/zone-agent/zone-agent/clustersource"
)

// vet checks that a new credential can read all that the present one does.
func (e *Engine) vet(ctx context.Context, connection *clustersource.Connection) error {
	group, ctx := errgroup.WithContext(ctx)
	for _, f := range e.ordered {
		if f.shape == nil {
			group.Go(func() error { return f.Vet(ctx, connection) })
		}
	}
	return group.Wait()
}

// syncedOnce makes the agent ready once it has read both clusters. It stays so
// through any outage, while a new pod with a broken credential replaces no working one.
func (e *Engine) syncedOnce() healthz.Checker {
	var once atomic.Bool
	return func(*http.Request) error {
		if once.Load() {
			return nil
		}
		err := e.unsynced()
		once.Store(err == nil)
		return err
	}
}

// unsynced says why the agent does not see both clusters as they are, if it does not.
func (e *Engine) unsynced() error {
	local := e.neededLocally()
	var waiting error
	for _, f := range e.ordered {
		state := f.State()
		switch {
		case state.Current() || (f.shape != nil && !slices.Contains(local, f)):
		case state.Err != nil:
			return fmt.Errorf("%s cluster: %w", f.cluster(), state.Err)
		case waiting == nil:
			waiting = errors.New("the agent is reading both clusters")
		}
	}
	return waiting
}

package engine

import (
	"context"
	"sync"
	"time"
)

// window is slots that shrink while the server queues the requests, as TCP
// Vegas does. More requests would not be served sooner: they would only make
// everyone else wait, a revocation too.
type window struct {
	slots

	lock sync.Mutex
	// fastest is the time of a request that did not queue.
	fastest time.Duration
	// withheld is the number of slots that the window keeps filled itself.
	withheld int
}

const (
	// queuedAtMost is how many of the agent's requests may wait in the server.
	queuedAtMost = 24
	// A whole fleet's shares can still be too many. While requests are this slow, the window shrinks to leastWindow.
	overloaded  = time.Second
	leastWindow = 2
)

func (w *window) do(ctx context.Context, request func(context.Context) error) error {
	if err := w.take(ctx); err != nil {
		return err
	}
	free, started := 1, time.Now()
	defer func() {
		for range free {
			<-w.slots
		}
	}()
	err := bounded(ctx, request)
	if took := time.Since(started); err == nil || took > overloaded {
		free = w.adapt(took)
	}
	return err
}

// adapt takes the time of a request, and returns how many slots to free: one keeps the window as it is.
func (w *window) adapt(took time.Duration) int {
	w.lock.Lock()
	defer w.lock.Unlock()
	// It creeps up, so that a longer route is not taken for a queue for ever.
	if w.fastest += w.fastest / 4096; w.fastest == 0 || took < w.fastest {
		w.fastest = took
	}
	size := cap(w.slots) - w.withheld
	switch queued := float64(size) * (1 - float64(w.fastest)/float64(took)); {
	case took > overloaded && size <= leastWindow:
		return 1
	case took > overloaded, queued > queuedAtMost:
		w.withheld++
		return 0
	case w.withheld > 0:
		w.withheld--
		return 2
	default:
		return 1
	}
}

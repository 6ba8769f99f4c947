package engine

import (
	"context"
	"time"
)

// requestTimeout bounds one write, so that a server that hangs cannot keep a source's turn.
const requestTimeout = 15 * time.Second

// slots bounds how many requests are in flight.
type slots chan struct{}

// do runs one request in a free slot.
func (s slots) do(ctx context.Context, request func(context.Context) error) error {
	select {
	case s <- struct{}{}:
	case <-ctx.Done():
		return ctx.Err()
	}
	defer func() { <-s }()
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	return request(ctx)
}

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
	if err := s.take(ctx); err != nil {
		return err
	}
	defer func() { <-s }()
	return bounded(ctx, request)
}

func (s slots) take(ctx context.Context) error {
	select {
	case s <- struct{}{}:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func bounded(ctx context.Context, request func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	return request(ctx)
}

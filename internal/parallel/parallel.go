// Package parallel does things side by side.
package parallel

import "golang.org/x/sync/errgroup"

// Each calls do for every item, for at most limit at a time, and returns each one's error in its place.
func Each[T any](items []T, limit int, do func(T) error) []error {
	if len(items) == 1 {
		return []error{do(items[0])}
	}
	errs := make([]error, len(items))
	var group errgroup.Group
	group.SetLimit(limit)
	for i, item := range items {
		group.Go(func() error {
			errs[i] = do(item)
			return nil
		})
	}
	_ = group.Wait()
	return errs
}

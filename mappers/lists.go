package mappers

import "slices"

// Intersect returns the items of a that are also in b, in their order.
func Intersect[T comparable](a, b []T) []T { return sift(a, b, true) }

// Subtract returns the items of a that are not in b, in their order.
func Subtract[T comparable](a, b []T) []T { return sift(a, b, false) }

func sift[T comparable](a, b []T, keepShared bool) []T {
	if len(b) == 0 && !keepShared && len(a) > 0 {
		return slices.Clone(a)
	}
	if len(a) == 0 {
		return nil
	}
	inB := make(map[T]bool, len(b))
	for _, item := range b {
		inB[item] = true
	}
	var kept []T
	for _, item := range a {
		if inB[item] == keepShared {
			kept = append(kept, item)
		}
	}
	return kept
}

// Pointers returns a pointer to each item of a list.
func Pointers[T any](items []T) []*T {
	all := make([]*T, len(items))
	for i := range items {
		all[i] = &items[i]
	}
	return all
}

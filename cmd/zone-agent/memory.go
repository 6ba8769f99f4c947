package main

import (
	"context"
	"os"
	"runtime/debug"
	"runtime/metrics"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
)

// boundGarbage has the collector work harder as the heap nears what 10,000 teams are promised, and lets
// it grow as usual beyond that: a fixed limit would leave a larger zone no time for anything but collecting.
func boundGarbage(ctx context.Context) {
	if os.Getenv("GOGC")+os.Getenv("GOMEMLIMIT") != "" {
		return
	}
	sample := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	wait.UntilWithContext(ctx, func(context.Context) {
		metrics.Read(sample)
		const mebibyte = 1 << 20
		live := int64(sample[0].Value.Uint64()) //nolint:gosec // No heap is that large.
		// Flat up to 30 MiB in use; gentle up to 35, which a second list reaches for a moment; and then soon out of the way.
		debug.SetMemoryLimit(max(47*mebibyte, 2*live-13*mebibyte, 5*live-118*mebibyte))
	}, 100*time.Millisecond)
}

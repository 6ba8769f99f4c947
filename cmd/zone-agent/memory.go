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
	const promised, knee = 47 << 20, 27 << 20
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	wait.UntilWithContext(ctx, func(context.Context) {
		metrics.Read(live)
		debug.SetMemoryLimit(promised + 5*max(0, int64(live[0].Value.Uint64())-knee)) //nolint:gosec // No heap is that large.
	}, 100*time.Millisecond)
}

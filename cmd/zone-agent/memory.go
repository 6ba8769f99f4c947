package main

import (
	"context"
	"os"
	"runtime/debug"
	"runtime/metrics"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
)

const mebibyte = 1 << 20

// budget sets the soft memory limit. It has the collector work harder within what 10,000 teams are promised, and
// gets out of its way beyond that: a fixed limit would leave a larger zone no time for anything but collecting.
type budget struct {
	// lasting follows the live heap down at once and up slowly, so that it leaves out a second list.
	lasting int64
}

// after takes the live heap of a collection and the number of sources beyond teams, and returns the limit until the next.
func (b *budget) after(live int64, others int) int64 {
	const (
		// With the binary's pages, 47 MiB are 80.
		promised = 47 * mebibyte
		// tenThousandTeams is a little more than their live heap.
		tenThousandTeams = 26 * mebibyte
		eachOther        = 8 << 10
	)
	b.lasting = min(live, max(b.lasting, tenThousandTeams-4*mebibyte)+mebibyte/8)
	return max(promised+int64(others)*eachOther, promised+8*(b.lasting-tenThousandTeams), 2*live-13*mebibyte)
}

// boundGarbage applies a budget, unless the environment tunes the collector.
func boundGarbage(ctx context.Context, others func() int) {
	if os.Getenv("GOGC")+os.Getenv("GOMEMLIMIT") != "" {
		return
	}
	var b budget
	var seen uint64
	sample := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	wait.UntilWithContext(ctx, func(context.Context) {
		if metrics.Read(sample); sample[0].Value.Uint64() != seen {
			seen = sample[0].Value.Uint64()
			debug.SetMemoryLimit(b.after(int64(seen), others())) //nolint:gosec // No heap is that large.
		}
	}, 100*time.Millisecond)
}

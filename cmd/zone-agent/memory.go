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

// after returns the limit until the next collection. Others is the number of Users, TenantNamespaces
// and AccessGrants, which can be as many as teams and are not part of the promise.
func (b *budget) after(live int64, others int) int64 {
	const (
		// promised leaves the rest of 80 MiB to the binary's pages.
		promised  = 47 * mebibyte
		eachOther = 8 << 10
		// The live heap of 10,000 teams lies between these, and a second list raises it to atMost.
		teamsFrom, teamsTo, atMost = 22 * mebibyte, 26 * mebibyte, 30 * mebibyte
		// steeply gets out of the way within a few MiB.
		steeply = 8
	)
	b.lasting = min(live, max(b.lasting, teamsFrom)+mebibyte/8)
	return promised + max(int64(others)*eachOther, steeply*(b.lasting-teamsTo), 2*(live-atMost))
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

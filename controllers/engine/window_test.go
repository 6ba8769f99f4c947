package engine

import (
	"time"

	"github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

var _ = ginkgo.Describe("The window of upstream writes", func() {
	ginkgo.DescribeTable("settles, and opens again when the server is idle", func(took time.Duration, size int) {
		const idle = 40 * time.Millisecond
		w := &window{slots: make(slots, upstreamWrites)}
		taken := 0
		after := func(took time.Duration) int {
			for range 100 {
				taken += 1 - w.adapt(took)
			}
			return upstreamWrites - taken
		}
		Expect(after(idle)).To(Equal(upstreamWrites))
		Expect(after(took)).To(BeNumerically("~", size, 1))
		Expect(after(idle)).To(Equal(upstreamWrites))
	},
		ginkgo.Entry("at its share of a queue", 800*time.Millisecond, queuedAtMost+1),
		ginkgo.Entry("nearly shut under a whole fleet's load", 3*time.Second, leastWindow),
	)
})

package main

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

var _ = Describe("The memory budget", func() {
	limitAfter := func(b *budget, collections int, live int64) (limit int64) {
		for range collections {
			limit = b.after(live*mebibyte, 0)
		}
		return limit / mebibyte
	}

	It("holds for 10,000 teams, through a second list", func() {
		b := &budget{}
		Expect(limitAfter(b, 500, 23)).To(BeEquivalentTo(47))
		Expect(limitAfter(b, 20, 30)).To(BeEquivalentTo(47))
	})

	It("leaves the collector room at every lasting size beyond that", func() {
		for live := int64(27); live < 500; live++ {
			Expect(limitAfter(&budget{}, 5000, live)).To(BeNumerically(">=", 2*live), "%d MiB", live)
		}
	})
})

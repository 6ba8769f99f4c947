// Package faults_test makes random edits and faults in a control cluster and
// three zones, and compares the zones with a naive model of who may do what.
// A seed fixes the steps, but not their timing.
package faults_test

import (
	"cmp"
	"context"
	"flag"
	"fmt"
	"math"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/zone-agent/zone-agent/test/harness"
)

var (
	seeds   = flag.Int("seeds", 4, "how many seeds to run")
	first   = flag.Int("first-seed", 1, "the first of them")
	race    = flag.Bool("agent-race", true, "build zone-agent with the race detector")
	planted = flag.Bool("planted", false, "instead, check that faults planted in zone-agent are caught")
)

func TestFaults(t *testing.T) {
	RegisterFailHandler(Fail)
	SetDefaultEventuallyTimeout(90 * time.Second)
	SetDefaultEventuallyPollingInterval(200 * time.Millisecond)
	RunSpecs(t, "faults")
}

var (
	ctx      = context.Background()
	clusters *harness.Fleet
	control  *harness.Plane
	// survivor's agent is never killed, so that a leak has time to show.
	survivor *harness.Zone
)

func build(flags ...string) string {
	if *race {
		flags = append(flags, "-race")
	}
	binary, err := harness.Build("zone-agent-faults", flags...)
	Expect(err).NotTo(HaveOccurred())
	return binary
}

var _ = BeforeSuite(func() {
	var err error
	clusters, err = harness.Start(ctx, harness.Options{Dir: GinkgoT().TempDir(), Binary: build(), Taps: true, Zones: []harness.ZoneOptions{
		{Name: "east", OpenShift: true, Labels: []string{"region=eu"}},
		{Name: "west", Labels: []string{"region=us"}},
		{Name: "north", OpenShift: true, Labels: []string{"region=eu"}},
	}})
	DeferCleanup(clusters.Stop)
	Expect(err).NotTo(HaveOccurred())
	control, survivor = clusters.Control, clusters.Zones[2]
})

var _ = Describe("Under random edits and faults", Ordered, ContinueOnFailure, func() {
	if *planted {
		return
	}
	var baseline footprint
	for seed := *first; seed < *first+*seeds; seed++ {
		It(fmt.Sprint("the zones keep to the model with seed ", seed), func() {
			newRun(seed, "s").play()
			now := measure()
			baseline = cmp.Or(baseline, now)
			AddReportEntry("the agent that is never killed", fmt.Sprintf("%+v", now), ReportEntryVisibilityFailureOrVerbose)
			Expect(now.Goroutines).To(BeNumerically("<", baseline.Goroutines+50))
			// Each seed leaves namespaces behind, which the agent must know of.
			Expect(now.HeapMiB).To(BeNumerically("<", baseline.HeapMiB+20))
		})
	}
})

// checked are the pods whose whole logs have been read.
var checked = map[*harness.Pod]bool{}

var _ = JustAfterEach(func() {
	for _, workload := range clusters.Workloads() {
		for _, pod := range workload.Pods {
			if checked[pod] {
				continue
			}
			checked[pod] = !pod.Running()
			log := pod.Log()
			if CurrentSpecReport().Failed() && pod == workload.Pod() {
				GinkgoWriter.Printf("--- %s\n%s", pod.LogFile, log[max(0, len(log)-4000):])
			}
			Expect(strings.Contains(log, "DATA RACE") || strings.Contains(log, "panic")).To(BeFalse(), log)
		}
	}
})

type footprint struct{ Goroutines, HeapMiB float64 }

func measure() footprint {
	goroutines, err := survivor.Agent.Pod().Metric(ctx, "go_goroutines")
	Expect(err).NotTo(HaveOccurred())
	heap, err := survivor.Agent.Pod().Metric(ctx, "go_memstats_heap_alloc_bytes")
	Expect(err).NotTo(HaveOccurred())
	return footprint{goroutines, math.Round(heap / (1 << 20))}
}

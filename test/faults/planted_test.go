package faults_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/zone-agent/zone-agent/test/harness"
)

// plant builds zone-agent with one piece of a file replaced, and restarts every workload with it.
func plant(file, right, wrong string) {
	source, err := os.ReadFile(harness.Path(file))
	Expect(err).NotTo(HaveOccurred())
	Expect(strings.Count(string(source), right)).To(Equal(1), "the code to break has changed")
	faulty, overlay := filepath.Join(GinkgoT().TempDir(), "faulty.go"), filepath.Join(GinkgoT().TempDir(), "overlay.json")
	Expect(os.WriteFile(faulty, []byte(strings.Replace(string(source), right, wrong, 1)), 0o600)).To(Succeed())
	Expect(os.WriteFile(overlay, fmt.Appendf(nil, `{"Replace":{%q:%q}}`, harness.Path(file), faulty), 0o600)).To(Succeed())
	for _, workload := range clusters.Workloads() {
		workload.Kill()
	}
	build("-overlay", overlay)
}

var _ = Describe("A fault that is planted on purpose", func() {
	if !*planted {
		return
	}
	DescribeTable("is caught", func(series, file, right, wrong, symptom string) {
		plant(file, right, wrong)
		for seed := *first; seed < *first+*seeds; seed++ {
			if failure := InterceptGomegaFailure(newRun(seed, series).play); failure != nil {
				Expect(failure).To(MatchError(ContainSubstring(symptom)))
				AddReportEntry("caught by seed", seed)
				return
			}
		}
		Fail("no seed caught it")
	},
		Entry("when a finalizer is released before what rests on it is gone", "p", "controllers/engine/pass.go",
			"!wanted && !p.lingering && p.held()", "!wanted && p.held()", "access lives without its finalizer"),
		Entry("when the applied version passes a removal that waits", "q", "controllers/engine/progress.go",
			"min(p.applied[f.index], m.since[f.index])", "max(p.applied[f.index], m.since[f.index])", "confirmed early"),
		Entry("when a Tenant's zoneSelector does not confine its namespaces", "r", "mappers/selection.go",
			"len(tenants) != 1 || Matches", "len(tenants) != 2 || Matches", "access differs from the model"),
	)
})

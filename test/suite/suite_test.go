// Package suite_test runs the real binary, as the charts install it, against a control cluster and three zones.
package suite_test

import (
	"context"
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/zone-agent/zone-agent/apis"
	"github.com/zone-agent/zone-agent/apis/v1alpha1"
	"github.com/zone-agent/zone-agent/internal/fleet"
	"github.com/zone-agent/zone-agent/test/harness"
	. "github.com/zone-agent/zone-agent/test/objects"
)

// No spec measures time. This only bounds a failure, and is generous for a busy machine.
var patience = flag.Duration("patience", time.Minute, "how long a spec waits for what it expects")

func TestSuite(t *testing.T) {
	RegisterFailHandler(Fail)
	SetDefaultEventuallyTimeout(*patience)
	SetDefaultEventuallyPollingInterval(50 * time.Millisecond)
	SetDefaultConsistentlyDuration(600 * time.Millisecond)
	SetDefaultConsistentlyPollingInterval(100 * time.Millisecond)
	RunSpecs(t, "zone-agent")
}

var (
	ctx      = context.Background()
	clusters *harness.Fleet
	control  *harness.Plane
	// East and north play OpenShift and are in the region eu. West is plain Kubernetes.
	east, north, west *harness.Zone
	zones             []*harness.Zone
	// org is the running spec's own organization.
	org    string
	orgs   []string
	serial int
	// logsRead is how much of each pod's log earlier specs have caused.
	logsRead = map[*harness.Pod]int{}
)

var _ = BeforeSuite(func() {
	binary, err := harness.Build("zone-agent-race", "-race")
	Expect(err).NotTo(HaveOccurred())
	clusters, err = harness.Start(ctx, harness.Options{Dir: GinkgoT().TempDir(), Binary: binary, Taps: true, APPUiO: true, Zones: []harness.ZoneOptions{
		{Name: "east", OpenShift: true, Labels: []string{"region=eu"}},
		{Name: "north", OpenShift: true, Labels: []string{"region=eu"}},
		{Name: "west", Labels: []string{"region=us"}},
	}})
	DeferCleanup(clusters.Stop)
	Expect(err).NotTo(HaveOccurred())
	control, zones = clusters.Control, clusters.Zones
	east, north, west = zones[0], zones[1], zones[2]
})

// Each spec starts with healthy zones and no sources, because the orphan hold counts all of them.
var _ = BeforeEach(func() {
	Expect(clusters.StartAll(ctx)).To(Succeed())
	if err := InterceptGomegaFailure(func() { settle() }); err != nil {
		AbortSuite("an earlier spec has left the clusters broken: " + err.Error())
	}
	checkLogs()
	orgs, org = nil, ""
	org = newOrganization()
	// This runs after the spec's own clean-up.
	DeferCleanup(func() {
		heal()
		Expect(clusters.StartAll(ctx)).To(Succeed())
		deleteEverything()
	})
})

var _ = JustAfterEach(func() {
	checkLogs()
	heal()
})

// checkLogs reads what is new in every pod's log.
func checkLogs() {
	for _, workload := range clusters.Workloads() {
		for _, pod := range workload.Pods {
			log := newLog(pod)
			logsRead[pod] += len(log)
			if CurrentSpecReport().Failed() && log != "" {
				GinkgoWriter.Printf("--- %s\n%s", pod.LogFile, log[max(0, len(log)-2500):])
			}
			for _, sign := range []string{"DATA RACE", "panic"} {
				Expect(strings.Contains(log, sign)).To(BeFalse(), log)
			}
		}
	}
}

// newLog returns what a pod has logged during the running spec.
func newLog(pod *harness.Pod) string { return pod.Log()[logsRead[pod]:] }

func heal() {
	clusters.Controller.Tap.Inject(nil)
	for _, zone := range zones {
		zone.Link.Set(harness.Up)
		zone.Upstream.Inject(nil)
		zone.Agent.Tap.Inject(nil)
		if zone.OpenShift {
			zone.GroupAPI.Set(harness.Up)
		}
	}
}

func newOrganization() string {
	serial++
	return organizationNamed(fmt.Sprint("org", serial))
}

func organizationNamed(name string) string {
	create(Namespace(name))
	orgs = append(orgs, name)
	return name
}

func deleteEverything() {
	kinds := append(fleet.Kinds(apis.MembershipOwn), fleet.Rosters(apis.MembershipAPPUiO)...)
	kinds = append(kinds, fleet.Kind{List: &v1alpha1.OperationRequestList{}}, fleet.Kind{List: &v1alpha1.DeleteRequestList{}})
	Eventually(func() (left []string) {
		for _, kind := range kinds {
			items, err := fleet.Items(ctx, control, kind.List)
			Expect(err).NotTo(HaveOccurred())
			for _, obj := range items {
				if left = append(left, fmt.Sprint(kind.Name, " ", obj.GetName(), obj.GetFinalizers())); obj.GetDeletionTimestamp() == nil {
					remove(obj)
				}
			}
		}
		return left
	}).Should(BeEmpty())
}

// file writes a file for the running spec.
func file(content string) string {
	path := GinkgoT().TempDir() + "/file.yaml"
	Expect(os.WriteFile(path, []byte(content), 0o600)).To(Succeed())
	return path
}

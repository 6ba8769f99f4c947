package faults_test

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"sync"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	userv1 "github.com/openshift/api/user/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zone-agent/zone-agent/test/harness"
)

// intruder is put into the agent's objects behind its back, and is the member of someone else's Groups.
const intruder = "intruder"

// disturb starts a fault, or ends those of one zone. It draws the same numbers whatever state the clusters are in.
func (r *run) disturb() {
	zone, status := pick(r, clusters.Zones), pick(r, []int{http.StatusUnauthorized, http.StatusTooManyRequests, http.StatusInternalServerError, harness.LoseAnswer, harness.LateAnswer})
	chance := r.Uint64()
	switch n := r.IntN(80); {
	case n < 14:
		workload := pick(r, []*harness.Workload{clusters.Controller, clusters.Zones[0].Agent, clusters.Zones[1].Agent})
		By("killing " + workload.Pod().LogFile)
		if workload.Kill(); chance%2 == 0 {
			Expect(workload.Start(ctx)).To(Succeed())
		}
	case n < 22:
		By(fmt.Sprintf("setting the link of %s to state %d", zone.Name, 1+chance%2))
		zone.Link.Set([]harness.LinkState{harness.Cut, harness.BlackHole}[chance%2])
	case n < 28:
		By("expiring the watches of " + zone.Name)
		tap := []*harness.Tap{zone.Upstream, zone.Agent.Tap}[chance%2]
		var expired sync.Map
		tap.Inject(func(c harness.Call) int {
			if _, again := expired.LoadOrStore(c.Verb+c.Resource, true); c.Verb == "watch" && !again {
				return http.StatusGone
			}
			return harness.Pass
		})
		tap.Disconnect()
	case n < 40:
		By(fmt.Sprintf("answering half of the upstream calls of %s with %d", zone.Name, status))
		[]*harness.Tap{zone.Upstream, zone.Upstream, clusters.Controller.Tap}[chance%3].Inject(failing(status, 2))
	case n < 56:
		By(fmt.Sprintf("answering most of the local calls of %s with %d", zone.Name, status))
		zone.Agent.Tap.Inject(failing(status, 20))
	case n < 61:
		if zone.OpenShift {
			By("cutting the Group API of " + zone.Name)
			zone.GroupAPI.Set(harness.Cut)
		}
	case n < 71:
		r.drift(zone, chance)
	case n < 72:
		plane := []*harness.Plane{control, clusters.Zones[0].Plane, clusters.Zones[1].Plane}[chance%3]
		By("restarting the API server in " + plane.Dir)
		plane.KillAPIServer()
		Expect(plane.StartAPIServer(ctx)).To(Succeed())
	default:
		By("healing " + zone.Name)
		healZone(zone)
	}
}

// failing lets one call in so many pass. It spares the election, whose loss only ends the process.
func failing(status, passOneIn int) harness.Fault {
	return func(c harness.Call) int {
		if c.Resource == "leases" || rand.IntN(passOneIn) == 0 || (status < 0 && !c.Writes()) {
			return harness.Pass
		}
		return status
	}
}

// drift deletes one of the agent's objects, or puts an intruder into it.
func (r *run) drift(zone *harness.Zone, chance uint64) {
	objects := r.readLocal(zone)
	if len(objects) == 0 {
		return
	}
	target := objects[chance/2%uint64(len(objects))]
	By("tampering with " + nameOf(target.Object) + " in " + zone.Name)
	patch := `[{"op":"add","path":"/subjects","value":[{"kind":"User","name":"` + intruder + `"}]}]`
	if kindOf(target.Object) == "Group" {
		patch = `[{"op":"add","path":"/users","value":["` + intruder + `"]}]`
	}
	// The agent may have deleted it meanwhile, or the Group API may be down.
	if chance%2 == 0 {
		_ = zone.Delete(ctx, target.Object)
	} else {
		_ = zone.Patch(ctx, target.Object, client.RawPatch(types.JSONPatchType, []byte(patch)))
	}
}

func healZone(zone *harness.Zone) {
	zone.Link.Set(harness.Up)
	zone.Upstream.Inject(nil)
	zone.Agent.Tap.Inject(nil)
	if zone.OpenShift {
		zone.GroupAPI.Set(harness.Up)
	}
}

func heal() {
	clusters.Controller.Tap.Inject(nil)
	for _, zone := range clusters.Zones {
		if healZone(zone); zone.OpenShift {
			Eventually(func() error { return zone.List(ctx, &userv1.GroupList{}, client.Limit(1)) }).Should(Succeed())
		}
	}
	Expect(clusters.StartAll(ctx)).To(Succeed())
}

package faults_test

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	userv1 "github.com/openshift/api/user/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zone-agent/zone-agent/apis/v1alpha1"
	"github.com/zone-agent/zone-agent/test/harness"
	. "github.com/zone-agent/zone-agent/test/objects"
)

const steps = 30

// The names that a run draws from. The Group and the namespace "taken" are someone else's, and "scratch" has deletionPolicy Delete.
var (
	teamNames      = []string{"devs", "ops", taken}
	namespaceNames = []string{"web", "db", scratch, taken}
	roles          = []string{"view", "edit", "admin"}
)

const taken, scratch = "taken", "scratch"

// run is one seed. Every name that it makes begins with its prefix.
type run struct {
	*rand.Rand
	prefix               string
	organizations, users []string

	foreign map[*harness.Zone][]client.Object
	// forced are the sources that were deleted without waiting for the zones.
	forced map[string]bool
	// discarded are the namespaces that a zone has been asked to delete.
	discarded map[string]bool
	// operations has the latest request for each user and namespace.
	operations map[string]*v1alpha1.OperationRequest
}

func newRun(seed int, series string) *run {
	prefix := fmt.Sprint(series, seed, "x")
	return &run{
		Rand: rand.New(rand.NewPCG(uint64(seed), 0)), prefix: prefix,
		organizations: []string{prefix + "a", prefix + "b"}, users: []string{prefix + "ana", prefix + "bob", prefix + "eve"},
		foreign: map[*harness.Zone][]client.Object{}, forced: map[string]bool{}, discarded: map[string]bool{}, operations: map[string]*v1alpha1.OperationRequest{},
	}
}

func pick[T any](r *run, from []T) T { return from[r.IntN(len(from))] }

func (r *run) play() {
	defer r.cleanUp()
	r.prepare()
	for range steps {
		if r.IntN(4) == 0 {
			r.disturb()
		}
		r.edit()
		time.Sleep(time.Duration(r.IntN(60)) * time.Millisecond)
		r.checkInvariants()
	}
	heal()
	r.checkAtRest()

	r.deleteUnderFault()
	By("deleting every source")
	Eventually(func() []client.Object {
		r.checkInvariants()
		return r.deleteSources()
	}).Should(BeEmpty())
	// The API server's authorizer follows the bindings by a watch of its own.
	Eventually(r.differences).Should(BeEmpty(), "access was left behind")
	r.checkUntouched()
}

// prepare plants someone else's objects, and starts from organizations that have access to lose.
func (r *run) prepare() {
	heal()
	clusters.Controller.Tap.Forget()
	for _, zone := range clusters.Zones {
		zone.Agent.Tap.Forget()
		zone.Upstream.Forget()
		for _, org := range r.organizations {
			r.foreign[zone] = append(r.foreign[zone], Namespace(org+"-"+taken))
			if zone.OpenShift {
				r.foreign[zone] = append(r.foreign[zone], &userv1.Group{ObjectMeta: Meta("", org+"+"+taken), Users: []string{intruder}})
			}
		}
		for _, obj := range r.foreign[zone] {
			Expect(zone.Create(ctx, obj)).To(Succeed())
		}
	}
	for _, org := range r.organizations {
		Expect(control.Create(ctx, Namespace(org))).To(Succeed())
		for _, obj := range []client.Object{
			Tenant(org, ToUser(r.users[0])), Team(org, "devs", r.users...), TenantNamespace(org, "web"), Grant(org, "g0", "edit", "*", ToTeam("devs")),
		} {
			Expect(control.Create(ctx, obj)).To(Succeed())
		}
	}
	for _, user := range r.users {
		Expect(control.Create(ctx, User(user))).To(Succeed())
	}
}

// deleteUnderFault deletes some sources while one zone can remove nothing, which is when a finalizer has most to prove.
func (r *run) deleteUnderFault() {
	zone, kind := pick(r, clusters.Zones), pick(r, []string{"Team", "Team", "TenantNamespace", "Tenant", "AccessGrant"})
	By("deleting every " + kind + " while the bindings of " + zone.Name + " cannot be written")
	zone.Agent.Tap.Inject(func(c harness.Call) int {
		if c.Writes() && strings.HasSuffix(c.Resource, "rolebindings") {
			return http.StatusInternalServerError
		}
		return harness.Pass
	})
	defer healZone(zone)
	for _, obj := range r.readUpstream().all {
		if kindOf(obj) == kind {
			r.noteDeletion(obj)
			Expect(client.IgnoreNotFound(control.Delete(ctx, obj))).To(Succeed())
		}
	}
	for range 3 {
		time.Sleep(150 * time.Millisecond)
		r.checkInvariants()
	}
}

// deleteSources returns what there was to delete.
func (r *run) deleteSources() []client.Object {
	all := r.readUpstream().all
	for _, obj := range all {
		if obj.GetDeletionTimestamp() == nil {
			r.noteDeletion(obj)
			Expect(client.IgnoreNotFound(control.Delete(ctx, obj))).To(Succeed())
		}
	}
	return all
}

// cleanUp keeps a failed run from failing the next.
func (r *run) cleanUp() {
	heal()
	r.deleteSources()
}

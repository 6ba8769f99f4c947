package engine

import (
	"context"
	"errors"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/controller/priorityqueue"
	"sigs.k8s.io/controller-runtime/pkg/healthz"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/metrics"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	mccontroller "sigs.k8s.io/multicluster-runtime/pkg/controller"
	mcmanager "sigs.k8s.io/multicluster-runtime/pkg/manager"
	"sigs.k8s.io/multicluster-runtime/pkg/multicluster"

	"github.com/zone-agent/zone-agent/clustersource"
	"github.com/zone-agent/zone-agent/mappers"
)

// request is a queue key. It is the source alone, whichever cluster the event came from.
type request struct{ *mappers.Key }

func (request) Cluster() multicluster.ClusterName              { return clustersource.Control }
func (r request) WithCluster(multicluster.ClusterName) request { return r }

type queue = priorityqueue.PriorityQueue[request]

// Turns at a time, for each kind.
const (
	revokeWorkers = 32
	settleWorkers = upstreamWrites
)

// restAfter times the cost of a source's plan is the pause before it looks at
// an echo, so that a grant over thousands of namespaces is not planned for each.
const restAfter = 8

// Setup runs the engine under a manager. Replicas follow both clusters from
// the start, so that a standby is warm; everything that writes waits for the election.
func (e *Engine) Setup(host manager.Manager, local *clustersource.Connection, provider *clustersource.Provider) error {
	e.local, e.link = local, provider.Link
	provider.Vet = e.vet
	// The manager would start a provider only once elected, so it gets one that it cannot start.
	mgr, err := mcmanager.WithMultiCluster(host, struct{ multicluster.Provider }{provider})
	if err != nil {
		return err
	}
	elected := make(chan struct{})
	queues := map[*kind][2]queue{}
	for _, k := range e.kinds {
		name := strings.ToLower(string(k.Name))
		// Without names they keep no metrics, for which each would remember every key.
		queues[k] = [2]queue{priorityqueue.New[request](""), priorityqueue.New[request]("")}
		for in, laneName := range map[lane]string{revokeLane: name + "-revoke", settleLane: name + "-settle"} {
			if err := e.setupLane(mgr, laneName, in, queues[k], elected); err != nil {
				return err
			}
		}
	}
	e.ledger.enqueue = func(r *record, urgency urgency) {
		options := priorityqueue.AddOpts{Priority: new(int(urgency))}
		if rest := restAfter * r.cost; urgency != news && r.cost > time.Millisecond {
			options.After = min(rest, 250*time.Millisecond)
		}
		queues[r.kind][revokeLane].AddWithOpts(options, request{&r.key})
	}

	errs := []error{
		mgr.Add(follower{e, mgr}),
		host.Add(warm(func(ctx context.Context) error { return provider.Start(ctx, mgr) })),
		host.Add(manager.RunnableFunc(func(ctx context.Context) error {
			e.leading.Store(true)
			close(elected)
			return e.watchOrphans(ctx)
		})),
		host.Add(manager.RunnableFunc(e.reportZone)),
		host.Add(warm(e.showPresence)),
		host.AddHealthzCheck("running", healthz.Ping),
		host.AddReadyzCheck("synced", e.syncedOnce()),
		metrics.Registry.Register(collector{e}),
	}
	return errors.Join(errs...)
}

func (e *Engine) setupLane(mgr mcmanager.Manager, name string, in lane, queues [2]queue, elected <-chan struct{}) error {
	turn := func(ctx context.Context, req request) {
		next := e.reconcile(ctx, *req.Key, in)
		if next.settle {
			queues[settleLane].AddWithOpts(priorityqueue.AddOpts{Priority: new(map[bool]int{true: 1}[next.urgent])}, req)
		}
		if next.wake > 0 {
			queues[revokeLane].AddWithOpts(priorityqueue.AddOpts{After: next.wake, Priority: new(int(news))}, req)
		}
		if next.retry > 0 {
			queues[in].AddWithOpts(priorityqueue.AddOpts{After: next.retry, Priority: new(map[lane]int{revokeLane: int(news)}[in])}, req)
		}
	}
	// The ledger keeps a source's turns apart, so each gets a goroutine. The stacks of idle workers would take a tenth of the agent's heap.
	var turns errgroup.Group
	turns.SetLimit(map[lane]int{revokeLane: revokeWorkers, settleLane: settleWorkers}[in])
	options := controller.TypedOptions[request]{
		NewQueue: func(string, workqueue.TypedRateLimiter[request]) workqueue.TypedRateLimitingInterface[request] {
			return queues[in]
		},
		LogConstructor: e.quietLog,
		Reconciler: reconcile.TypedFunc[request](func(ctx context.Context, req request) (reconcile.Result, error) {
			<-elected
			turns.Go(func() error {
				turn(ctx, req)
				return nil
			})
			return reconcile.Result{}, nil
		}),
	}
	_, err := mccontroller.NewTyped(name, mgr, options)
	return err
}

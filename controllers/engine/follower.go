package engine

import (
	"context"

	"github.com/go-logr/logr"
	"sigs.k8s.io/controller-runtime/pkg/cluster"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	mccontroller "sigs.k8s.io/multicluster-runtime/pkg/controller"
	mcmanager "sigs.k8s.io/multicluster-runtime/pkg/manager"
	"sigs.k8s.io/multicluster-runtime/pkg/multicluster"

	"github.com/zone-agent/zone-agent/clustersource"
)

// follower keeps the replicas in step with both clusters. It needs no election, so that a standby is warm.
type follower struct {
	engine *Engine
	mgr    mcmanager.Manager
}

func (follower) NeedLeaderElection() bool { return false }

// Start follows the zone.
func (f follower) Start(ctx context.Context) error {
	for _, feed := range f.engine.ordered {
		if feed.shape != nil {
			go feed.Follow(ctx, f.engine.local, f.log(feed))
		}
	}
	<-ctx.Done()
	return nil
}

// Engage follows the control cluster, under a controller that ends with the link: one that
// lived on would keep a goroutine for every source of every link that it was ever engaged with.
func (f follower) Engage(ctx context.Context, name multicluster.ClusterName, control cluster.Cluster) error {
	sources, err := mccontroller.NewTypedUnmanaged("sources", f.mgr, controller.TypedOptions[request]{
		SkipNameValidation: new(true), LogConstructor: f.engine.quietLog,
		Reconciler: reconcile.TypedFunc[request](func(context.Context, request) (reconcile.Result, error) { return reconcile.Result{}, nil }),
	})
	for _, feed := range f.engine.ordered {
		if err == nil && feed.shape == nil {
			err = sources.MultiClusterWatch(clustersource.Source[request]{Replica: feed.Replica, Log: f.log(feed)})
		}
	}
	if err == nil {
		err = sources.Engage(ctx, name, control)
	}
	if err == nil {
		go func() { _ = sources.Start(ctx) }() // Its sources cannot fail to start.
	}
	return err
}

func (f follower) log(feed *feed) logr.Logger {
	return f.engine.Log.WithValues("cluster", feed.cluster(), "kind", feed.name)
}

// quietLog keeps the controllers' errors and drops their notes on starting and stopping.
func (e *Engine) quietLog(*request) logr.Logger { return e.Log.V(1) }

// warm runs on a standby too.
type warm manager.RunnableFunc

func (w warm) Start(ctx context.Context) error { return w(ctx) }
func (warm) NeedLeaderElection() bool          { return false }

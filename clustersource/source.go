package clustersource

import (
	"context"
	"fmt"

	"github.com/go-logr/logr"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/cluster"
	"sigs.k8s.io/controller-runtime/pkg/source"
	"sigs.k8s.io/multicluster-runtime/pkg/multicluster"
	mcreconcile "sigs.k8s.io/multicluster-runtime/pkg/reconcile"
)

// Source is a raw source: it runs a replica against a cluster for as long as a
// controller is engaged with that cluster. The replica's observer queues the work.
type Source[request mcreconcile.ClusterAware[request]] struct {
	Replica *Replica
	Log     logr.Logger
}

// ForCluster returns the source for a connection that the provider has engaged.
func (s Source[request]) ForCluster(name multicluster.ClusterName, engaged cluster.Cluster) (source.TypedSource[request], bool, error) {
	connection, ok := engaged.(*Connection)
	if !ok {
		return nil, false, fmt.Errorf("cluster %q is a %T, not a connection of this package", name, engaged)
	}
	return source.TypedFunc[request](func(ctx context.Context, _ workqueue.TypedRateLimitingInterface[request]) error {
		go s.Replica.Follow(ctx, connection, s.Log)
		return nil
	}), true, nil
}

// Package control is `zone-agent control`: it runs beside the control cluster's
// API, turns requests into state, rolls the zones' answers up and retires zones.
// Mirroring never depends on it.
package control

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/go-logr/logr"
	"k8s.io/client-go/tools/events"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/healthz"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/metrics"

	"github.com/zone-agent/zone-agent/apis"
	"github.com/zone-agent/zone-agent/apis/v1alpha1"
	"github.com/zone-agent/zone-agent/internal/fleet"
	"github.com/zone-agent/zone-agent/mappers"
)

// Times are the settings of the requests' life cycle.
type Times struct {
	OperationExpiry, DeleteExpiry, Retention time.Duration
}

// upstream is the control cluster. Client reads from the cache, and live does not.
type upstream struct {
	client.Client
	live   client.Reader
	events events.EventRecorder
	log    logr.Logger
}

const (
	name    = "zone-agent-control"
	workers = 16
)

// Setup adds every controller to a manager.
func Setup(ctx context.Context, mgr manager.Manager, times Times) error {
	u := upstream{Client: client.WithFieldOwner(mgr.GetClient(), name), live: mgr.GetAPIReader(), events: mgr.GetEventRecorder(name), log: mgr.GetLogger()}
	// Asking for every informer now warms a standby, and names a missing CRD at once.
	watched := []client.Object{&v1alpha1.Zone{}, &v1alpha1.OperationRequest{}, &v1alpha1.DeleteRequest{}}
	for _, kind := range fleet.Kinds(apis.MembershipOwn) {
		watched = append(watched, kind.Object)
	}
	for _, obj := range watched {
		if _, err := mgr.GetCache().GetInformer(ctx, obj); err != nil {
			return fmt.Errorf("the control cluster must answer and have the zoneagent.dev CRDs: %w", err)
		}
	}
	return errors.Join(
		mgr.GetFieldIndexer().IndexField(ctx, &v1alpha1.Tenant{}, v1alpha1.TenantOrganizationField, func(obj client.Object) []string {
			return []string{mappers.Organization(obj)}
		}),
		setupZones(mgr, u), setupRetirement(mgr, u), setupRollups(mgr, u),
		setupOperations(mgr, u, times), setupDeletions(mgr, u, times),
		mgr.AddHealthzCheck("running", healthz.Ping),
		mgr.AddReadyzCheck("synced", func(r *http.Request) error {
			if !mgr.GetCache().WaitForCacheSync(r.Context()) {
				return errors.New("reading the control cluster")
			}
			return nil
		}),
		metrics.Registry.Register(collector{u}),
	)
}

// options retry within seconds, where the default would come to wait a quarter of an hour.
func options[key comparable]() controller.TypedOptions[key] {
	return controller.TypedOptions[key]{
		MaxConcurrentReconciles: workers,
		RateLimiter:             workqueue.NewTypedItemExponentialFailureRateLimiter[key](10*time.Millisecond, 10*time.Second),
	}
}

// zones returns the cached Zones, which must not be modified.
func (u upstream) zones(ctx context.Context) ([]v1alpha1.Zone, error) {
	var list v1alpha1.ZoneList
	err := u.List(ctx, &list, client.UnsafeDisableDeepCopy)
	return list.Items, err
}

// tenants returns an organization's cached Tenants, which must not be modified.
func (u upstream) tenants(ctx context.Context, organization string) ([]*v1alpha1.Tenant, error) {
	var list v1alpha1.TenantList
	err := u.List(ctx, &list, client.MatchingFields{v1alpha1.TenantOrganizationField: organization}, client.UnsafeDisableDeepCopy)
	return mappers.Pointers(list.Items), err
}

// cached returns the cached objects of a kind, which must not be modified, for a handler that cannot return an error.
func (u upstream) cached(ctx context.Context, empty client.ObjectList, options ...client.ListOption) []client.Object {
	items, err := fleet.Items(ctx, u, fresh(empty), append(options, client.UnsafeDisableDeepCopy)...)
	if err != nil && ctx.Err() == nil {
		u.log.Error(err, "cannot read the cache")
	}
	return items
}

func fresh(empty client.ObjectList) client.ObjectList {
	return empty.DeepCopyObject().(client.ObjectList) //nolint:forcetypeassert // A copy has the original's type.
}

// find reads an object. It returns nil, and no error, if there is none.
func find[T any, P interface {
	*T
	client.Object
}](ctx context.Context, reader client.Reader, namespace, name string) (P, error) {
	obj := P(new(T))
	if err := reader.Get(ctx, client.ObjectKey{Namespace: namespace, Name: name}, obj); err != nil {
		return nil, client.IgnoreNotFound(err)
	}
	return obj, nil
}

// Package clustersource brings clusters' state to the agent: the control
// cluster as a multicluster-runtime provider, and replicas that follow one
// type of object over whichever connection is up.
package clustersource

import (
	"context"
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"strings"
	"sync/atomic"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/version"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/util/connrotation"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/apiutil"
	"sigs.k8s.io/controller-runtime/pkg/cluster"

	appuiov1 "github.com/zone-agent/zone-agent/apis/appuio/v1"
	"github.com/zone-agent/zone-agent/apis/v1alpha1"
	"github.com/zone-agent/zone-agent/internal/buildinfo"
)

// Type is a type of object that a cluster may serve.
type Type struct {
	// Object is an empty object of the type.
	Object client.Object
	// Namespaced says whether its objects live in namespaces.
	Namespaced bool
}

// API is a fixed set of types. Clients built on it never ask a server how to
// reach a type, so a failed discovery cannot look like a missing one.
type API struct {
	Scheme *runtime.Scheme
	mapper *meta.DefaultRESTMapper
	// custom are the custom resources among them.
	custom []schema.GroupVersionKind
}

// NewAPI describes the given types, which the scheme must know.
func NewAPI(scheme *runtime.Scheme, types ...Type) (*API, error) {
	api := &API{Scheme: scheme, mapper: meta.NewDefaultRESTMapper(nil)}
	for _, t := range types {
		gvk, err := apiutil.GVKForObject(t.Object, scheme)
		if err != nil {
			return nil, err
		}
		scope := meta.RESTScopeRoot
		if t.Namespaced {
			scope = meta.RESTScopeNamespace
		}
		plural, singular := meta.UnsafeGuessKindToResource(gvk)
		if strings.HasSuffix(gvk.Kind, "Members") {
			plural = singular
		}
		api.mapper.AddSpecific(gvk, plural, singular, scope)
		if gvk.Group == v1alpha1.GroupVersion.Group || gvk.Group == appuiov1.GroupVersion.Group {
			api.custom = append(api.custom, gvk)
		}
	}
	return api, nil
}

// Connection is one cluster, reached with one credential over its own sockets.
type Connection struct {
	cluster.Cluster
	// Live reads from and writes to the API server, with no cache.
	Live client.WithWatch

	discovery *discovery.DiscoveryClient
	dialer    *connrotation.Dialer
	// served counts the requests that succeeded.
	served atomic.Uint64
}

// counting is a transport that counts its successes.
type counting struct {
	http.RoundTripper
	count *atomic.Uint64
}

func (c counting) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := c.RoundTripper.RoundTrip(request)
	if err == nil && response.StatusCode < http.StatusMultipleChoices {
		c.count.Add(1)
	}
	return response, err
}

// Connect prepares a connection. It sends no request.
func (a *API) Connect(config *rest.Config) (*Connection, error) {
	c := &Connection{dialer: connrotation.NewDialer((&net.Dialer{Timeout: 10 * time.Second}).DialContext)}
	config = rest.CopyConfig(config)
	config.Dial = c.dialer.DialContext
	config.Wrap(func(next http.RoundTripper) http.RoundTripper { return counting{next, &c.served} })
	config.UserAgent = buildinfo.UserAgent()
	config.QPS = -1 // Callers bound their concurrency instead, and a 429 slows them down.

	var err error
	c.Cluster, err = cluster.New(config, func(o *cluster.Options) {
		o.Scheme = a.Scheme
		o.MapperProvider = func(*rest.Config, *http.Client) (meta.RESTMapper, error) { return a.mapper, nil }
		o.NewClient = func(config *rest.Config, options client.Options) (client.Client, error) {
			options.Cache = nil
			c.Live, err = a.newClient(config, options)
			return c.Live, err
		}
	})
	if err != nil {
		return nil, err
	}
	c.discovery, err = discovery.NewDiscoveryClientForConfigAndClient(config, c.GetHTTPClient())
	return c, err
}

// Close ends every request and watch of the connection at once.
func (c *Connection) Close() { c.dialer.CloseAll() }

// Probe checks that the server answers and accepts the credential.
func (c *Connection) Probe(ctx context.Context) error {
	before := c.served.Load()
	err := c.discovery.RESTClient().Get().AbsPath("/api").MaxRetries(0).Do(ctx).Error()
	if apierrors.IsTooManyRequests(err) || (ctx.Err() != nil && c.served.Load() > before) {
		return nil // A busy server is there, and reconnecting would only add to its load.
	}
	return err
}

// Serves reports whether an API group is registered. The main API server
// answers that itself, so the outage of an aggregated server does not change it.
func (c *Connection) Serves(ctx context.Context, group string) (bool, error) {
	err := c.discovery.RESTClient().Get().AbsPath("/apis", group).Do(ctx).Error()
	if apierrors.IsNotFound(err) {
		return false, nil
	}
	return err == nil, err
}

// ServerVersion returns the cluster's Kubernetes version.
func (c *Connection) ServerVersion(ctx context.Context) (string, error) {
	raw, err := c.discovery.RESTClient().Get().AbsPath("/version").DoRaw(ctx)
	if err != nil {
		return "", fmt.Errorf("read the server's version: %w", err)
	}
	var info version.Info
	err = json.Unmarshal(raw, &info)
	return info.GitVersion, err
}

// newList returns an empty list for the type of obj, and that type's name.
func (c *Connection) newList(obj client.Object) (client.ObjectList, schema.GroupVersionKind, error) {
	gvk, err := c.Live.GroupVersionKindFor(obj)
	if err != nil {
		return nil, gvk, err
	}
	made, err := c.GetScheme().New(gvk.GroupVersion().WithKind(gvk.Kind + "List"))
	list, ok := made.(client.ObjectList)
	if !ok {
		return nil, gvk, fmt.Errorf("no list type for %s: %w", gvk.Kind, err)
	}
	return list, gvk, nil
}

package clustersource

import (
	"context"
	"net/http"
	"reflect"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// customClient lists, watches and patches custom resources through jsonOf.
// controller-runtime's client, which does all else, cannot be given a serializer.
type customClient struct {
	client.WithWatch
	// resources has an entry for each type and for its list.
	resources map[reflect.Type]resource
}

type resource struct {
	*rest.RESTClient
	*meta.RESTMapping
}

func (a *API) newClient(config *rest.Config, options client.Options) (client.WithWatch, error) {
	general, err := client.NewWithWatch(config, options)
	c := customClient{general, map[reflect.Type]resource{}}
	for _, kind := range a.custom {
		var r resource
		if err == nil {
			r, err = a.newResource(config, options.HTTPClient, kind)
		}
		types := a.Scheme.KnownTypes(kind.GroupVersion())
		c.resources[types[kind.Kind]], c.resources[types[kind.Kind+"List"]] = r, r
	}
	return c, err
}

func (a *API) newResource(config *rest.Config, transport *http.Client, kind schema.GroupVersionKind) (r resource, err error) {
	config = rest.CopyConfig(config)
	config.APIPath = "/apis"
	config.ContentConfig = rest.ContentConfig{GroupVersion: new(kind.GroupVersion()), NegotiatedSerializer: jsonOf(a.Scheme, kind)}
	if r.RESTMapping, err = a.mapper.RESTMapping(kind.GroupKind(), kind.Version); err == nil {
		r.RESTClient, err = rest.RESTClientForConfigAndClient(config, transport)
	}
	return r, err
}

func (c customClient) resource(obj runtime.Object) (resource, bool) {
	r, custom := c.resources[reflect.TypeOf(obj).Elem()]
	return r, custom
}

func (r resource) aim(request *rest.Request, namespace string, options runtime.Object) *rest.Request {
	return request.NamespaceIfScoped(namespace, r.Scope == meta.RESTScopeNamespace).Resource(r.Resource.Resource).
		SpecificallyVersionedParams(options, metav1.ParameterCodec, metav1.SchemeGroupVersion)
}

// answer replaces obj with the server's answer, which a decoder would merge into it.
func answer(result rest.Result, obj runtime.Object) error {
	if err := result.Error(); err != nil {
		return err
	}
	reflect.ValueOf(obj).Elem().SetZero()
	return result.Into(obj)
}

func (c customClient) List(ctx context.Context, list client.ObjectList, options ...client.ListOption) error {
	r, custom := c.resource(list)
	if !custom {
		return c.WithWatch.List(ctx, list, options...)
	}
	o := new(client.ListOptions).ApplyOptions(options)
	return answer(r.aim(r.Get(), o.Namespace, o.AsListOptions()).Do(ctx), list)
}

func (c customClient) Watch(ctx context.Context, list client.ObjectList, options ...client.ListOption) (watch.Interface, error) {
	r, custom := c.resource(list)
	if !custom {
		return c.WithWatch.Watch(ctx, list, options...)
	}
	o := new(client.ListOptions).ApplyOptions(options)
	return r.aim(r.Get(), o.Namespace, o.AsListOptions()).Param("watch", "true").Watch(ctx)
}

func (c customClient) Patch(ctx context.Context, obj client.Object, patch client.Patch, options ...client.PatchOption) error {
	r, custom := c.resource(obj)
	if !custom {
		return c.WithWatch.Patch(ctx, obj, patch, options...)
	}
	return r.patch(ctx, obj, patch, new(client.PatchOptions).ApplyOptions(options))
}

func (r resource) patch(ctx context.Context, obj client.Object, patch client.Patch, options *client.PatchOptions, subresource ...string) error {
	data, err := patch.Data(obj)
	if err != nil {
		return err
	}
	request := r.aim(r.Patch(patch.Type()), obj.GetNamespace(), options.AsPatchOptions())
	return answer(request.Name(obj.GetName()).SubResource(subresource...).Body(data).Do(ctx), obj)
}

func (c customClient) SubResource(name string) client.SubResourceClient {
	return customSubResource{c.WithWatch.SubResource(name), c, name}
}

type customSubResource struct {
	client.SubResourceClient
	of   customClient
	name string
}

func (s customSubResource) Patch(ctx context.Context, obj client.Object, patch client.Patch, options ...client.SubResourcePatchOption) error {
	r, custom := s.of.resource(obj)
	if !custom {
		return s.SubResourceClient.Patch(ctx, obj, patch, options...)
	}
	return r.patch(ctx, obj, patch, &new(client.SubResourcePatchOptions).ApplyOptions(options).PatchOptions, s.name)
}

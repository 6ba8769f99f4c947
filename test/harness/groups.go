package harness

import (
	"context"
	"errors"
	"net"
	"strings"

	userv1 "github.com/openshift/api/user/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/apiserver/pkg/endpoints/openapi"
	"k8s.io/apiserver/pkg/registry/generic"
	"k8s.io/apiserver/pkg/registry/generic/registry"
	"k8s.io/apiserver/pkg/registry/rest"
	"k8s.io/apiserver/pkg/server"
	"k8s.io/apiserver/pkg/server/options"
	"k8s.io/apiserver/pkg/storage/names"
	"k8s.io/apiserver/pkg/storage/storagebackend"
	"k8s.io/apiserver/pkg/util/compatibility"
	"k8s.io/kube-openapi/pkg/common"
	"k8s.io/kube-openapi/pkg/util"
	"k8s.io/kube-openapi/pkg/validation/spec"
)

// serveGroups runs OpenShift's Group API on a plane's etcd, until ctx ends. The
// main API server has authorized each request. A CRD cannot stand in: its objects' names cannot have a "+".
func serveGroups(ctx context.Context, plane *Plane, address string) error {
	scheme := runtime.NewScheme()
	for _, version := range []string{userv1.GroupVersion.Version, runtime.APIVersionInternal} {
		scheme.AddKnownTypes(schema.GroupVersion{Group: userv1.GroupName, Version: version}, &userv1.Group{}, &userv1.GroupList{})
	}
	metav1.AddToGroupVersion(scheme, userv1.GroupVersion)
	metav1.AddToGroupVersion(scheme, schema.GroupVersion{Version: "v1"})
	codecs := serializer.NewCodecFactory(scheme)

	config := server.NewConfig(codecs)
	config.EffectiveVersion, config.SkipOpenAPIInstallation = compatibility.DefaultBuildEffectiveVersion(), true
	config.OpenAPIV3Config = server.DefaultOpenAPIV3Config(func(common.ReferenceCallback) map[string]common.OpenAPIDefinition {
		open := spec.Schema{SchemaProps: spec.SchemaProps{Type: []string{"object"}}}
		open.AddExtension("x-kubernetes-preserve-unknown-fields", true)
		return map[string]common.OpenAPIDefinition{util.GetCanonicalTypeName(&userv1.Group{}): {Schema: open}}
	}, openapi.NewDefinitionNamer(scheme))

	serving := options.NewSecureServingOptions().WithLoopback()
	serving.ServerCert.CertKey = options.CertKey{CertFile: plane.file("tls.crt"), KeyFile: plane.file("tls.key")}
	storage := options.NewEtcdOptions(storagebackend.NewDefaultConfig("/openshift.io", codecs.LegacyCodec(userv1.GroupVersion)))
	storage.StorageConfig.Transport.ServerList, storage.StorageConfig.CompactionInterval = []string{plane.Etcd}, 0
	var err error
	if serving.Listener, err = net.Listen("tcp", address); err != nil {
		return err
	}
	if err := errors.Join(serving.ApplyTo(&config.SecureServing, &config.LoopbackClientConfig), storage.ApplyTo(config)); err != nil {
		return err
	}
	groups, err := config.Complete(nil).New("groups", server.NewEmptyDelegate())
	if err != nil {
		return err
	}

	strategy := groupStrategy{scheme, names.SimpleNameGenerator}
	store := &registry.Store{
		NewFunc: func() runtime.Object { return &userv1.Group{} }, NewListFunc: func() runtime.Object { return &userv1.GroupList{} },
		DefaultQualifiedResource: userv1.Resource("groups"), SingularQualifiedResource: userv1.Resource("group"),
		CreateStrategy: strategy, UpdateStrategy: strategy, DeleteStrategy: strategy, TableConvertor: rest.NewDefaultTableConvertor(userv1.Resource("groups")),
	}
	if err := store.CompleteWithOptions(&generic.StoreOptions{RESTOptions: config.RESTOptionsGetter}); err != nil {
		return err
	}
	api := server.NewDefaultAPIGroupInfo(userv1.GroupName, scheme, metav1.ParameterCodec, codecs)
	api.PrioritizedVersions = []schema.GroupVersion{userv1.GroupVersion}
	api.VersionedResourcesStorageMap["v1"] = map[string]rest.Storage{"groups": store}
	if err := groups.InstallAPIGroup(&api); err != nil {
		return err
	}
	go func() { _ = groups.PrepareRun().RunWithContext(ctx) }() // Whoever waits for the API learns if it does not come.
	return nil
}

// groupStrategy has OpenShift's rules for the names of Groups and their members.
type groupStrategy struct {
	runtime.ObjectTyper
	names.NameGenerator
}

func (groupStrategy) NamespaceScoped() bool                                            { return false }
func (groupStrategy) AllowCreateOnUpdate() bool                                        { return false }
func (groupStrategy) AllowUnconditionalUpdate() bool                                   { return false }
func (groupStrategy) Canonicalize(runtime.Object)                                      {}
func (groupStrategy) PrepareForCreate(context.Context, runtime.Object)                 {}
func (groupStrategy) PrepareForUpdate(context.Context, runtime.Object, runtime.Object) {}
func (groupStrategy) WarningsOnCreate(context.Context, runtime.Object) []string        { return nil }

func (groupStrategy) WarningsOnUpdate(context.Context, runtime.Object, runtime.Object) []string {
	return nil
}

func (s groupStrategy) ValidateUpdate(ctx context.Context, obj, _ runtime.Object) field.ErrorList {
	return s.Validate(ctx, obj)
}

func (groupStrategy) Validate(_ context.Context, obj runtime.Object) (errs field.ErrorList) {
	group := obj.(*userv1.Group)
	check := func(path *field.Path, name string, colonAllowed bool) {
		if name == "" || name == "." || name == ".." || name == "~" || strings.ContainsAny(name, "/%") || (strings.Contains(name, ":") && !colonAllowed) {
			errs = append(errs, field.Invalid(path, name, "not a name that OpenShift accepts"))
		}
	}
	check(field.NewPath("metadata", "name"), group.Name, false)
	for i, user := range group.Users {
		check(field.NewPath("users").Index(i), user, strings.HasPrefix(user, "b64:"))
	}
	return errs
}

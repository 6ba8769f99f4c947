// Package patch makes the writes by which many zones share one upstream object.
// Each touches one finalizer or one status entry, needs no lock on the object,
// and leaves alone every field that the writer does not know.
package patch

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Send patches obj, or its subresource, and returns the answer in a new object.
func Send(ctx context.Context, c client.Client, obj client.Object, subresource string, patch client.Patch) (client.Object, error) {
	answer, err := empty(c, obj)
	if err != nil {
		return obj, err
	}
	// Looking for repeated keys has the server parse each patch twice. An apply refuses unknown fields regardless.
	options := client.PatchOptions{FieldValidation: metav1.FieldValidationIgnore}
	if patch.Type() == types.ApplyPatchType {
		options.Force = new(true)
	}
	if subresource == "" {
		return answer, c.Patch(ctx, answer, patch, &options)
	}
	return answer, c.SubResource(subresource).Patch(ctx, answer, patch, &client.SubResourcePatchOptions{PatchOptions: options})
}

// empty returns an object with the type and name of obj, and nothing else.
func empty(c client.Client, obj client.Object) (client.Object, error) {
	gvk, err := c.GroupVersionKindFor(obj)
	if err != nil {
		return nil, err
	}
	made, err := c.Scheme().New(gvk)
	named, ok := made.(client.Object)
	if !ok {
		return nil, fmt.Errorf("make a %s: %w", gvk.Kind, err)
	}
	named.SetNamespace(obj.GetNamespace())
	named.SetName(obj.GetName())
	return named, nil
}

// Outdated reports whether a patch failed only because the object is no longer as the writer saw it.
func Outdated(err error) bool {
	var status apierrors.APIStatus
	if !errors.As(err, &status) {
		return false
	}
	if details := status.Status().Details; apierrors.IsInvalid(err) {
		// A failed test names no field. An apply can meet a deleted or replaced object.
		return details == nil || len(details.Causes) == 0 || slices.ContainsFunc(details.Causes, func(cause metav1.StatusCause) bool {
			return cause.Field == "metadata.uid" || (cause.Field == "metadata.finalizers" && strings.Contains(cause.Message, "being deleted"))
		})
	}
	return apierrors.IsConflict(err) || apierrors.IsNotFound(err)
}

type applied[S any] struct {
	metav1.TypeMeta `json:",inline"`
	Metadata        metav1.ObjectMeta `json:"metadata"`
	Status          *S                `json:"status,omitempty"`
}

func apply[S any](c client.Client, obj client.Object, metadata metav1.ObjectMeta, status *S) (client.Patch, error) {
	gvk, err := c.GroupVersionKindFor(obj)
	if err != nil {
		return nil, err
	}
	metadata.Namespace, metadata.Name = obj.GetNamespace(), obj.GetName()
	body := applied[S]{Metadata: metadata, Status: status}
	body.SetGroupVersionKind(gvk)
	data, err := json.Marshal(body)
	return client.RawPatch(types.ApplyPatchType, data), err
}

// Finalizer adds a finalizer. The UID keeps the apply from creating an object that was deleted.
func Finalizer(c client.Client, obj client.Object, finalizer string) (client.Patch, error) {
	return apply[struct{}](c, obj, metav1.ObjectMeta{UID: obj.GetUID(), Finalizers: []string{finalizer}}, nil)
}

// Whole applies all of an object.
func Whole(c client.Client, obj client.Object) (client.Patch, error) {
	gvk, err := c.GroupVersionKindFor(obj)
	if err != nil {
		return nil, err
	}
	obj.GetObjectKind().SetGroupVersionKind(gvk)
	data, err := json.Marshal(obj)
	return client.RawPatch(types.ApplyPatchType, data), err
}

// Status applies the part of the status that the client's field manager owns.
func Status[S any](c client.Client, obj client.Object, status S) (client.Patch, error) {
	return apply(c, obj, metav1.ObjectMeta{}, &status)
}

type operation struct {
	Op    string `json:"op"`
	Path  string `json:"path"`
	Value string `json:"value,omitempty"`
}

// WithoutFinalizers removes the named finalizers. An apply would miss one that
// another manager wrote, and would take unowned ones with the last of its own.
func WithoutFinalizers(obj client.Object, names ...string) client.Patch {
	return Without(obj, "/metadata/finalizers", "", obj.GetFinalizers(), names)
}

// WithoutEntries removes the named zones from status.zones, which lists the given ones.
func WithoutEntries(obj client.Object, listed []string, names ...string) client.Patch {
	return Without(obj, "/status/zones", "/name", listed, names)
}

// Without removes the named items from the list at a JSON pointer. Items are the
// list's present entries or, with a field such as "/name", that field of each.
func Without(obj client.Object, list, field string, items, names []string) client.Patch {
	operations := []operation{{Op: "test", Path: "/metadata/uid", Value: string(obj.GetUID())}}
	for i, item := range slices.Backward(items) {
		if slices.Contains(names, item) {
			path := fmt.Sprintf("%s/%d", list, i)
			operations = append(operations, operation{Op: "test", Path: path + field, Value: item}, operation{Op: "remove", Path: path})
		}
	}
	data, _ := json.Marshal(operations) //nolint:errchkjson // Only strings.
	return client.RawPatch(types.JSONPatchType, data)
}

package engine

import (
	"context"
	"fmt"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zone-agent/zone-agent/clustersource"
	"github.com/zone-agent/zone-agent/internal/patch"
	"github.com/zone-agent/zone-agent/mappers"
)

// Control is a zone's way to write to the control cluster.
type Control struct {
	// Client acts as this zone's field manager.
	Client client.Client

	engine *Engine
	link   *clustersource.Link
}

func (e *Engine) control(link *clustersource.Link) *Control {
	return &Control{Client: client.WithFieldOwner(link.Live, "zone-agent/"+e.Zone), engine: e, link: link}
}

// upstream makes a write, which ends if the link does.
func (e *Engine) upstream(ctx context.Context, write Write) error {
	link := e.link()
	if link == nil {
		return errRaced // Every source is woken when the link is back.
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(link.Context, cancel)()
	err := e.upstreamSlots.do(ctx, func(ctx context.Context) error { return write(ctx, e.control(link)) })
	if err != nil && link.Context.Err() != nil {
		return errRaced
	}
	return err
}

// Did accounts for a write of obj, which holds the server's answer, and returns its error with the action.
func (c *Control) Did(verb string, obj client.Object, err error) error {
	gvk, _ := c.Client.GroupVersionKindFor(obj)
	key := mappers.KeyOf(mappers.Kind(gvk.Kind), obj)
	c.engine.metrics.countWrite("control", key.Kind, verb, err)
	if f := c.engine.feeds[key.Kind]; err == nil && f != nil {
		if verb == "delete" {
			f.Deleted(obj)
		} else {
			f.Wrote(c.link.Context, obj)
		}
	}
	return failedTo(fmt.Sprintf("%s %s upstream", verb, key), err)
}

// Patch sends a patch for obj or, with a subresource, for that. Obj itself is left as it is.
func (c *Control) Patch(ctx context.Context, obj client.Object, subresource string, p client.Patch) error {
	answer, err := patch.Send(ctx, c.Client, obj, subresource, p)
	if patch.Outdated(err) {
		err = errRaced
	}
	return c.Did("patch", answer, err)
}

// holdFinalizer adds the finalizer by server-side apply, which cannot conflict
// with other zones. The UID keeps it from creating a source that was deleted.
func holdFinalizer(source client.Object, finalizer string) Write {
	return func(ctx context.Context, control *Control) error {
		apply, err := patch.Finalizer(control.Client, source, finalizer)
		if err != nil {
			return err
		}
		return control.Patch(ctx, source, "", apply)
	}
}

// releaseFinalizer removes one finalizer, whoever wrote it, and no other.
func releaseFinalizer(source client.Object, finalizer string) Write {
	return func(ctx context.Context, control *Control) error {
		return control.Patch(ctx, source, "", patch.WithoutFinalizers(source, finalizer))
	}
}

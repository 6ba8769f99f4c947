package clustersource

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/go-logr/logr"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metainternalversion "k8s.io/apimachinery/pkg/apis/meta/internalversion"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/apimachinery/pkg/watch"
	toolscache "k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// retryList paces lists that fail. Its cap keeps the agent's promise to resume within 10 s.
var retryList = wait.Backoff{Duration: 250 * time.Millisecond, Factor: 2, Jitter: 0.5, Steps: 5, Cap: 3 * time.Second}

// askAgainEvery is how often a cluster is asked whether it serves an absent type by now.
const askAgainEvery = 5 * time.Second

// Follow keeps the replica in step with the cluster until ctx ends. While it
// cannot, the replica keeps its objects and its State says why.
func (r *Replica) Follow(ctx context.Context, connection *Connection, log logr.Logger) {
	var complaint Complaint
	pause := retryList
	for ctx.Err() == nil {
		started := time.Now()
		err := r.followOnce(ctx, connection, func() {
			if complaint.Clear() {
				log.Info("reading again")
			}
		})
		if ctx.Err() != nil {
			return
		}
		if time.Since(started) > time.Minute {
			pause = retryList
		}
		if err != nil {
			complaint.Log(log, err, "cannot read; nothing is taken for absent, retrying")
			r.fail(ctx, err)
		}
		sleep(ctx, pause.Step())
	}
}

// Load fills the replica from one list, for a process that ends soon. The
// replica counts as current until ctx ends.
func (r *Replica) Load(ctx context.Context, connection *Connection) error {
	f := &feed{Replica: r, following: ctx, connection: connection, listed: func() {}}
	_, gvk, err := connection.newList(r.options.Object)
	if err != nil {
		return err
	}
	page := &metainternalversion.List{}
	if f.absent, err = r.absent(ctx, connection, gvk); err == nil && !f.absent {
		page, err = r.listPage(ctx, connection, metav1.ListOptions{})
	}
	if err != nil {
		return explain(gvk, err)
	}
	items := make([]any, len(page.Items))
	for i, item := range page.Items {
		items[i] = item
	}
	return f.Replace(items, page.ResourceVersion)
}

// Vet checks that the connection could fill the replica.
func (r *Replica) Vet(ctx context.Context, connection *Connection) error {
	list, gvk, err := connection.newList(r.options.Object)
	if err != nil || !r.State().Current() || r.State().Absent {
		return err // What does not work now cannot be lost.
	}
	if err := connection.Live.List(ctx, list, r.listOptions(metav1.ListOptions{Limit: 1})); err != nil {
		return explain(gvk, err)
	}
	return nil
}

// followOnce lists, then watches for as long as it can.
func (r *Replica) followOnce(ctx context.Context, connection *Connection, listed func()) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	f := &feed{Replica: r, following: ctx, connection: connection, listed: listed}
	_, gvk, err := connection.newList(r.options.Object)
	if err != nil {
		return err
	}
	if f.absent, err = r.absent(ctx, connection, gvk); err != nil {
		return explain(gvk, err)
	}
	if f.absent {
		err = f.Replace(nil, "")
		for stillAbsent := true; stillAbsent && err == nil; {
			sleep(ctx, wait.Jitter(askAgainEvery, 0.2))
			stillAbsent, err = r.absent(ctx, connection, gvk)
		}
	} else {
		f.begin()
		err = toolscache.NewReflector(r.listWatch(connection), r.options.Object, f, 0).ListAndWatchWithContext(ctx)
	}
	if stopped := new(watchError); errors.As(err, stopped) {
		err = stopped.cause
	}
	if err != nil {
		return explain(gvk, err)
	}
	return nil
}

func (r *Replica) absent(ctx context.Context, connection *Connection, gvk schema.GroupVersionKind) (bool, error) {
	state := r.State()
	seen := state.From != nil && !state.Absent
	if r.options.Presence == Required || (r.options.Presence == OptionalUntilSeen && seen) {
		return false, nil
	}
	ctx, cancel := context.WithTimeout(ctx, probeTimeoutAtMost)
	defer cancel()
	served, err := connection.Serves(ctx, gvk.Group)
	return !served, err
}

// watchError hides its cause from the reflector, which would otherwise retry
// a refused watch in silence, for up to a minute at a time.
type watchError struct{ cause error }

func (e watchError) Error() string { return e.cause.Error() }

// listWatch always asks for the latest state. A lagging API server's view could undo a revocation.
func (r *Replica) listWatch(connection *Connection) toolscache.ListerWatcher {
	return &toolscache.ListWatch{
		ListWithContextFunc: func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
			options.ResourceVersion = ""
			return r.listPage(ctx, connection, options)
		},
		WatchFuncWithContext: func(ctx context.Context, options metav1.ListOptions) (watch.Interface, error) {
			list, _, err := connection.newList(r.options.Object)
			if err != nil {
				return nil, err
			}
			watcher, err := connection.Live.Watch(ctx, list, r.listOptions(options))
			if err != nil {
				return nil, watchError{err}
			}
			return watcher, nil
		},
	}
}

// listPage packs each page as it comes, so that a whole list is never in memory as it was sent.
func (r *Replica) listPage(ctx context.Context, connection *Connection, options metav1.ListOptions) (*metainternalversion.List, error) {
	list, _, err := connection.newList(r.options.Object)
	if err == nil {
		err = connection.Live.List(ctx, list, r.listOptions(options))
	}
	if err != nil {
		return nil, err
	}
	page := &metainternalversion.List{ListMeta: metav1.ListMeta{ResourceVersion: list.GetResourceVersion(), Continue: list.GetContinue()}}
	return page, meta.EachListItemWithAlloc(list, func(item runtime.Object) error {
		obj, err := asObject(item)
		if err == nil {
			page.Items = append(page.Items, r.wrap(obj))
		}
		return err
	})
}

func (r *Replica) listOptions(raw metav1.ListOptions) *client.ListOptions {
	return &client.ListOptions{Raw: &raw, Limit: raw.Limit, Continue: raw.Continue, FieldSelector: r.options.Fields}
}

// fail records why the replica has stopped following.
func (r *Replica) fail(ctx context.Context, err error) {
	r.feed.Lock()
	defer r.feed.Unlock()
	if ctx.Err() == nil {
		state := *r.State()
		changed := state.Uninstalled != errors.Is(err, errUninstalled)
		state.Err, state.Uninstalled = err, errors.Is(err, errUninstalled)
		r.state.Store(&state)
		if changed {
			r.options.Observer.StateChanged()
		}
	}
}

var errUninstalled = errors.New("install its CRD or restore its API")

// explain words a failed read so that it names the mend and does not vary between retries.
func explain(gvk schema.GroupVersionKind, err error) error {
	name := gvk.GroupKind()
	switch {
	case apierrors.IsNotFound(err):
		return fmt.Errorf("the cluster does not serve %s; %w", name, errUninstalled)
	case apierrors.IsForbidden(err):
		return fmt.Errorf("no permission to read %s; grant list and watch on it: %s", name, Cause(err))
	default:
		return fmt.Errorf("cannot read %s: %s", name, Cause(err))
	}
}

func sleep(ctx context.Context, duration time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(duration):
	}
}

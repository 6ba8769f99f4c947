package engine

import (
	"errors"
	"slices"
	"sync/atomic"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zone-agent/zone-agent/apis/v1alpha1"
	"github.com/zone-agent/zone-agent/clustersource"
	"github.com/zone-agent/zone-agent/mappers"
)

// Options describe one zone's engine.
type Options struct {
	Zone   string
	Config *mappers.Config
	// Presence is Optional if the control cluster need not serve zoneagent.dev.
	Presence clustersource.Presence
	Kinds    []Kind
	// Outputs are the upstream kinds that the zone publishes, with their selectors.
	Outputs []Output
	// Scheme knows every type of both clusters.
	Scheme *runtime.Scheme
	// About has the fields of the Zone's status that describe the agent.
	About v1alpha1.ZoneStatus
	Log   logr.Logger
}

// Output is an upstream kind that a zone writes.
type Output struct {
	Upstream
	Fields fields.Selector
	// Source maps an event on an object to the source that it is published for.
	Source func(client.Object) mappers.Key
}

// Engine mirrors the control cluster into one zone.
type Engine struct {
	Options
	// ControlAPI and LocalAPI make the connections that the engine needs.
	ControlAPI, LocalAPI *clustersource.API

	feeds   map[mappers.Kind]*feed
	ordered []*feed
	kinds   map[mappers.Kind]*kind
	ledger  *ledger
	orphans orphans
	metrics *instruments

	local *clustersource.Connection
	// link returns the way to the control cluster, or nil while there is none.
	link          func() *clustersource.Link
	upstreamSlots *window
	// leading is false on a standby, which only keeps its replicas warm.
	leading atomic.Bool
	// retired outlasts the Zone, whose deletion must not interrupt the removal of access.
	retired atomic.Bool
}

// feed is the replica of one kind.
type feed struct {
	*clustersource.Replica
	name mappers.Kind
	// index is the feed's place in Engine.ordered.
	index int
	// shape is nil for an upstream kind.
	shape   *shape
	differs func(before, after client.Object) bool
	// sourceOf is set for an Output.
	sourceOf func(client.Object) mappers.Key
	// reported says whether the Zone's status has an entry for the kind.
	reported bool
	// Separate slots keep a removal from queueing behind additions.
	addSlots, removeSlots slots
}

// kind is a Kind with its feeds looked up.
type kind struct {
	Kind
	feed   *feed
	inputs []*feed
	writes []*feed
	// readers are the kinds whose local objects may rest on a source of this one.
	readers []*kind
}

// maxFeeds bounds the number of kinds, so that state for each fits in an array.
const maxFeeds = 16

// The agent's requests in flight. Few additions at a time keep the zone's API
// server responsive for a revocation, and still keep it busy.
const (
	upstreamWrites   = 64
	additionsPerKind = 16
	removalsPerKind  = 64
)

// New returns an engine that has read nothing yet. Run it with Setup, or fill it once with Load.
func New(options Options) (*Engine, error) {
	e := &Engine{
		Options: options, feeds: map[mappers.Kind]*feed{}, kinds: map[mappers.Kind]*kind{},
		ledger: newLedger(), metrics: newInstruments(), upstreamSlots: &window{slots: make(slots, upstreamWrites)},
	}
	upstreamTypes := []clustersource.Type{
		{Object: &corev1.Event{}, Namespaced: true}, {Object: &corev1.ServiceAccount{}, Namespaced: true},
		{Object: &corev1.Namespace{}}, {Object: &apiextensionsv1.CustomResourceDefinition{}},
	}
	follow := func(upstream Upstream, selector fields.Selector) *feed {
		upstreamTypes = append(upstreamTypes, upstream.Type)
		return e.addUpstream(upstream, selector)
	}
	// One wrong 404 must not lift every suspension, or take the Zone's labels away.
	bearing := e.Presence
	if bearing == clustersource.Optional {
		bearing = clustersource.OptionalUntilSeen
	}
	follow(Upstream{Name: mappers.KindZone, Type: clustersource.Type{Object: &v1alpha1.Zone{}}, Presence: bearing},
		fields.OneTermEqualSelector("metadata.name", e.Zone))
	follow(Upstream{Name: mappers.KindUser, Type: clustersource.Type{Object: &v1alpha1.User{}}, Presence: bearing}, nil).reported = true
	for _, output := range e.Outputs {
		follow(output.Upstream, output.Fields).sourceOf = output.Source
	}
	for _, k := range e.Kinds {
		e.kinds[k.Name] = &kind{Kind: k, feed: follow(k.Upstream, nil)}
		e.kinds[k.Name].feed.reported = true
	}
	localTypes := []clustersource.Type{{Object: &corev1.Node{}}, {Object: &corev1.Pod{}, Namespaced: true}}
	for _, s := range shapes {
		localTypes = append(localTypes, s.Type)
		e.addLocal(s)
	}
	if len(e.ordered) > maxFeeds {
		return nil, errors.New("more kinds than maxFeeds")
	}
	e.relateKinds()

	var controlErr, localErr error
	e.ControlAPI, controlErr = clustersource.NewAPI(e.Scheme, upstreamTypes...)
	e.LocalAPI, localErr = clustersource.NewAPI(e.Scheme, localTypes...)
	return e, errors.Join(controlErr, localErr)
}

func (e *Engine) addUpstream(upstream Upstream, selector fields.Selector) *feed {
	f := &feed{name: upstream.Name, differs: upstream.Differs}
	e.add(f, clustersource.ReplicaOptions{
		Object: upstream.Object, Fields: selector, Presence: upstream.Presence, Pack: upstream.Pack, Observer: upstreamObserver{observer{e, f}},
	})
	return f
}

func (e *Engine) addLocal(s *shape) {
	f := &feed{name: s.name, shape: s, addSlots: make(slots, additionsPerKind), removeSlots: make(slots, removalsPerKind)}
	e.add(f, clustersource.ReplicaOptions{
		Object: s.Object, Presence: s.presence, Pack: s.pack, Observer: localObserver{observer{e, f}},
		Admit: func(kept, incoming client.Object) {
			if e.leading.Load() { // A standby would take the leader's own changes for drift.
				mappers.RememberOwner(kept, incoming)
			}
		},
	})
}

func (e *Engine) add(f *feed, options clustersource.ReplicaOptions) {
	options.Indexes = map[string]clustersource.Index{}
	for name, index := range mappers.Indexes(f.name) {
		options.Indexes[name] = func(obj client.Object) []string { return index(obj) }
	}
	f.Replica, f.index = clustersource.NewReplica(options), len(e.ordered)
	e.feeds[f.name], e.ordered = f, append(e.ordered, f)
}

func (e *Engine) relateKinds() {
	for _, k := range e.kinds {
		for _, name := range slices.Concat([]mappers.Kind{mappers.KindZone, mappers.KindUser, k.Name}, k.Reads) {
			k.inputs = append(k.inputs, e.feeds[name])
		}
		for _, name := range k.Writes {
			k.writes = append(k.writes, e.feeds[name])
		}
		for _, name := range k.Reads {
			e.kinds[name].readers = append(e.kinds[name].readers, k)
		}
	}
}

// installed is false for a kind that the control cluster need not serve, and does not.
func (k *kind) installed() bool { return !k.feed.State().Absent }

// neededLocally returns the local feeds that installed kinds write to.
func (e *Engine) neededLocally() []*feed {
	return slices.DeleteFunc(slices.Clone(e.ordered), func(f *feed) bool {
		// The hold's marker is a ClusterRole, and foreign ClusterRoleBindings can block a Group.
		needed := f.name == mappers.KindClusterRole || f.name == mappers.KindClusterRoleBinding
		for _, k := range e.kinds {
			needed = needed || (k.installed() && slices.Contains(k.writes, f))
		}
		return !needed
	})
}

// get returns an object from its replica, or nil.
func (e *Engine) get(key mappers.Key) client.Object {
	f := e.feeds[key.Kind]
	if f == nil {
		return nil
	}
	return f.Get(client.ObjectKey{Namespace: key.Namespace, Name: key.Name})
}

// Count returns how many objects of these kinds the engine knows.
func (e *Engine) Count(kinds ...mappers.Kind) (count int) {
	for _, kind := range kinds {
		count += e.feeds[kind].Len()
	}
	return count
}

// Retired reports whether the zone has ended.
func (e *Engine) Retired() bool { return e.retired.Load() }

// clusterID identifies the local cluster, once its namespaces have been read.
func (e *Engine) clusterID() string {
	if system := e.get(mappers.Key{Kind: mappers.KindNamespace, Name: metav1.NamespaceSystem}); system != nil {
		return string(system.GetUID())
	}
	return ""
}

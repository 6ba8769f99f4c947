package mappers

import (
	"time"

	"github.com/zone-agent/zone-agent/apis/v1alpha1"
)

// GroupAPI is whether a zone serves OpenShift's Groups.
type GroupAPI int

// The answers.
const (
	// GroupsUnknown makes mappers desire what either other answer would. The engine then only removes.
	GroupsUnknown GroupAPI = iota
	GroupsServed
	GroupsAbsent
)

// View is what a mapper can see of both clusters. The engine notes each read,
// and maps the source again when the answer changes. Objects are shared and
// must not be modified.
type View interface {
	// Get returns an object, or nil.
	Get(Key) Object
	// Find returns the objects that one of Indexes files under the value, in no order.
	Find(kind Kind, index, value string) []Object
	// Suspended reports whether a User suspends the username.
	Suspended(username string) bool
	// Held reports whether a source is missing, and what rests on it may not be removed yet.
	Held(Key) bool
	Groups() GroupAPI
}

// Input is everything that a mapper's answer depends on.
type Input struct {
	View
	Config *Config
	// Zone is nil only if the source is terminating.
	Zone *v1alpha1.Zone
	Now  time.Time
	// Key is the source to map.
	Key Key
	// Established says that the source had its local objects earlier in this run of the agent.
	Established bool
}

// Mapper says what a zone should have for a source. The source may be terminating.
type Mapper func(Input, Object) Desired

// Typed makes a Mapper of a function for one type of source.
func Typed[T Object](mapper func(Input, T) Desired) Mapper {
	return func(in Input, source Object) Desired {
		return mapper(in, source.(T)) //nolint:forcetypeassert // A kind's replica holds one type.
	}
}

// get returns an object of a known type, or nil.
func get[T Object](view View, key Key) T {
	obj, _ := view.Get(key).(T)
	return obj
}

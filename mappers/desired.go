package mappers

import (
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/zone-agent/zone-agent/apis/v1alpha1"
)

// Verdict is a zone's answer to a source. An empty State is no answer: the source does not concern the zone.
type Verdict struct {
	State   v1alpha1.State
	Message string
}

// Failed reports whether the source's author has something to mend.
func (v Verdict) Failed() bool {
	return v.State == v1alpha1.StateBlocked || (v.State == v1alpha1.StateReady && v.Message != "")
}

// Desired is what a zone should have for one source.
type Desired struct {
	Verdict
	// Objects are all the local objects that the source should own.
	Objects []Object
	// GivesAccess asks for the finalizer even if the source owns no object.
	GivesAccess bool
	// Awaits are sources whose local objects will change this answer once they are made.
	Awaits []Key
	// Patient makes additions wait for Awaits too, rather than rewrite one object for each.
	Patient bool
	// Held says that the orphan hold keeps some of Objects.
	Held bool
	// Until, if set, is when time alone changes this answer.
	Until time.Time
	// Discard is a namespace to delete, if the control cluster confirms that no cascade from above is under way.
	Discard *corev1.Namespace
}

// Desire maps a source, stamps the result, and blocks it if any of its names is taken.
func Desire(in Input, mapper Mapper, source Object) Desired {
	desired := mapper(in, source)
	stampText := in.Key.String()
	for _, obj := range desired.Objects {
		stamp(obj, stampText)
		if problem := taken(in, in.Key, in.Get(LocalKey(obj))); problem != "" {
			return blocked("%s", problem)
		}
	}
	return desired
}

func answer(state v1alpha1.State, format string, args ...any) Desired {
	return Desired{Verdict: Verdict{State: state, Message: Clip(fmt.Sprintf(format, args...), v1alpha1.MaxMessageLength)}}
}

func blocked(format string, args ...any) Desired {
	return answer(v1alpha1.StateBlocked, format, args...)
}

// findings collects what keeps a source from being applied in full.
type findings struct {
	// missing makes the source Blocked, though the rest of it is applied.
	missing []string
	// skipped leaves the source Ready.
	skipped []string
	awaits  []Key
}

// conclude returns the answer for a source that gets the objects.
func (f *findings) conclude(objects []Object) Desired {
	desired := Desired{Verdict: Verdict{State: v1alpha1.StateReady}, Objects: objects, Awaits: f.awaits}
	if len(f.missing) > 0 {
		desired.State = v1alpha1.StateBlocked
	}
	slices.Sort(f.missing)
	slices.Sort(f.skipped)
	desired.Message = Enumerate(slices.Compact(append(f.missing, f.skipped...)), "; ")
	return desired
}

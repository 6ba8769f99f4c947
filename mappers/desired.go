package mappers

import (
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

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

// taken says why a source may not have a local object, which may be nil.
func taken(in Input, source Key, existing Object) string {
	if existing == nil {
		return ""
	}
	owner, stamped := Owner(existing)
	if owner == source {
		return ""
	}
	name := describe(LocalKey(existing))
	if stamped {
		return fmt.Sprintf("%s belongs to another source; choose another name", name)
	}
	organization := organizationOf(in, source)
	switch {
	case organization == "":
		return fmt.Sprintf("%s exists and is not the agent's; delete it or choose another name", name)
	case handedOver(existing, organization), retainedFor(in, existing, organization):
		return ""
	}
	return fmt.Sprintf("%s exists and is not the agent's; choose another name, or have the zone's admin annotate it with %s=%s",
		name, v1alpha1.AdoptAnnotation, organization)
}

func organizationOf(view View, source Key) string {
	if source.Kind == KindTenant {
		if tenant := get[*v1alpha1.Tenant](view, source); tenant != nil {
			return tenant.Organization()
		}
	}
	return source.Namespace
}

func handedOver(obj Object, organization string) bool {
	return obj.GetAnnotations()[v1alpha1.AdoptAnnotation] == organization
}

func describe(key Key) string {
	if key.Namespace == "" {
		return fmt.Sprintf("%s %q", key.Kind, key.Name)
	}
	return fmt.Sprintf("%s %q in %q", key.Kind, key.Name, key.Namespace)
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

// Enumerate joins the first few items and counts the rest, within the length of a message.
func Enumerate(items []string, separator string) string {
	const shown = 5
	rest := ""
	if len(items) > shown {
		items, rest = items[:shown], fmt.Sprintf("%sand %d more", separator, len(items)-shown)
	}
	return Clip(strings.Join(items, separator), v1alpha1.MaxMessageLength-len(rest)) + rest
}

// Clip cuts text to at most limit bytes, at a character's end.
func Clip(text string, limit int) string {
	const ellipsis = "..."
	if len(text) <= limit {
		return text
	}
	end := limit - len(ellipsis)
	for end > 0 && !utf8.RuneStart(text[end]) {
		end--
	}
	return text[:end] + ellipsis
}

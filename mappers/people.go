package mappers

import (
	"encoding/base64"
	"fmt"
	"slices"
	"strings"

	"github.com/zone-agent/zone-agent/apis/v1alpha1"
)

const (
	systemPrefix = "system:"
	// encodedPrefix is how an OpenShift Group spells a username that has a colon.
	encodedPrefix = "b64:"
	// quotedNameLimit keeps one long name from filling a message.
	quotedNameLimit = 80
)

// Roster is a Team or an OrganizationMembers of either membership API.
type Roster interface {
	Object
	Members() []v1alpha1.UserRef
}

// localUsers returns the zone's names for a roster's members, sorted and
// unique, without those who are suspended or whom the zone cannot use.
func localUsers(in Input, roster Roster, inGroup bool, found *findings) []string {
	members := roster.Members()
	users := make([]string, 0, len(members))
	for _, member := range members {
		if name, ok := localUser(in, member.Name, inGroup, found); ok {
			users = append(users, name)
		}
	}
	slices.Sort(users)
	return slices.Compact(users)
}

func localUser(in Input, name string, inGroup bool, found *findings) (string, bool) {
	local := in.Config.UserPrefix + name
	problem := Unusable(name, local)
	if problem == "" && inGroup {
		problem = unusableInGroup(local)
	}
	if problem != "" {
		found.skip("user", name, problem)
		return "", false
	}
	return local, !suspended(in, local)
}

func (f *findings) skip(what, name, problem string) {
	f.skipped = append(f.skipped, fmt.Sprintf("skipped %s %q: %s; correct or remove it", what, Clip(name, quotedNameLimit), problem))
}

// Unusable says why no zone binds a user or group, given its name upstream and in the zone.
func Unusable(name, local string) string {
	switch {
	case name == "":
		return "the name is empty"
	case strings.HasPrefix(name, systemPrefix), strings.HasPrefix(local, systemPrefix), strings.HasPrefix(decoded(local), systemPrefix):
		return "names that begin with system: are reserved"
	}
	return ""
}

func unusableInGroup(name string) string {
	switch {
	case name == "." || name == ".." || name == "~":
		return "OpenShift refuses this name"
	case strings.ContainsAny(name, "/%"):
		return "OpenShift refuses / and % in a name"
	case strings.Contains(name, ":") && !strings.HasPrefix(name, encodedPrefix):
		return "OpenShift refuses : in a name"
	}
	return ""
}

// suspended takes a name as the zone spells it. Encoding it does not evade a suspension.
func suspended(in Input, local string) bool {
	is := func(local string) bool {
		name, ok := strings.CutPrefix(local, in.Config.UserPrefix)
		return ok && in.Suspended(name)
	}
	plain := decoded(local)
	return is(local) || (plain != local && is(plain))
}

func decoded(name string) string {
	if encoded, ok := strings.CutPrefix(name, encodedPrefix); ok {
		if plain, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(encoded, "=")); err == nil {
			return string(plain)
		}
	}
	return name
}

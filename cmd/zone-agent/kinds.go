package main

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/zone-agent/zone-agent/apis"
	"github.com/zone-agent/zone-agent/internal/fleet"
)

// findKind takes a kind's name as kubectl does: in any case, singular or plural, with or without its group.
func findKind(membership apis.MembershipAPI, name string) (fleet.Kind, error) {
	short, _, _ := strings.Cut(strings.ToLower(name), ".")
	var known []string
	for _, kind := range fleet.Kinds(membership) {
		lower := strings.ToLower(string(kind.Name))
		if known = append(known, lower); short == lower || short == lower+"s" {
			return kind, nil
		}
	}
	return fleet.Kind{}, fmt.Errorf("zones apply no kind %q; use one of %s", name, strings.Join(known, ", "))
}

func (s *settings) namespaceFor(kind fleet.Kind, given string) string {
	if !kind.Namespaced {
		return ""
	}
	cluster, _ := s.control() // The caller has connected with it.
	return cmp.Or(given, cluster.namespace)
}

package controllers

import (
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"pgregory.net/rapid"

	"github.com/zone-agent/zone-agent/test/objects"
	"github.com/zone-agent/zone-agent/test/property"
)

func TestControllers(t *testing.T) { property.RunSpecs(t, "controllers") }

var _ = Describe("A packed roster", func() {
	property.Holds("keeps its finalizers and every name, in order", func(t *rapid.T, g Gomega) {
		team := objects.Team("acme", "devs", rapid.SliceOf(rapid.OneOf(rapid.String(), rapid.SampledFrom([]string{"", "\u00ff", "a\x00b"}))).Draw(t, "names")...)
		team.Finalizers = []string{"zoneagent.dev/zone-east"}
		g.Expect(packRoster(team).Unpack()).To(Equal(team))
	})
})

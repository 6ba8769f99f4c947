// Package property runs the specs of pure code.
package property

import (
	"flag"
	"testing"

	"github.com/onsi/ginkgo/v2"
	"github.com/onsi/gomega"
	"pgregory.net/rapid"
)

// RunSpecs runs a package's specs. Properties get a fixed seed, unless -rapid.seed gives another.
func RunSpecs(t *testing.T, name string) {
	t.Helper()
	if seed := flag.Lookup("rapid.seed"); seed.Value.String() == seed.DefValue {
		if err := seed.Value.Set("1"); err != nil {
			t.Fatal(err)
		}
	}
	gomega.RegisterFailHandler(ginkgo.Fail)
	ginkgo.RunSpecs(t, name)
}

// Holds declares a spec that checks a property on drawn inputs.
func Holds(text string, check func(*rapid.T, gomega.Gomega)) bool {
	return ginkgo.It(text, ginkgo.Offset(1), func() {
		rapid.Check(ginkgo.GinkgoT(), func(t *rapid.T) { check(t, gomega.NewWithT(t)) })
	})
}

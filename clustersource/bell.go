package clustersource

import "sigs.k8s.io/controller-runtime/pkg/client"

// Bell is an Observer that only says that something has happened. It needs a buffer of one.
type Bell chan struct{}

// Ring never blocks.
func (b Bell) Ring() {
	select {
	case b <- struct{}{}:
	default:
	}
}

// Changed rings.
func (b Bell) Changed(_, _ client.Object, _ Origin) { b.Ring() }

// StateChanged rings.
func (b Bell) StateChanged() { b.Ring() }

// Advanced does nothing.
func (Bell) Advanced(uint64) {}

// Restarted does nothing.
func (Bell) Restarted() {}

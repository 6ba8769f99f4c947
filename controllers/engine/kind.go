// Package engine mirrors any kind of source into a zone: it holds the
// finalizer, plans, writes, prunes, releases and reports. It knows the local
// kinds and no upstream kind but Zone and User, which bear on all the others.
package engine

import (
	"context"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zone-agent/zone-agent/clustersource"
	"github.com/zone-agent/zone-agent/mappers"
)

// Upstream is a kind that the engine follows in the control cluster.
type Upstream struct {
	Name mappers.Kind
	clustersource.Type
	Presence clustersource.Presence
	// Differs says whether a change matters to the other sources that read the
	// object. If nil, changes of generation do. Deletion always does.
	Differs func(before, after client.Object) bool
	// Pack, if set, is how the objects are kept.
	Pack func(client.Object) clustersource.Packed
}

// Kind is an upstream kind whose objects are sources.
type Kind struct {
	Upstream
	// Finalizer is this zone's finalizer on the kind.
	Finalizer string
	Map       mappers.Mapper
	// Reads are the other upstream kinds that Map reads, besides Zone and User.
	// None of them is reported as applied while a source of this kind is behind.
	Reads []mappers.Kind
	// Writes are the local kinds that its sources own.
	Writes []mappers.Kind
	// Publish, if set, keeps an upstream object in step with the source, which
	// may be missing. It runs before Report.
	Publish Reporter
	// Report tells the source's author of the verdict.
	Report Reporter
	// ConfirmDiscard asks the control cluster itself, not a replica, whether the
	// source's Desired.Discard may be deleted. On false it is retained.
	ConfirmDiscard func(ctx context.Context, upstream client.Reader, source client.Object) (bool, error)
}

// Reporter returns the write that the control cluster needs, or nil if it is up to date.
type Reporter func(Report) Write

// Report is what a Reporter works from.
type Report struct {
	mappers.Input
	Source  client.Object
	Verdict mappers.Verdict
	// Told is the verdict that was last reported in this run of the agent.
	Told mappers.Verdict
}

// Write changes the control cluster.
type Write func(context.Context, *Control) error

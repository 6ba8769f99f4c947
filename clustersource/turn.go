package clustersource

import (
	"hash/maphash"

	"k8s.io/apimachinery/pkg/types"
)

var seed = maphash.MakeSeed()

// Turn orders work on many objects. It keeps a namespace's objects together, and differs
// between processes: zones that all began with one object would make the server redo each other's writes.
func Turn(key types.NamespacedName) uint64 {
	return maphash.String(seed, key.Namespace)<<32 | maphash.String(seed, key.Name)>>32
}

package clustersource

import (
	"bytes"

	"github.com/klauspost/compress/s2"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Packed is an object as a replica keeps it. Implementations must be comparable.
type Packed interface{ Unpack() client.Object }

// whole is an object that is kept as it is.
type whole struct{ client.Object }

func (w whole) Unpack() client.Object { return w.Object }

// Compressed is bytes in less memory. Names of one organization have much in common.
type Compressed []byte

// Compress copies data.
func Compress(data []byte) Compressed { return bytes.Clone(s2.Encode(nil, data)) }

// Bytes returns a copy of the data.
func (c Compressed) Bytes() []byte {
	data, err := s2.Decode(nil, c)
	utilruntime.Must(err)
	return data
}

type message[T any] interface {
	*T
	client.Object
	Marshal() ([]byte, error)
	Unmarshal([]byte) error
}

type protobuf[T any, M message[T]] struct{ encoded Compressed }

// PackProtobuf keeps a *T in compressed protobuf, which is small and has no pointers for the collector to follow.
func PackProtobuf[T any, M message[T]](obj client.Object) Packed {
	encoded, err := obj.(M).Marshal() //nolint:forcetypeassert // A replica holds one type.
	utilruntime.Must(err)
	return &protobuf[T, M]{Compress(encoded)}
}

func (p *protobuf[T, M]) Unpack() client.Object {
	obj := M(new(T))
	utilruntime.Must(obj.Unmarshal(p.encoded.Bytes()))
	return obj
}

// parcel carries a packed object through the reflector, which collects a whole list before it hands it over.
type parcel struct {
	// Object is blank, and shared.
	client.Object
	Packed
	key     client.ObjectKey
	uid     types.UID
	version string
}

var blank = &metav1.PartialObjectMetadata{}

func (p *parcel) GetNamespace() string           { return p.key.Namespace }
func (p *parcel) GetName() string                { return p.key.Name }
func (p *parcel) GetUID() types.UID              { return p.uid }
func (p *parcel) GetResourceVersion() string     { return p.version }
func (p *parcel) DeepCopyObject() runtime.Object { return new(*p) }

// wrap returns an object of a list in the form that costs least until the list is complete.
func (r *Replica) wrap(obj client.Object) *parcel {
	if wrapped, ok := obj.(*parcel); ok {
		return wrapped
	}
	// Most of a second list is already here.
	key := client.ObjectKeyFromObject(obj)
	packed := r.table.packed(key)
	if packed == nil || !sameVersion(packed.Unpack(), obj) {
		packed = r.table.pack(r.trim(obj))
	}
	return &parcel{blank, packed, key, obj.GetUID(), obj.GetResourceVersion()}
}

func sameVersion(a, b client.Object) bool {
	return a.GetUID() == b.GetUID() && a.GetResourceVersion() == b.GetResourceVersion()
}

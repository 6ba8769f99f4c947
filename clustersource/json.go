package clustersource

import (
	"errors"
	"io"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
)

// Custom resources come only as JSON, of which client-go scans each watch event again and
// again. This file knows their type beforehand, and uses the module that mirrors encoding/json/v2.

// lenient accepts what client-go does.
var lenient = json.JoinOptions(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))

// jsonOf returns the serializer for a client of one kind.
func jsonOf(scheme *runtime.Scheme, kind schema.GroupVersionKind) runtime.NegotiatedSerializer {
	info, _ := runtime.SerializerInfoForMediaType(serializer.NewCodecFactory(scheme).SupportedMediaTypes(), runtime.ContentTypeJSON)
	info.Serializer = kindDecoder{info.Serializer, scheme, kind}
	info.StreamSerializer = &runtime.StreamSerializerInfo{EncodesAsText: true, Serializer: info.Serializer, Framer: framer{info.StreamSerializer.Framer}}
	return runtime.NewSimpleNegotiatedSerializer(info)
}

// kindDecoder reads one kind, its list and its events. Anything else, such as a Status, is its Serializer's to read.
type kindDecoder struct {
	runtime.Serializer
	scheme *runtime.Scheme
	kind   schema.GroupVersionKind
}

func (d kindDecoder) Decode(data []byte, defaults *schema.GroupVersionKind, into runtime.Object) (runtime.Object, *schema.GroupVersionKind, error) {
	if event, ok := into.(*metav1.WatchEvent); ok {
		return event, nil, json.Unmarshal(data, event, lenient)
	}
	obj := into
	if obj == nil {
		var err error
		obj, err = d.scheme.New(d.kind)
		utilruntime.Must(err) // NewAPI took the kind from the scheme.
	}
	err := json.Unmarshal(data, obj, lenient)
	sent := obj.GetObjectKind().GroupVersionKind()
	if err != nil || (sent != d.kind && sent != d.kind.GroupVersion().WithKind(d.kind.Kind+"List")) {
		return d.Serializer.Decode(data, defaults, into)
	}
	obj.GetObjectKind().SetGroupVersionKind(schema.GroupVersionKind{}) // As every typed client does.
	return obj, &sent, nil
}

// framer cuts a watch into its events.
type framer struct{ runtime.Framer }

func (framer) NewFrameReader(body io.ReadCloser) io.ReadCloser {
	return &frames{Closer: body, values: jsontext.NewDecoder(body, lenient)}
}

type frames struct {
	io.Closer
	values *jsontext.Decoder
	unread jsontext.Value
}

// Read returns one event, or a part of it and io.ErrShortBuffer.
func (f *frames) Read(into []byte) (n int, err error) {
	if len(f.unread) == 0 {
		if f.unread, err = f.values.ReadValue(); err != nil {
			for errors.Unwrap(err) != nil { // client-go knows a broken connection by the bare error.
				err = errors.Unwrap(err)
			}
			return 0, err
		}
	}
	n = copy(into, f.unread)
	if f.unread = f.unread[n:]; len(f.unread) > 0 {
		return n, io.ErrShortBuffer
	}
	return n, nil
}

package clustersource

import (
	"bytes"
	"encoding/json"
	"io"
	"syscall"
	"testing"
	"testing/iotest"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	"k8s.io/apimachinery/pkg/runtime/serializer/streaming"
	"k8s.io/apimachinery/pkg/watch"
	restwatch "k8s.io/client-go/rest/watch"
	"pgregory.net/rapid"
	"sigs.k8s.io/randfill"

	"github.com/zone-agent/zone-agent/apis"
	"github.com/zone-agent/zone-agent/apis/v1alpha1"
	"github.com/zone-agent/zone-agent/test/property"
)

func TestClusterSource(t *testing.T) { property.RunSpecs(t, "clustersource") }

// readWatch returns a watch's events as client-go assembles them, and what ended it.
func readWatch(codecs runtime.NegotiatedSerializer, body io.Reader) (events []watch.Event, end error) {
	objects, frames, framer, end := runtime.NewClientNegotiator(codecs, v1alpha1.GroupVersion).StreamDecoder(runtime.ContentTypeJSON, nil)
	decoder := restwatch.NewDecoder(streaming.NewDecoder(framer.NewFrameReader(io.NopCloser(body)), frames), objects)
	for end == nil {
		var event watch.Event
		if event.Type, event.Object, end = decoder.Decode(); end == nil {
			event.Object.GetObjectKind().SetGroupVersionKind(schema.GroupVersionKind{})
			events = append(events, event)
		}
	}
	return events, end
}

var _ = Describe("A watch of a custom resource", func() {
	scheme := apis.Scheme()
	var kinds []schema.GroupVersionKind
	for _, name := range []string{
		"Zone", "User", "Team", "OrganizationMembers", "ResourceRequest", "ResourceOffer", "Tenant", "TenantNamespace",
		"AccessGrant", "ClusterAccessGrant", "OperationRequest", "DeleteRequest",
	} {
		kinds = append(kinds, v1alpha1.GroupVersion.WithKind(name))
	}

	property.Holds("reads as it does with client-go, wherever it breaks off", func(t *rapid.T, g Gomega) {
		kind := rapid.SampledFrom(kinds).Draw(t, "kind")
		filler := randfill.NewWithSeed(rapid.Int64().Draw(t, "content")).NumElements(0, 3).Funcs(
			func(*metav1.FieldsV1, randfill.Continue) {},
			func(t *v1alpha1.Time, c randfill.Continue) { c.Fill(&t.Time) },
		)
		var sent bytes.Buffer
		send := func(kind watch.EventType, obj runtime.Object) {
			g.Expect(json.NewEncoder(&sent).Encode(metav1.WatchEvent{Type: string(kind), Object: runtime.RawExtension{Object: obj}})).To(Succeed())
		}
		for range 3 {
			obj, err := scheme.New(kind)
			g.Expect(err).NotTo(HaveOccurred())
			filler.Fill(obj)
			obj.GetObjectKind().SetGroupVersionKind(kind)
			send(watch.Modified, obj)
		}
		send(watch.Error, &metav1.Status{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Status"}, Status: metav1.StatusFailure, Code: 410})
		whole, _ := readWatch(jsonOf(scheme, kind), bytes.NewReader(sent.Bytes()))
		g.Expect(whole).To(HaveLen(4))

		arrived, cause := sent.Bytes()[:sent.Len()-rapid.IntRange(0, sent.Len()).Draw(t, "lost")], rapid.SampledFrom([]error{io.EOF, syscall.ECONNRESET}).Draw(t, "cause")
		body := func() io.Reader {
			return iotest.HalfReader(io.MultiReader(bytes.NewReader(arrived), iotest.ErrReader(cause)))
		}
		expected, expectedEnd := readWatch(serializer.NewCodecFactory(scheme).WithoutConversion(), body())
		events, end := readWatch(jsonOf(scheme, kind), body())
		g.Expect(events).To(Equal(expected))
		g.Expect(end).To(BeIdenticalTo(expectedEnd))
	})
})

package harness

import (
	"crypto/tls"
	"encoding/json"
	"io"
	"log"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apiserver/pkg/endpoints/request"
	"k8s.io/client-go/rest"
)

// Call is one request to an API server.
type Call struct {
	Verb, Resource, Subresource, Namespace, Name, Path string
	At                                                 time.Time
}

// Writes reports whether the call would change an object.
func (c Call) Writes() bool {
	return slices.Contains([]string{"create", "update", "patch", "delete"}, c.Verb)
}

// Fault decides a call's fate. It may block. It returns an HTTP status to answer with, or one of the constants.
type Fault func(Call) int

// What else a Fault can decide.
const (
	Pass = 0
	// LoseAnswer makes the call, and then breaks the stream.
	LoseAnswer = -1
	// LateAnswer makes the call, and answers only after a watch has told of it.
	LateAnswer = -2
)

// Tap stands before an API server. It records the calls, and can hold or fail them.
type Tap struct {
	server *httptest.Server
	fault  atomic.Pointer[Fault]

	lock  sync.Mutex
	calls []Call
}

// NewTap returns a tap that passes each client's own token on.
func NewTap(plane *Plane) (*Tap, error) {
	transport, err := rest.TransportFor(rest.AnonymousClientConfig(plane.Config))
	if err != nil {
		return nil, err
	}
	proxy := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "https", Host: plane.Address})
	quiet := log.New(io.Discard, "", 0)
	proxy.Transport, proxy.FlushInterval, proxy.ErrorLog = transport, -1, quiet
	parser := request.RequestInfoFactory{APIPrefixes: sets.NewString("api", "apis"), GrouplessAPIPrefixes: sets.NewString("api")}

	t := &Tap{}
	t.server = httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		info, _ := parser.NewRequestInfo(r) // The API server answers what cannot be parsed.
		call := Call{info.Verb, info.Resource, info.Subresource, info.Namespace, info.Name, info.Path, time.Now()}
		t.lock.Lock()
		t.calls = append(t.calls, call)
		t.lock.Unlock()
		fate := Pass
		if fault := t.fault.Load(); fault != nil && *fault != nil {
			fate = (*fault)(call)
		}
		switch fate {
		case Pass:
			proxy.ServeHTTP(w, r)
		case LoseAnswer:
			proxy.ServeHTTP(httptest.NewRecorder(), r)
			panic(http.ErrAbortHandler)
		case LateAnswer:
			answer := httptest.NewRecorder()
			proxy.ServeHTTP(answer, r)
			time.Sleep(200 * time.Millisecond)
			maps.Copy(w.Header(), answer.Header())
			w.WriteHeader(answer.Code)
			_, _ = answer.Body.WriteTo(w) // The client may have gone.
		default:
			refuse(w, call, fate)
		}
	}))
	t.server.EnableHTTP2, t.server.Config.ErrorLog = true, quiet
	t.server.TLS = &tls.Config{Certificates: []tls.Certificate{plane.Certificate}}
	t.server.StartTLS()
	return t, nil
}

func refuse(w http.ResponseWriter, call Call, code int) {
	status := apierrors.NewGenericServerResponse(code, call.Verb, schema.GroupResource{Resource: call.Resource}, "", "injected fault", 0, false).ErrStatus
	status.APIVersion, status.Kind = "v1", "Status"
	w.Header().Set("Content-Type", "application/json")
	if code == http.StatusTooManyRequests {
		w.Header().Set("Retry-After", "1")
	}
	w.WriteHeader(code)
	_ = json.NewEncoder(w).Encode(status) //nolint:errchkjson // The client may have gone.
}

// Address is where clients reach the tap.
func (t *Tap) Address() string { return t.server.Listener.Addr().String() }

// Inject sets the fault, or removes it.
func (t *Tap) Inject(fault Fault) { t.fault.Store(&fault) }

// Calls returns the calls since the last Forget.
func (t *Tap) Calls() []Call {
	t.lock.Lock()
	defer t.lock.Unlock()
	return slices.Clone(t.calls)
}

// Forget drops the calls so far.
func (t *Tap) Forget() {
	t.lock.Lock()
	defer t.lock.Unlock()
	t.calls = nil
}

// Disconnect ends every open watch.
func (t *Tap) Disconnect() { t.server.CloseClientConnections() }

// Close ends the tap.
func (t *Tap) Close() {
	t.server.CloseClientConnections()
	_ = t.server.Config.Close()
}

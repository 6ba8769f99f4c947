package clustersource

import (
	"context"
	"errors"
	"fmt"
	"net/http/httptrace"
	"sync/atomic"
	"time"

	"github.com/go-logr/logr"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/cluster"
	"sigs.k8s.io/multicluster-runtime/pkg/multicluster"
)

// Control is the name under which the provider engages the control cluster.
const Control multicluster.ClusterName = "control"

// A black-holed probe and the pause after it end well within the 10 s in which
// the agent promises to resume.
const (
	probeEvery   = 1500 * time.Millisecond
	probeJitter  = 0.5
	probeTimeout = 3 * time.Second
	// A server that is reached but slow gets longer, up to this.
	probeTimeoutAtMost = 30 * time.Second
	// One lost probe is not worth listing everything again.
	probesToDrop = 2
)

// Link is an engaged connection. Its context ends when the provider drops it.
type Link struct {
	*Connection
	Context context.Context

	credential Credential
	cancel     context.CancelFunc
}

// Provider keeps one working connection to the control cluster engaged, for as
// long as there is one to be had.
type Provider struct {
	API *API
	Log logr.Logger
	// Load returns the credential to use. It is called before every probe.
	Load func() (Credential, error)
	// Vet says whether a changed credential may displace one that works.
	Vet func(context.Context, *Connection) error

	link atomic.Pointer[Link]

	// Only Start's goroutine uses these.
	lastGood     Credential
	failedProbes int
	// slowness is how long the server has lately taken to answer a probe, or failed to.
	slowness      time.Duration
	linkLog       Complaint
	credentialLog Complaint
}

var (
	_ multicluster.Provider         = &Provider{}
	_ multicluster.ProviderRunnable = &Provider{}
)

// Link returns the engaged connection, or nil while there is none.
func (p *Provider) Link() *Link { return p.link.Load() }

// Get returns the control cluster while it is engaged.
func (p *Provider) Get(_ context.Context, name multicluster.ClusterName) (cluster.Cluster, error) {
	if link := p.Link(); link != nil && name == Control {
		return link.Connection, nil
	}
	return nil, multicluster.ErrClusterNotFound
}

// IndexField refuses: the cluster's own cache is not used, and a Replica takes its indexes when it is made.
func (p *Provider) IndexField(_ context.Context, _ client.Object, field string, _ client.IndexerFunc) error {
	return fmt.Errorf("index %q belongs in ReplicaOptions: %w", field, errors.ErrUnsupported)
}

// Start runs until ctx ends. No state of the control cluster makes it return.
func (p *Provider) Start(ctx context.Context, aware multicluster.Aware) error {
	defer p.drop()
	wait.JitterUntilWithContext(ctx, func(ctx context.Context) { p.tend(ctx, aware) }, probeEvery, probeJitter, false)
	return nil
}

// tend probes the link, and replaces it if it is dead or its credential has changed.
func (p *Provider) tend(ctx context.Context, aware multicluster.Aware) {
	p.probe(ctx)

	credential, err := p.Load()
	if err == nil {
		if link := p.Link(); link != nil && link.credential.Fingerprint == credential.Fingerprint {
			p.credentialLog.Clear()
			return
		}
		if err = p.engage(ctx, aware, credential); err == nil {
			return
		}
	}
	// The last credential that worked may still do so.
	if p.Link() == nil && p.lastGood.Config != nil && p.lastGood.Fingerprint != credential.Fingerprint {
		_ = p.engage(ctx, aware, p.lastGood) // The current credential's error is the one to mend.
	}
	switch {
	case ctx.Err() != nil:
	case p.Link() == nil:
		p.linkLog.Log(p.Log, err, "cannot reach the control cluster; access stays as it is, retrying")
	default:
		p.credentialLog.Log(p.Log, err, "the changed control kubeconfig does not work; keeping the previous one")
	}
}

func (p *Provider) patience() time.Duration {
	return min(max(probeTimeout, 2*p.slowness), probeTimeoutAtMost)
}

func (p *Provider) ask(ctx context.Context, connection *Connection) error {
	ctx, cancel := context.WithTimeout(ctx, p.patience())
	defer cancel()
	started := time.Now()
	err := connection.Probe(ctx)
	if err == nil {
		p.slowness = time.Since(started)
	}
	return err
}

func (p *Provider) probe(ctx context.Context) {
	link := p.Link()
	if link == nil {
		return
	}
	err := p.ask(ctx, link.Connection)
	if err == nil || ctx.Err() != nil {
		p.failedProbes = 0
		return
	}
	if p.failedProbes++; p.failedProbes >= probesToDrop {
		p.Log.Error(err, "lost the link to the control cluster")
		p.drop()
	}
}

// engage connects with the credential and, once that works, puts it in place of the current link.
func (p *Provider) engage(ctx context.Context, aware multicluster.Aware, credential Credential) error {
	connection, err := p.API.Connect(credential.Config)
	if err != nil {
		return err
	}
	var reached atomic.Bool
	started := time.Now()
	err = p.ask(httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) { reached.Store(true) }}), connection)
	if p.slowness = 0; reached.Load() {
		p.slowness = time.Since(started)
	}
	if err == nil && p.Link() != nil {
		vetCtx, cancel := context.WithTimeout(ctx, p.patience())
		defer cancel()
		err = p.Vet(vetCtx, connection)
	}
	if err != nil {
		connection.Close()
		return err
	}

	p.drop()
	link := &Link{Connection: connection, credential: credential}
	link.Context, link.cancel = context.WithCancel(ctx)
	p.link.Store(link)
	if err := aware.Engage(link.Context, Control, connection); err != nil {
		p.drop()
		return err
	}
	p.lastGood, p.failedProbes = credential, 0
	p.linkLog.Clear()
	p.Log.Info("connected to the control cluster", "server", credential.Config.Host)
	return nil
}

func (p *Provider) drop() {
	if link := p.link.Swap(nil); link != nil {
		link.cancel()
		link.Close()
	}
}

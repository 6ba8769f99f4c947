// Package controllers describes each mirrored kind to the engine, one file a kind.
package controllers

import (
	"context"
	"encoding/json"

	"github.com/go-logr/logr"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/zone-agent/zone-agent/apis"
	"github.com/zone-agent/zone-agent/apis/v1alpha1"
	"github.com/zone-agent/zone-agent/clustersource"
	"github.com/zone-agent/zone-agent/controllers/capacity"
	"github.com/zone-agent/zone-agent/controllers/engine"
	"github.com/zone-agent/zone-agent/mappers"
)

// Options are one zone's settings.
type Options struct {
	Zone       string
	Membership apis.MembershipAPI
	Config     *mappers.Config
	Version    string
	Log        logr.Logger
}

// Agent is the engine with every kind.
type Agent struct {
	*engine.Engine
	meter *capacity.Meter
}

// NewAgent returns an agent that has read nothing yet.
func NewAgent(o Options) (*Agent, error) {
	agent := &Agent{meter: capacity.NewMeter(o.Config.SharingPercent)}
	// An APPUiO control cluster need not have our own API.
	presence := clustersource.Required
	if o.Membership == apis.MembershipAPPUiO {
		presence = clustersource.Optional
	}
	own := []engine.Kind{resourceRequest(agent.meter), tenant(), tenantNamespace(), accessGrant(), clusterAccessGrant()}
	for i := range own {
		own[i].Finalizer, own[i].Presence = v1alpha1.FinalizerPrefix+o.Zone, presence
	}
	config, err := json.Marshal(o.Config)
	if err != nil {
		return nil, err
	}
	about := v1alpha1.ZoneStatus{AgentVersion: o.Version, MembershipAPI: string(o.Membership)}
	if len(config) <= v1alpha1.MaxConfigLength {
		about.Config = string(config)
	}
	agent.Engine, err = engine.New(engine.Options{
		Zone: o.Zone, Config: o.Config, Presence: presence,
		Kinds:   append(membership(o.Membership, o.Zone), own...),
		Outputs: []engine.Output{resourceOffer(o.Zone, presence)},
		Scheme:  apis.Scheme(), About: about, Log: o.Log,
	})
	return agent, err
}

// Setup runs the agent under a manager.
func (a *Agent) Setup(mgr manager.Manager, local *clustersource.Connection, provider *clustersource.Provider) error {
	if err := a.Engine.Setup(mgr, local, provider); err != nil {
		return err
	}
	return mgr.Add(manager.RunnableFunc(func(ctx context.Context) error {
		a.meter.Run(ctx, local, a.Log, a.Retired, func() { a.Wake(mappers.KindResourceRequest) })
		return nil
	}))
}

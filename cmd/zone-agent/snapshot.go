package main

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zone-agent/zone-agent/apis"
	"github.com/zone-agent/zone-agent/apis/v1alpha1"
	"github.com/zone-agent/zone-agent/clustersource"
	"github.com/zone-agent/zone-agent/controllers/engine"
	"github.com/zone-agent/zone-agent/mappers"
)

// reachTimeout is how long a command waits for a cluster's first answer.
const reachTimeout = 10 * time.Second

// connect returns a connection to a cluster that answers.
func connect(ctx context.Context, api *clustersource.API, cluster target, name string) (*clustersource.Connection, error) {
	connection, err := api.Connect(cluster.config)
	if err == nil {
		ctx, cancel := context.WithTimeout(ctx, reachTimeout)
		defer cancel()
		err = connection.Probe(ctx)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot reach the %s cluster at %s: %w", name, cluster.config.Host, err)
	}
	return connection, nil
}

// readZone reads both clusters, with the membership API that the zone's agent has reported unless another is given.
func (s *settings) readZone(ctx context.Context) (*engine.Snapshot, error) {
	local, control, err := s.both()
	if err != nil {
		return nil, err
	}
	log := s.logger().WithValues("zone", s.Zone)
	agent, err := s.newAgent(log)
	if err != nil {
		return nil, err
	}
	upstream, err := connect(ctx, agent.ControlAPI, control, "control")
	if err != nil {
		return nil, err
	}
	zone, err := connect(ctx, agent.LocalAPI, local, "local")
	if err != nil {
		return nil, err
	}

	var reported v1alpha1.Zone
	absent := upstream.Live.Get(ctx, client.ObjectKey{Name: s.Zone}, &reported)
	if client.IgnoreNotFound(absent) != nil {
		return nil, fmt.Errorf("control cluster: cannot read Zone %s: %w", s.Zone, absent)
	}
	if err := s.follow(reported.Status); err != nil {
		return nil, err
	}
	if agent, err = s.newAgent(log); err != nil {
		return nil, err
	}
	if upstream, err = agent.ControlAPI.Connect(control.config); err != nil {
		return nil, err
	}
	view, err := agent.Load(ctx, zone, upstream)
	if err != nil {
		return nil, err
	}
	if found, _ := view.Zone(); found != nil && absent != nil {
		return nil, fmt.Errorf("control cluster: Zone %s was missing a moment ago; try again", s.Zone)
	}
	// In another zone's name, a command would release finalizers whose access lives on.
	if id := reported.Status.ClusterID; id != "" && id != view.ClusterID() {
		return nil, fmt.Errorf("zone %s reports from another cluster than the one at %s; check --zone, --kubeconfig and --context", s.Zone, local.config.Host)
	}
	return view, nil
}

// follow takes from an agent's report the settings that were not given, so that a command plans as that agent does.
func (s *settings) follow(report v1alpha1.ZoneStatus) error {
	if report.MembershipAPI != "" && !s.given["membershipAPI"] {
		s.MembershipAPI = apis.MembershipAPI(report.MembershipAPI)
	}
	if report.Config == "" {
		return nil
	}
	var reported, own map[string]json.RawMessage
	encoded, err := json.Marshal(s.Config)
	if err = cmp.Or(err, json.Unmarshal(encoded, &own), json.Unmarshal([]byte(report.Config), &reported)); err != nil {
		return fmt.Errorf("read the config in the Zone's status: %w", err)
	}
	for key, value := range reported {
		if !s.given[key] {
			own[key] = value
		}
	}
	encoded, err = json.Marshal(own)
	s.Config = mappers.Config{}
	return cmp.Or(err, json.Unmarshal(encoded, &s.Config))
}

package main

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"github.com/spf13/viper"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/zone-agent/zone-agent/apis"
	"github.com/zone-agent/zone-agent/mappers"
)

// settings are the keys of the config file.
type settings struct {
	Kubeconfig        string `json:"kubeconfig"`
	Context           string `json:"context"`
	ControlKubeconfig string `json:"controlKubeconfig"`
	ControlContext    string `json:"controlContext"`
	Zone              string `json:"zone"`
	As                string `json:"as"`

	MembershipAPI    apis.MembershipAPI `json:"membershipAPI"`
	CredentialSecret string             `json:"credentialSecret"`

	LeaderElect            bool   `json:"leaderElect"`
	OwnNamespace           string `json:"ownNamespace"`
	MetricsBindAddress     string `json:"metricsBindAddress"`
	HealthProbeBindAddress string `json:"healthProbeBindAddress"`
	Debug                  bool   `json:"debug"`

	OperationExpiry  metav1.Duration `json:"operationExpiry"`
	DeleteExpiry     metav1.Duration `json:"deleteExpiry"`
	RequestRetention metav1.Duration `json:"requestRetention"`

	mappers.Config `json:",inline"`

	// given has the keys that the file, the environment or a flag has set.
	given map[string]bool
}

func defaultSettings() *settings {
	return &settings{
		MembershipAPI: apis.MembershipOwn, MetricsBindAddress: ":8080", HealthProbeBindAddress: ":8081",
		OperationExpiry:  metav1.Duration{Duration: 3 * time.Minute},
		DeleteExpiry:     metav1.Duration{Duration: 10 * time.Minute},
		RequestRetention: metav1.Duration{Duration: 30 * time.Minute},
		Config:           mappers.DefaultConfig(),
		given:            map[string]bool{},
	}
}

// flags returns a flag for each scalar setting, bound to s.
func (s *settings) flags() *pflag.FlagSet {
	f := pflag.NewFlagSet("", pflag.ContinueOnError)
	text := func(target *string, name, usage string) { f.StringVar(target, name, *target, usage) }
	span := func(target *metav1.Duration, name, usage string) {
		f.DurationVar(&target.Duration, name, target.Duration, usage)
	}
	text(&s.Kubeconfig, "kubeconfig", "kubeconfig of the local cluster (default: as for kubectl)")
	text(&s.Context, "context", "kubeconfig context to use")
	text(&s.ControlKubeconfig, "control-kubeconfig", "kubeconfig of the control cluster")
	text(&s.ControlContext, "control-context", "kubeconfig context of the control cluster")
	text(&s.As, "as", "username to impersonate in the control cluster")
	text(&s.Zone, "zone", "name of the zone")
	text((*string)(&s.MembershipAPI), "membership-api", "API group of Teams and OrganizationMembers: zoneagent.dev or appuio.io")
	text(&s.CredentialSecret, "credential-secret", "Secret that the control kubeconfig is mounted from, to store renewed tokens in (default: beside the file)")
	f.BoolVar(&s.LeaderElect, "leader-elect", s.LeaderElect, "write only while holding a Lease, so that several replicas can run")
	text(&s.OwnNamespace, "own-namespace", "namespace of the Lease and the credential (default: the pod's or the context's)")
	text(&s.MetricsBindAddress, "metrics-bind-address", "address for metrics, with TLS and authentication unless it is loopback; 0 is off")
	text(&s.HealthProbeBindAddress, "health-probe-bind-address", "address for /healthz and /readyz; 0 is off")
	f.BoolVar(&s.Debug, "debug", s.Debug, "log more, and serve /debug/pprof/ beside the metrics")
	span(&s.OperationExpiry, "operation-expiry", "how long an OperationRequest may wait to start")
	span(&s.DeleteExpiry, "delete-expiry", "how long a DeleteRequest may wait to start")
	span(&s.RequestRetention, "request-retention", "how long a finished request is kept")
	text(&s.UserPrefix, "user-prefix", "what the zone's authenticator puts before usernames")
	text(&s.GroupPrefix, "group-prefix", "what the zone's authenticator puts before group claims")
	f.IntVar(&s.SharingPercent, "sharing-percent", s.SharingPercent, "how much of its free capacity the zone offers")
	f.BoolVar(&s.RemovalsOnly, "removals-only", s.RemovalsOnly, "apply removals and expiry and add nothing, while a backup is restored upstream")
	return f
}

// Sets of flags, for the commands to pick from.
var (
	clusterFlags = []string{"kubeconfig", "context", "control-kubeconfig", "control-context"}
	fleetFlags   = []string{"as", "membership-api"}
	zoneFlags    = []string{"zone", "membership-api"}
	accessFlags  = []string{"user-prefix", "group-prefix", "removals-only"}
	serviceFlags = []string{"leader-elect", "own-namespace", "metrics-bind-address", "health-probe-bind-address", "debug"}
)

// keyOf returns the config key for a flag: controlKubeconfig for control-kubeconfig.
func keyOf(flag string) string {
	words := strings.Split(flag, "-")
	for i, word := range words[1:] {
		words[i+1] = strings.ToUpper(word[:1]) + word[1:]
	}
	return strings.Replace(strings.Join(words, ""), "Api", "API", 1)
}

// withSettings gives a command --config and the named flags, and runs it with the settings that result.
func withSettings(cmd *cobra.Command, run func(*cobra.Command, *settings, []string) error, names ...[]string) *cobra.Command {
	all, own := defaultSettings().flags(), pflag.NewFlagSet("", pflag.ContinueOnError)
	own.String("config", "", "YAML file with any of the settings")
	for _, name := range slices.Concat(append(names, clusterFlags)...) {
		own.AddFlag(all.Lookup(name))
	}
	cmd.Flags().AddFlagSet(own)
	for name, complete := range map[string]completer{"context": completeContexts, "control-context": completeContexts, "zone": completeZones} {
		if own.Lookup(name) != nil {
			cobra.CheckErr(cmd.RegisterFlagCompletionFunc(name, completeWith(complete)))
		}
	}
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		s, err := loadSettings(cmd)
		if err != nil {
			return err
		}
		return run(cmd, s, args)
	}
	return cmd
}

// loadSettings lays flags over the environment, and that over the file. The
// file does not go through viper, which would lower-case and split the keys of label maps.
func loadSettings(cmd *cobra.Command) (*settings, error) {
	layers := viper.New()
	layers.SetEnvPrefix("ZONE_AGENT")
	layers.SetEnvKeyReplacer(strings.NewReplacer("-", "_"))
	layers.AutomaticEnv()
	if err := layers.BindPFlags(cmd.Flags()); err != nil {
		return nil, err
	}
	s := defaultSettings()
	if path := layers.GetString("config"); path != "" {
		if err := s.readFile(path); err != nil {
			return nil, fmt.Errorf("config %s: %w", path, err)
		}
	}
	var err error
	s.flags().VisitAll(func(flag *pflag.Flag) {
		if !layers.IsSet(flag.Name) {
			return
		}
		value := layers.GetString(flag.Name)
		if s.given[keyOf(flag.Name)] = true; flag.Value.Set(value) != nil {
			variable := "ZONE_AGENT_" + strings.ToUpper(strings.ReplaceAll(flag.Name, "-", "_"))
			err = fmt.Errorf("%s (%s): %q is not a valid %s", keyOf(flag.Name), variable, value, flag.Value.Type())
		}
	})
	if err != nil {
		return nil, err
	}
	return s, s.validate()
}

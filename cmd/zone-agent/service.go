package main

import (
	"cmp"
	"log/slog"
	"net/http"
	"net/http/pprof"
	"os"
	"time"

	"github.com/go-logr/logr"
	"k8s.io/klog/v2"
	ctrllog "sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"

	"github.com/zone-agent/zone-agent/apis"
	"github.com/zone-agent/zone-agent/internal/buildinfo"
)

// logger sends every library's log to standard error, one JSON object a line and none sampled away.
func (s *settings) logger() logr.Logger {
	level := slog.LevelInfo
	if s.Debug {
		level = slog.LevelDebug
	}
	log := logr.FromSlogHandler(slog.NewJSONHandler(os.Stderr, &slog.HandlerOptions{Level: level}))
	ctrllog.SetLogger(log)
	klog.SetLoggerWithOptions(log, klog.ContextualLogger(true))
	return log
}

// newManager returns what `run` and `control` have in common: probes, metrics and a Lease in the cluster.
func (s *settings) newManager(cluster target, lease string, options manager.Options) (manager.Manager, error) {
	cluster.config.QPS, cluster.config.UserAgent = -1, buildinfo.UserAgent()
	options.Scheme = apis.Scheme()
	options.HealthProbeBindAddress = s.HealthProbeBindAddress
	options.Metrics = metricsserver.Options{BindAddress: s.MetricsBindAddress}
	if !isLoopback(s.MetricsBindAddress) {
		options.Metrics.SecureServing, options.Metrics.FilterProvider = true, authorizeScrapes
	}
	if s.Debug {
		options.Metrics.ExtraHandlers = map[string]http.Handler{
			"/debug/pprof/": http.HandlerFunc(pprof.Index), "/debug/pprof/profile": http.HandlerFunc(pprof.Profile),
		}
	}
	options.LeaderElection, options.LeaderElectionID = s.LeaderElect, lease
	options.LeaderElectionNamespace = cmp.Or(s.OwnNamespace, cluster.namespace)
	// With its jitter, a standby sees a released Lease within 1.6 s.
	options.LeaderElectionReleaseOnCancel, options.RetryPeriod = true, new(700*time.Millisecond)
	// And it replaces a dead leader within 15 s.
	options.LeaseDuration, options.RenewDeadline = new(11*time.Second), new(8*time.Second)
	return manager.New(cluster.config, options)
}

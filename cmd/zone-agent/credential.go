package main

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"

	"github.com/go-logr/logr"
	"github.com/prometheus/client_golang/prometheus"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/metrics"

	"github.com/zone-agent/zone-agent/clustersource"
)

// renewCredential has the leader renew the zone's token, and store it where the kubeconfig came from.
func (s *settings) renewCredential(mgr manager.Manager, kubeconfig *clustersource.Kubeconfig, provider *clustersource.Provider, log logr.Logger) error {
	path := kubeconfig.Path + clustersource.RenewedSuffix
	store := func(_ context.Context, token string) error {
		// A reader must never see half a token.
		if err := os.WriteFile(path+".new", []byte(token), 0o600); err != nil {
			return err
		}
		return os.Rename(path+".new", path)
	}
	if s.CredentialSecret != "" {
		store = func(ctx context.Context, token string) error {
			secret := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: s.OwnNamespace, Name: s.CredentialSecret}}
			patch, err := json.Marshal(corev1.Secret{Data: map[string][]byte{filepath.Base(path): []byte(token)}})
			if err != nil {
				return err
			}
			return mgr.GetClient().Patch(ctx, secret, client.RawPatch(types.MergePatchType, patch))
		}
	}
	expiry := prometheus.NewGaugeFunc(prometheus.GaugeOpts{
		Name: "zoneagent_credential_expiry_timestamp_seconds", Help: "When the leader's token from `zone-agent join` ends. It is 0 for any other credential.",
	}, func() float64 { return float64(max(kubeconfig.Expiry().Unix(), 0)) })
	return errors.Join(metrics.Registry.Register(expiry), mgr.Add(manager.RunnableFunc(func(ctx context.Context) error {
		kubeconfig.Renew(ctx, provider, log, store)
		return nil
	})))
}

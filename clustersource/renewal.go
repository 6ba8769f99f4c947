package clustersource

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"sync/atomic"
	"time"

	"github.com/go-logr/logr"
	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/zone-agent/zone-agent/apis/v1alpha1"
)

// RenewedSuffix after the kubeconfig's path, or its key in a Secret, is where a renewed token is kept.
// The kubeconfig itself is never written, so nothing that manages it can put an old token back.
const RenewedSuffix = ".renewed"

const (
	// renewalsPerLife renews a token of 30 days daily, so that a zone can be cut off for 29.
	renewalsPerLife = 30
	renewalCheck    = 5 * time.Second
)

// Kubeconfig is the control cluster's kubeconfig. If it holds a token from
// `zone-agent join`, the latest renewal of that token takes its place.
type Kubeconfig struct {
	Path, Context string

	renewed atomic.Pointer[token]
	inUse   atomic.Pointer[token]
}

// token is a zone's ServiceAccount token. Its claims are read, not verified: the server does that.
type token struct {
	text    string
	Issued  int64 `json:"iat"`
	Expires int64 `json:"exp"`
	Bound   struct {
		Namespace string `json:"namespace"`
		Account   struct {
			Name string `json:"name"`
			UID  string `json:"uid"`
		} `json:"serviceaccount"`
	} `json:"kubernetes.io"`
}

// parseToken returns nil for any other credential.
func parseToken(text string) *token {
	t := &token{text: strings.TrimSpace(text)}
	parts := strings.Split(t.text, ".")
	if len(parts) != 3 {
		return nil
	}
	claims, err := base64.RawURLEncoding.DecodeString(parts[1])
	if err != nil || json.Unmarshal(claims, t) != nil || t.Bound.Namespace != v1alpha1.ZonesNamespace || t.Expires <= t.Issued {
		return nil
	}
	return t
}

// Load returns the credential to use now.
func (k *Kubeconfig) Load() (Credential, error) {
	credential, err := loadKubeconfig(k.Path, k.Context)
	if err != nil {
		return credential, err
	}
	latest := parseToken(credential.Config.BearerToken)
	if latest == nil || credential.Config.BearerTokenFile != "" {
		return credential, nil
	}
	stored, _ := os.ReadFile(k.Path + RenewedSuffix) // There is none before the first renewal.
	for _, t := range []*token{parseToken(string(stored)), k.renewed.Load()} {
		if t != nil && t.Bound == latest.Bound && t.Issued > latest.Issued {
			latest = t
		}
	}
	credential.Config.BearerToken, credential.token = latest.text, latest
	credential.Fingerprint += latest.text
	return credential, nil
}

// Expiry returns when the token of the last working link ends, or the zero time for any other credential.
func (k *Kubeconfig) Expiry() time.Time {
	if t := k.inUse.Load(); t != nil {
		return time.Unix(t.Expires, 0)
	}
	return time.Time{}
}

// Renew keeps the token of the provider's link fresh until ctx ends. Store must make it outlive the process.
func (k *Kubeconfig) Renew(ctx context.Context, provider *Provider, log logr.Logger, store func(context.Context, string) error) {
	var complaint Complaint
	var unstored *token
	wait.JitterUntilWithContext(ctx, func(ctx context.Context) {
		ctx, cancel := context.WithTimeout(ctx, 2*renewalCheck)
		defer cancel()
		var err error
		if link := provider.Link(); link != nil {
			if k.inUse.Store(link.credential.token); k.due(link.credential.token) {
				var fresh *token
				if fresh, err = requestToken(ctx, link); err == nil {
					unstored = fresh
					k.renewed.Store(fresh)
				}
			}
		}
		if err == nil && unstored != nil {
			if err = store(ctx, unstored.text); err == nil {
				log.Info("renewed the token for the control cluster", "expires", time.Unix(unstored.Expires, 0).UTC())
				unstored = nil
			}
		}
		if err != nil {
			complaint.Log(log, err, "cannot renew and store the token for the control cluster; retrying")
		}
	}, renewalCheck, 0.2, true)
}

func (k *Kubeconfig) due(t *token) bool {
	if t == nil {
		return false
	}
	if renewed := k.renewed.Load(); renewed != nil && renewed.Bound == t.Bound && renewed.Issued > t.Issued {
		t = renewed
	}
	return time.Now().Unix() >= t.Issued+(t.Expires-t.Issued)/renewalsPerLife
}

func requestToken(ctx context.Context, link *Link) (*token, error) {
	old := link.credential.token
	text, err := RequestToken(ctx, link.Connection, old.Bound.Account.Name, time.Duration(old.Expires-old.Issued)*time.Second)
	if fresh := parseToken(text); fresh != nil || err != nil {
		return fresh, err
	}
	return nil, fmt.Errorf("the token that the server gave for zone %s cannot be read", old.Bound.Account.Name)
}

// RequestToken returns a new token of a zone's ServiceAccount.
func RequestToken(ctx context.Context, control *Connection, zone string, life time.Duration) (string, error) {
	account := &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Namespace: v1alpha1.ZonesNamespace, Name: zone}}
	request := &authenticationv1.TokenRequest{Spec: authenticationv1.TokenRequestSpec{ExpirationSeconds: new(int64(life / time.Second))}}
	if err := control.Live.SubResource("token").Create(ctx, account, request); err != nil {
		return "", fmt.Errorf("request a token for zone %s: %w", zone, err)
	}
	return request.Status.Token, nil
}

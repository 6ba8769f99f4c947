package harness

import (
	"context"
	"crypto/rand"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	authenticationv1 "k8s.io/api/authentication/v1"
	authorizationv1 "k8s.io/api/authorization/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/client-go/discovery"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"k8s.io/client-go/util/cert"
	"k8s.io/client-go/util/keyutil"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zone-agent/zone-agent/apis"
)

// Scheme has the product's types and Kubernetes' own.
var Scheme = func() *runtime.Scheme {
	scheme := runtime.NewScheme()
	utilruntime.Must(errors.Join(clientgoscheme.AddToScheme(scheme), apis.AddToScheme(scheme)))
	return scheme
}()

// Cluster is a cluster as its admin reaches it.
type Cluster struct {
	client.WithWatch
	Config     *rest.Config
	Kubeconfig string
}

// Connect reaches any cluster.
func Connect(kubeconfig string) (*Cluster, error) {
	config, err := clientcmd.BuildConfigFromFlags("", kubeconfig)
	if err != nil {
		return nil, err
	}
	config.QPS, config.WarningHandler = -1, rest.NoWarnings{}
	c, err := client.NewWithWatch(config, client.Options{Scheme: Scheme})
	return &Cluster{WithWatch: c, Config: config, Kubeconfig: kubeconfig}, err
}

// As returns a client that acts as a user.
func (c *Cluster) As(user string, groups ...string) (client.Client, error) {
	config := rest.CopyConfig(c.Config)
	config.Impersonate = rest.ImpersonationConfig{UserName: user, Groups: groups}
	return client.New(config, client.Options{Scheme: Scheme, Mapper: c.RESTMapper()})
}

// Kubectl runs kubectl as the admin.
func (c *Cluster) Kubectl(args ...string) Result {
	return Run(exec.Command(Tool("kubectl"), append([]string{"--kubeconfig", c.Kubeconfig, "--cache-dir", c.Kubeconfig + ".cache"}, args...)...))
}

// Helm runs helm as the admin.
func (c *Cluster) Helm(args ...string) Result {
	return Run(exec.Command(Tool("helm"), append([]string{"--kubeconfig", c.Kubeconfig}, args...)...))
}

// Allows asks the API server whether a user, in these groups, may do something.
func (c *Cluster) Allows(ctx context.Context, user string, groups []string, action authorizationv1.ResourceAttributes) (bool, error) {
	review := &authorizationv1.SubjectAccessReview{Spec: authorizationv1.SubjectAccessReviewSpec{User: user, Groups: groups, ResourceAttributes: &action}}
	err := c.Create(ctx, review)
	return review.Status.Allowed, err
}

// Token returns a token of a ServiceAccount.
func (c *Cluster) Token(ctx context.Context, namespace, name string) (string, error) {
	request := &authenticationv1.TokenRequest{Spec: authenticationv1.TokenRequestSpec{ExpirationSeconds: new(int64(7 * 24 * 3600))}}
	err := c.SubResource("token").Create(ctx, &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name}}, request)
	return request.Status.Token, err
}

// Plane is a control plane that the harness runs.
type Plane struct {
	*Cluster
	Dir string
	// Address is the API server's, and Etcd its storage's.
	Address, Etcd string
	// Certificate is the API server's, and serves whatever stands in front of it.
	Certificate tls.Certificate

	ca                          []byte
	etcd, apiServer, controller *Process
	apiServerArgs               []string
}

// controllerManager is the user whose token kube-controller-manager has.
const controllerManager = "system:kube-controller-manager"

// StartPlane starts etcd and the API server. The caller must Stop it, also after an error.
func StartPlane(ctx context.Context, dir string) (*Plane, error) {
	p := &Plane{Dir: dir, Address: FreeAddress(), Etcd: "http://" + FreeAddress()}
	adminToken, controllerToken := rand.Text(), rand.Text()
	certificate, key, certErr := cert.GenerateSelfSignedCertKey("localhost", []net.IP{net.IPv4(127, 0, 0, 1)}, nil)
	signingKey, keyErr := keyutil.MakeEllipticPrivateKeyPEM()
	var pairErr error
	p.ca = certificate
	p.Certificate, pairErr = tls.X509KeyPair(certificate, key)
	err := errors.Join(certErr, keyErr, pairErr, os.MkdirAll(dir, 0o700), p.writeClientCA())
	for name, content := range map[string][]byte{
		"tls.crt": certificate, "tls.key": key, "signing.key": signingKey,
		"tokens.csv": fmt.Appendf(nil, "%s,admin,admin,system:masters\n%s,%s,kcm\n", adminToken, controllerToken, controllerManager),
	} {
		err = errors.Join(err, os.WriteFile(p.file(name), content, 0o600))
	}
	if err = errors.Join(err,
		p.WriteKubeconfig(p.file("admin.kubeconfig"), p.Address, "", clientcmdapi.AuthInfo{Token: adminToken}),
		p.WriteKubeconfig(p.file("controller.kubeconfig"), p.Address, "", clientcmdapi.AuthInfo{Token: controllerToken}),
	); err != nil {
		return p, err
	}

	peer := "http://" + FreeAddress()
	p.etcd, err = StartProcess(p.file("etcd.log"), Tool("etcd"), "--data-dir", p.file("etcd"), "--unsafe-no-fsync", "--log-level=warn",
		"--listen-client-urls", p.Etcd, "--advertise-client-urls", p.Etcd, "--listen-peer-urls", peer, "--initial-advertise-peer-urls", peer, "--initial-cluster", "default="+peer)
	if err != nil {
		return p, err
	}
	p.apiServerArgs = []string{
		"--etcd-servers", p.Etcd, "--bind-address=127.0.0.1", "--advertise-address=127.0.0.1", "--secure-port", port(p.Address), "--endpoint-reconciler-type=none",
		"--tls-cert-file", p.file("tls.crt"), "--tls-private-key-file", p.file("tls.key"), "--token-auth-file", p.file("tokens.csv"), "--client-ca-file", p.file("clients.crt"),
		"--authorization-mode=RBAC", "--service-cluster-ip-range=10.0.0.0/24", "--service-account-issuer=https://kubernetes.default.svc",
		"--service-account-key-file", p.file("signing.key"), "--service-account-signing-key-file", p.file("signing.key"),
	}
	if p.Cluster, err = Connect(p.file("admin.kubeconfig")); err != nil {
		return p, err
	}
	return p, p.StartAPIServer(ctx)
}

func (p *Plane) file(name string) string { return filepath.Join(p.Dir, name) }

// WriteKubeconfig writes a kubeconfig for the cluster as reached at an address.
func (p *Plane) WriteKubeconfig(path, address, namespace string, user clientcmdapi.AuthInfo) error {
	return clientcmd.WriteToFile(clientcmdapi.Config{
		Clusters:       map[string]*clientcmdapi.Cluster{"cluster": {Server: "https://" + address, CertificateAuthorityData: p.ca}},
		AuthInfos:      map[string]*clientcmdapi.AuthInfo{"user": &user},
		Contexts:       map[string]*clientcmdapi.Context{"default": {Cluster: "cluster", AuthInfo: "user", Namespace: namespace}},
		CurrentContext: "default",
	}, path)
}

// StartAPIServer starts the API server, unless it runs, and waits until it is ready.
func (p *Plane) StartAPIServer(ctx context.Context) (err error) {
	if !p.apiServer.Running() {
		if p.apiServer, err = StartProcess(p.file("kube-apiserver.log"), Tool("kube-apiserver"), p.apiServerArgs...); err != nil {
			return err
		}
	}
	return Until(ctx, "the API server that logs to "+p.apiServer.LogFile, func() error {
		_, err := p.Raw(ctx, "/readyz")
		return err
	})
}

// KillAPIServer ends the API server, and keeps its storage.
func (p *Plane) KillAPIServer() { p.apiServer.Kill() }

// Raw reads a path of the API server.
func (p *Plane) Raw(ctx context.Context, path string) ([]byte, error) {
	c, err := discovery.NewDiscoveryClientForConfig(p.Config)
	if err != nil {
		return nil, err
	}
	return c.RESTClient().Get().AbsPath(path).MaxRetries(0).DoRaw(ctx)
}

// StartControllers starts kube-controller-manager. It looks for new APIs only every 30 s, so install them first.
func (p *Plane) StartControllers(ctx context.Context) (err error) {
	p.controller, err = StartProcess(p.file("kube-controller-manager.log"), Tool("kube-controller-manager"),
		"--kubeconfig", p.file("controller.kubeconfig"), "--leader-elect=false", "--secure-port=0", "--use-service-account-credentials",
		"--service-account-private-key-file", p.file("signing.key"), "--kube-api-qps=200", "--kube-api-burst=400",
		"--controllers=namespace,garbagecollector,clusterrole-aggregation,serviceaccount-token")
	if err != nil {
		return err
	}
	// The rules of view reach admin through edit.
	return Until(ctx, "the aggregated roles", func() error {
		var admin rbacv1.ClusterRole
		err := p.Get(ctx, client.ObjectKey{Name: "admin"}, &admin)
		if err == nil && !slices.ContainsFunc(admin.Rules, func(rule rbacv1.PolicyRule) bool { return slices.Contains(rule.Resources, "pods/log") }) {
			err = errors.New("admin lacks the rules of view")
		}
		return err
	})
}

// Stop ends every process of the plane.
func (p *Plane) Stop() {
	p.controller.Kill()
	p.apiServer.Kill()
	p.etcd.Kill()
}

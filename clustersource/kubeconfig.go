package clustersource

import (
	"cmp"
	"errors"
	"fmt"
	"os"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
)

// Credential is a way into a cluster.
type Credential struct {
	Config *rest.Config
	// Fingerprint differs between credentials that need different connections.
	Fingerprint string

	// token is set if the agent can renew the credential.
	token *token
}

// loadKubeconfig reads the kubeconfig at path and nothing else. Unlike
// kubectl's loader, it never falls back on the cluster that it runs in.
func loadKubeconfig(path, contextName string) (Credential, error) {
	content, err := os.ReadFile(path)
	if err != nil {
		return Credential{}, err
	}
	config, err := parseKubeconfig(path, contextName)
	if err != nil {
		return Credential{}, fmt.Errorf("%s: %w", path, err)
	}
	return Credential{Config: config, Fingerprint: string(content)}, nil
}

func parseKubeconfig(path, contextName string) (*rest.Config, error) {
	file, err := clientcmd.LoadFromFile(path)
	if err != nil {
		return nil, err
	}
	if file.CurrentContext = cmp.Or(contextName, file.CurrentContext); file.CurrentContext == "" {
		return nil, errors.New("no current-context is set")
	}
	if err := clientcmd.ResolveLocalPaths(file); err != nil {
		return nil, err
	}
	config, err := clientcmd.NewDefaultClientConfig(*file, nil).ClientConfig()
	if err != nil {
		return nil, err
	}
	_, err = rest.TLSConfigFor(config)
	return config, err
}

package harness

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"errors"
	"os"
	"sync"
	"time"

	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"k8s.io/client-go/util/cert"
)

// clientKey signs, and is the key of, every client certificate of this process's clusters.
var clientKey = sync.OnceValue(func() ed25519.PrivateKey {
	_, key, _ := ed25519.GenerateKey(nil) // The system's randomness does not fail.
	return key
})

var clientCA = sync.OnceValues(func() (*x509.Certificate, error) {
	return cert.NewSelfSignedCACert(cert.Config{CommonName: "clients", NotBefore: time.Now().Add(-time.Hour)}, clientKey())
})

func (p *Plane) writeClientCA() error {
	ca, err := clientCA()
	if err != nil {
		return err
	}
	return os.WriteFile(p.file("clients.crt"), pem.EncodeToMemory(&pem.Block{Type: cert.CertificateBlockType, Bytes: ca.Raw}), 0o600)
}

// Certify returns a client certificate that every plane accepts for the user.
func Certify(user string) (clientcmdapi.AuthInfo, error) {
	ca, err := clientCA()
	if err != nil {
		return clientcmdapi.AuthInfo{}, err
	}
	signed, err := x509.CreateCertificate(rand.Reader, &x509.Certificate{
		Subject: pkix.Name{CommonName: user}, NotBefore: ca.NotBefore, NotAfter: ca.NotAfter, ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageClientAuth},
	}, ca, clientKey().Public(), clientKey())
	key, keyErr := x509.MarshalPKCS8PrivateKey(clientKey())
	return clientcmdapi.AuthInfo{
		ClientCertificateData: pem.EncodeToMemory(&pem.Block{Type: cert.CertificateBlockType, Bytes: signed}),
		ClientKeyData:         pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key}),
	}, errors.Join(err, keyErr)
}

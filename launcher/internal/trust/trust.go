// Package trust makes what a box's programs need in order to use the gateway with no setting of their
// own: the run's certificate authority, and a way through the proxy for Node and ssh.
package trust

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	_ "embed"
	"encoding/pem"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// The files in the trust folder.
const (
	Certificate = "cert.pem"
	NodePreload = "node-proxy.cjs"
	SSHConfig   = "ssh_config"
)

// macOS refuses a server's certificate that lasts more than 398 days.
const lifetime = 395 * 24 * time.Hour

//go:embed node-proxy.cjs
var nodePreload []byte

// Write fills the trust folder, and returns the authority's certificate (DER) and key (PKCS #8). The key
// is written nowhere. tunnel is where the box's programs find box-tunnel.
func Write(dir, box, tunnel string) (certificate, key []byte, err error) {
	private, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, nil, err
	}
	template := &x509.Certificate{
		Subject:   pkix.Name{Organization: []string{"Boxwood"}, CommonName: "Gateway of " + box},
		NotBefore: time.Now().Add(-24 * time.Hour), NotAfter: time.Now().Add(lifetime),
		IsCA: true, BasicConstraintsValid: true, MaxPathLenZero: true, KeyUsage: x509.KeyUsageCertSign,
	}
	if certificate, err = x509.CreateCertificate(rand.Reader, template, template, private.Public(), private); err != nil {
		return nil, nil, err
	}
	key, err = x509.MarshalPKCS8PrivateKey(private)
	return certificate, key, errors.Join(err,
		replace(filepath.Join(dir, Certificate), pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate})),
		replace(filepath.Join(dir, NodePreload), nodePreload),
		replace(filepath.Join(dir, SSHConfig), []byte("ProxyCommand "+ProxyCommand(tunnel)+"\n")),
	)
}

// replace unlinks first, because ext4 flushes a file that is truncated and rewritten.
func replace(path string, data []byte) error {
	_ = os.Remove(path) // it may be absent
	return os.WriteFile(path, data, 0o644)
}

// ProxyCommand is ssh's way to the gateway.
func ProxyCommand(tunnel string) string {
	return Quote(strings.ReplaceAll(tunnel, "%", "%%")) + " '%h' %p"
}

// Quote makes text one word of a shell command.
func Quote(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }

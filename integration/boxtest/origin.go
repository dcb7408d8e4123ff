package boxtest

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"sync"
	"time"
)

// An Origin is an HTTPS server on the host's loopback.
type Origin struct {
	*httptest.Server
	Port int
	// Host and URL name it from inside a box: host.box.internal:PORT.
	Host, URL string
}

var originCertificate = sync.OnceValues(func() (tls.Certificate, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return tls.Certificate{}, err
	}
	template := &x509.Certificate{
		DNSNames: []string{"host.box.internal", "localhost"}, IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)},
		NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().Add(24 * time.Hour),
	}
	der, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	return tls.Certificate{Certificate: [][]byte{der}, PrivateKey: key}, err
})

// Serve starts an Origin, for HTTP/1.1 and HTTP/2, that the box's gateway trusts.
func (b *Box) Serve(handler http.Handler) *Origin {
	b.T.Helper()
	certificate, err := originCertificate()
	Must(b.T, err)
	server := httptest.NewUnstartedServer(handler)
	server.TLS = &tls.Config{Certificates: []tls.Certificate{certificate}, NextProtos: []string{"h2", "http/1.1"}}
	server.EnableHTTP2 = true
	server.StartTLS()
	b.T.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	roots := filepath.Join(b.Home, "origin-roots.pem")
	b.Write(roots, string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate.Certificate[0]})))
	b.Env = append(b.Env, "SSL_CERT_FILE="+roots)
	port := server.Listener.Addr().(*net.TCPAddr).Port
	host := fmt.Sprintf("host.box.internal:%d", port)
	return &Origin{Server: server, Port: port, Host: host, URL: "https://" + host}
}

// Package mockorigin runs an HTTPS server on loopback that a box can reach, for
// the demo and the tests.
package mockorigin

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
	"sync"
	"time"
)

// An Origin speaks HTTP/1.1 and HTTP/2.
type Origin struct {
	*httptest.Server
	Port int
	// Host and URL name it from inside a box: host.box.internal:PORT.
	Host, URL string
	// Roots is what the launcher's SSL_CERT_FILE must hold. All origins of a process share it.
	Roots []byte
}

var certificate = sync.OnceValues(func() (tls.Certificate, error) {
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

// Start serves handler until the origin is closed.
func Start(handler http.Handler) (*Origin, error) {
	own, err := certificate()
	if err != nil {
		return nil, err
	}
	server := httptest.NewUnstartedServer(handler)
	server.TLS = &tls.Config{Certificates: []tls.Certificate{own}, NextProtos: []string{"h2", "http/1.1"}}
	server.EnableHTTP2 = true
	server.StartTLS()
	port := server.Listener.Addr().(*net.TCPAddr).Port
	host := fmt.Sprintf("host.box.internal:%d", port)
	roots := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: own.Certificate[0]})
	return &Origin{Server: server, Port: port, Host: host, URL: "https://" + host, Roots: roots}, nil
}

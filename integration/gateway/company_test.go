package gateway_test

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"boxwood/integration/boxtest"
	"boxwood/services/connect"
)

// company is an operator's proxy and private CA. Whatever host it is asked for, it leads to one handler.
type company struct {
	journal
	server *httptest.Server
	env    []string
}

func newCompany(t *testing.T, handler http.Handler) *company {
	t.Helper()
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	boxtest.Must(t, err)
	from, until := time.Now().Add(-time.Hour), time.Now().Add(time.Hour)
	root := &x509.Certificate{
		Subject: pkix.Name{CommonName: "Company"}, NotBefore: from, NotAfter: until, IsCA: true, BasicConstraintsValid: true, KeyUsage: x509.KeyUsageCertSign,
	}
	der, err := x509.CreateCertificate(rand.Reader, root, root, key.Public(), key)
	boxtest.Must(t, err)
	roots := filepath.Join(boxtest.TempDir(t), "company.pem")
	boxtest.WriteProgram(t, roots, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der}))

	c := &company{server: httptest.NewUnstartedServer(handler)}
	c.server.EnableHTTP2 = true
	c.server.TLS = &tls.Config{NextProtos: []string{"h2", "http/1.1"}, GetCertificate: func(hello *tls.ClientHelloInfo) (*tls.Certificate, error) {
		leaf := &x509.Certificate{DNSNames: []string{hello.ServerName}, NotBefore: from, NotAfter: until}
		der, err := x509.CreateCertificate(rand.Reader, leaf, root, key.Public(), key)
		return &tls.Certificate{Certificate: [][]byte{der}, PrivateKey: key}, err
	}}
	c.server.StartTLS()
	t.Cleanup(c.server.Close)
	proxy := httptest.NewServer(c)
	t.Cleanup(proxy.Close)
	address := strings.Replace(proxy.URL, "//", "//staff:pass@", 1)
	c.env = []string{"HTTPS_PROXY=" + address, "HTTP_PROXY=" + address, "SSL_CERT_FILE=" + roots, "NODE_EXTRA_CA_CERTS=" + roots}
	return c
}

func behindCompany(t *testing.T, b *boxtest.Box, handler http.HandlerFunc) *company {
	t.Helper()
	c := newCompany(t, handler)
	b.Env = append(b.Env, c.env...)
	return c
}

func (c *company) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if r.Header.Get("Proxy-Authorization") != "Basic c3RhZmY6cGFzcw==" {
		w.WriteHeader(http.StatusProxyAuthRequired)
		return
	}
	if c.add(r.Method, r.RequestURI); r.Method != http.MethodConnect {
		c.server.Config.Handler.ServeHTTP(w, r)
		return
	}
	conn, _, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return
	}
	defer conn.Close()
	fmt.Fprint(conn, "HTTP/1.1 200 OK\r\n\r\n")
	if strings.HasSuffix(r.Host, ":22") {
		fmt.Fprint(conn, "SSH-2.0-mock\r\n")
	} else if server, err := net.Dial("tcp", c.server.Listener.Addr().String()); err == nil {
		connect.Relay(conn, server)
	}
}

func TestTheOperatorsProxySeesOnlyPermittedRequests(t *testing.T) {
	t.Parallel()
	b := boxtest.New(t, boxtest.PermitAll+permitTunnel(22)+
		forbid("no_host", "net:connect", `context.input.host == "closed.test"`)+forbid("no_path", "http:request", `context.input.path == "/closed"`))
	var origin journal
	proxy := behindCompany(t, b, func(_ http.ResponseWriter, r *http.Request) { origin.add(r.Host, r.Header.Get("Authorization")) })
	c := start(t, b, route(b, "api.test"))

	if _, err := c.Get("https://closed.test/"); err == nil || !strings.Contains(err.Error(), "'closed.test:443' [policy: no_host]") {
		t.Errorf("a refused CONNECT gave %v", err)
	}
	c.get("http://closed.test/").want(403, "[policy: no_host]")
	c.get("https://api.test/closed", bearer).want(403, "[policy: no_path]")
	c.get("https://api.test/").want(403, "placeholder")
	proxy.want(t)

	c.get("https://api.test/", bearer).want(200)
	c.get("http://plain.test/a").want(200)
	stream, err := c.tunnel("git.test:22")
	boxtest.Must(t, err)
	if banner, _ := io.ReadAll(stream); string(banner) != "SSH-2.0-mock\r\n" {
		t.Errorf("the tunnel gave %q", banner)
	}
	proxy.want(t, "CONNECT api.test:443", "GET http://plain.test/a", "CONNECT git.test:22")
	origin.want(t, "api.test Bearer "+realToken, "plain.test")
	if strings.Contains(fmt.Sprint(c.env), "staff") {
		t.Errorf("the agent has the operator's proxy password: %v", c.env)
	}
}

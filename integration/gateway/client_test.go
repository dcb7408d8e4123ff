package gateway_test

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"boxwood/integration/boxtest"
)

const realToken = "sk-real-7f3a9c1e5b2d4680"

// client speaks to a running box's gateway as its agent.
type client struct {
	*http.Client
	t      *testing.T
	agent  *boxtest.Process
	env    map[string]string
	socket string
	proxy  *url.URL
	roots  *x509.CertPool
}

// start runs a box whose agent is the bridge. tables go at the end of box.toml.
func start(t *testing.T, b *boxtest.Box, tables string) *client {
	t.Helper()
	folder := filepath.Join(b.Home, "bridge")
	boxtest.Must(t, os.MkdirAll(folder, 0o700))
	c := &client{t: t, socket: filepath.Join(folder, "s"), env: map[string]string{}, roots: x509.NewCertPool()}
	b.Configure(fmt.Sprintf("command = [%q, 'bridge', %q]\nfilesystem = { read = [%[3]q], write = [%[3]q] }\n%s", boxtest.Self(t), c.socket, folder, tables))
	c.agent = b.Start()
	c.agent.Await("\nbridged\n")

	var environment []string
	boxtest.Must(t, json.NewDecoder(strings.NewReader(c.agent.Output().Stdout)).Decode(&environment))
	for _, entry := range environment {
		name, value, _ := strings.Cut(entry, "=")
		c.env[name] = value
	}
	c.proxy, _ = url.Parse(c.env["HTTPS_PROXY"])
	c.roots.AppendCertsFromPEM([]byte(b.Read(filepath.Join(b.Dir, "trust", "cert.pem"))))
	return c.speaking(false)
}

// speaking returns a client with connections of its own.
func (c client) speaking(http2 bool) *client {
	c.Client = &http.Client{Timeout: boxtest.Deadline, Transport: &http.Transport{
		Proxy: http.ProxyURL(c.proxy), TLSClientConfig: &tls.Config{RootCAs: c.roots}, ForceAttemptHTTP2: http2, DisableCompression: true,
		DialContext: func(context.Context, string, string) (net.Conn, error) { return net.Dial("unix", c.socket) },
	}}
	c.t.Cleanup(c.CloseIdleConnections)
	return &c
}

// keeping returns a client that surely keeps its connection. On a busy machine, net/http may drop one of HTTP/1.1.
func (c *client) keeping() *client { return c.speaking(true) }

// inBoth runs a test as an HTTP/1.1 client and as an HTTP/2 one.
func (c *client) inBoth(test func(c *client)) {
	test(c.speaking(false))
	test(c.speaking(true))
}

func (c *client) dial() net.Conn {
	c.t.Helper()
	conn, err := net.Dial("unix", c.socket)
	boxtest.Must(c.t, err)
	c.t.Cleanup(func() { conn.Close() })
	return conn
}

func (c *client) sh(command string) {
	c.t.Helper()
	c.agent.Send(command)
	c.agent.Await("(<nil>) ran " + command)
}

// request takes headers as "Name: value". $NAME in them and in the address is the agent's variable.
func (c *client) request(method, address string, body io.Reader, headers ...string) *http.Request {
	c.t.Helper()
	expand := func(text string) string { return os.Expand(text, func(name string) string { return c.env[name] }) }
	r, err := http.NewRequest(method, expand(address), body)
	boxtest.Must(c.t, err)
	for _, header := range headers {
		name, value, _ := strings.Cut(expand(header), ": ")
		r.Header.Add(name, value)
	}
	return r
}

type reply struct {
	*http.Response
	t    *testing.T
	text string
}

func (c *client) do(r *http.Request) reply {
	c.t.Helper()
	response, err := c.Do(r)
	boxtest.Must(c.t, err)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	boxtest.Must(c.t, err)
	return reply{response, c.t, string(text)}
}

func (c *client) get(address string, headers ...string) reply {
	c.t.Helper()
	return c.do(c.request(http.MethodGet, address, nil, headers...))
}

func (c *client) post(address, body string, headers ...string) reply {
	c.t.Helper()
	return c.do(c.request(http.MethodPost, address, strings.NewReader(body), headers...))
}

// want checks the status, that only a 403 is marked as a refusal, and that the body has each text.
func (r reply) want(status int, texts ...string) reply {
	r.t.Helper()
	ok := r.StatusCode == status && (r.Header.Get("X-Strands-Box-Egress") == "refused") == (status == http.StatusForbidden)
	for _, text := range texts {
		ok = ok && strings.Contains(r.text, text)
	}
	if !ok {
		r.t.Fatalf("%s: want %d with %q, got %s %v\n%.2000s", r.Request.URL, status, texts, r.Status, r.Header, r.text)
	}
	return r
}

// journal is what a server has seen.
type journal struct {
	mu    sync.Mutex
	lines []string
}

func (j *journal) add(words ...any) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.lines = append(j.lines, strings.TrimSpace(fmt.Sprintln(words...)))
}

func (j *journal) count() int {
	j.mu.Lock()
	defer j.mu.Unlock()
	return len(j.lines)
}

// want checks all that has been seen since the last call.
func (j *journal) want(t *testing.T, lines ...string) {
	t.Helper()
	j.mu.Lock()
	defer j.mu.Unlock()
	if got, want := fmt.Sprintf("%q", j.lines), fmt.Sprintf("%q", lines); got != want {
		t.Fatalf("the server saw %s, want %s", got, want)
	}
	j.lines = nil
}

// route is an [egress] table that gives the host realToken, behind $TOKEN.
func route(b *boxtest.Box, host string) string {
	b.Env = append(b.Env, "TOKEN="+realToken)
	return fmt.Sprintf("[egress.api]\ndestinations = [%q]\nsecret.ref = 'env://TOKEN'\n", host)
}

const bearer = "Authorization: Bearer $TOKEN"

// example gives the box a policy from configs/gateway, and returns the [egress] tables that go with it.
func example(b *boxtest.Box, name string) string {
	folder := filepath.Join(boxtest.Root, "configs", "gateway", name)
	b.SetPolicy(b.Read(filepath.Join(folder, "policy.dw")))
	text := b.Read(filepath.Join(folder, "box.toml"))
	return text[strings.Index(text, "\n[egress."):]
}

func forbid(id, action, condition string) string {
	return fmt.Sprintf("@id(%q) forbid (principal, action == Box::Action::%q, resource) when { %s };\n", id, action, condition)
}

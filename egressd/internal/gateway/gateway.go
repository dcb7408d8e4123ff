// Package gateway is the box's HTTP proxy. Nothing leaves through it without a permit for the very name,
// address and request that it then uses, and no reply comes back before its outcome is in the history.
package gateway

import (
	"context"
	"crypto/ed25519"
	"crypto/subtle"
	"io"
	"log"
	"net"
	"net/http"
	"slices"
	"time"

	"boxwood/bus"
	"boxwood/egressd/internal/secret"
	"boxwood/egressd/internal/spool"
	"boxwood/egressd/internal/upstream"
	"boxwood/services/canonical"
	"boxwood/services/identity"
	"boxwood/services/link"
	"boxwood/services/vocabulary"
)

// The limits. docs/gateway.md lists them.
const (
	maxConnections = 2048
	maxHeaderBytes = 256 << 10
	headerTimeout  = time.Minute
	idleTimeout    = 10 * time.Minute
	maxSpooled     = 1 << 30
	spoolCapacity  = 4 << 30
	maxParsing     = 4 // bodies in memory at once, for their fields
)

// Mediator is the part of bus.Mediator that the gateway uses.
type Mediator interface {
	AskAgain(ctx context.Context, acts []vocabulary.Act, repeats []vocabulary.Repeat) (verdicts []vocabulary.Verdict, denied int)
	Report(outcomes ...bus.Outcome) error
}

// Gateway serves one box.
type Gateway struct {
	mediator  Mediator
	network   *upstream.Network
	lines     *lines
	passwords map[string]string
	routes    []*route
	authority *authority
	identity  ed25519.PrivateKey
	spool     *spool.Spool
	parsing   chan struct{}
	opened    streams // the CONNECT streams that carry HTTP
}

// New returns a gateway. dial reaches the launcher's secrets and mcpd.
func New(setup *bus.EgressdSetup, mediator Mediator, network *upstream.Network, dial func(bus.Service) (*link.Conn, error)) (g *Gateway, err error) {
	g = &Gateway{
		mediator: mediator, network: network, lines: &lines{dial: dial, idle: map[bus.RemoteLine][]*line{}}, passwords: setup.Passwords,
		spool: &spool.Spool{Dir: setup.Dir, Capacity: spoolCapacity}, parsing: make(chan struct{}, maxParsing), opened: make(streams),
	}
	g.routes = newRoutes(setup, &secret.Issuers{Inputs: secret.FromLauncher(setup.Variables, dial), Client: network.OwnClient(), Dir: setup.Dir})
	if slices.ContainsFunc(g.routes, func(r *route) bool { return r.Sign }) {
		if g.identity, err = identity.Load(setup.Dir); err != nil {
			return nil, err
		}
	}
	g.authority, err = newAuthority(setup.CACertificate, setup.CAKey)
	return g, err
}

// Serve answers proxy connections until the listener fails.
func (g *Gateway) Serve(listener net.Listener) error {
	inner := newServer(g.serveInside)
	inner.ConnContext = withStream
	go func() { _ = inner.Serve(g.opened) }() // g.opened never fails
	return newServer(g.serveProxy).Serve(limited(listener))
}

func newServer(handler http.HandlerFunc) *http.Server {
	return &http.Server{
		Handler: handler, ReadHeaderTimeout: headerTimeout, IdleTimeout: idleTimeout, MaxHeaderBytes: maxHeaderBytes,
		DisableGeneralOptionsHandler: true,
		ErrorLog:                     log.New(io.Discard, "", 0), // it would quote the agent on the operator's terminal
	}
}

var defaultPorts = map[string]int{"http": 80, "https": 443}

func (g *Gateway) serveProxy(w http.ResponseWriter, r *http.Request) {
	caller, known := g.callerOf(r)
	if !known {
		w.Header().Set("Proxy-Authenticate", `Basic realm="box"`)
		w.Header().Set(refusedHeader, "refused")
		http.Error(w, "the gateway needs the user and password in HTTPS_PROXY", http.StatusProxyAuthRequired)
		return
	}
	if r.Method == http.MethodConnect {
		g.serveConnect(w, r, caller)
		return
	}
	port, isHTTP := defaultPorts[r.URL.Scheme]
	if !isHTTP {
		fail(w, refusal{text: "this is a proxy: send CONNECT, or a whole http or https URL"})
		return
	}
	target, err := canonical.ParseTarget(r.URL.Host, port)
	if err != nil {
		fail(w, refusal{text: err.Error()})
		return
	}
	g.serveRequest(w, r, &passage{caller: caller, target: target}, r.URL.Scheme)
}

// callerOf tells the sandboxes apart. They share a loopback, so only a password can.
func (g *Gateway) callerOf(r *http.Request) (string, bool) {
	basic := http.Request{Header: http.Header{"Authorization": r.Header["Proxy-Authorization"]}}
	caller, password, _ := basic.BasicAuth()
	want, known := g.passwords[caller]
	return caller, known && subtle.ConstantTimeCompare([]byte(password), []byte(want)) == 1
}

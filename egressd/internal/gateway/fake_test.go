package gateway

import (
	"context"
	"crypto/ed25519"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"math/big"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"sync"
	"testing"

	"golang.org/x/net/http/httpproxy"

	"boxwood/bus"
	"boxwood/egressd/internal/upstream"
	"boxwood/services/vocabulary"
)

// world is a gateway whose rules, resolver and dialler are fakes, so that no test of an address reaches
// that address. Every dial that succeeds leads to the one origin.
type world struct {
	t       testing.TB
	address string // the gateway's
	client  *http.Client

	names      map[string][]string
	deny       func(vocabulary.Act) bool
	down       []string // addresses that do not answer
	unrecorded bool     // http:request outcomes cannot be reported

	mu     sync.Mutex
	events []string
}

func newWorld(t testing.TB, origin http.HandlerFunc) *world {
	w := &world{t: t, deny: func(vocabulary.Act) bool { return false }, names: map[string][]string{"api.test": {"192.0.2.1"}}}
	server := httptest.NewServer(origin)
	t.Cleanup(server.Close)

	network := upstream.New(httpproxy.Config{}, nil)
	network.Lookup = func(_ context.Context, _, host string) (all []netip.Addr, err error) {
		w.log("resolve %s", host)
		for _, text := range w.names[host] {
			all = append(all, netip.MustParseAddr(text))
		}
		return all, nil
	}
	network.Dial = func(_ context.Context, _, address string) (net.Conn, error) {
		if w.log("dial %s", address); slices.Contains(w.down, address) {
			return nil, errors.New("refused")
		}
		return net.Dial("tcp", server.Listener.Addr().String())
	}
	public, private, _ := ed25519.GenerateKey(nil)
	setup := &bus.EgressdSetup{Passwords: map[string]string{"agent": "pw"}, Dir: t.TempDir()}
	setup.CACertificate, _ = x509.CreateCertificate(nil, &x509.Certificate{SerialNumber: big.NewInt(1)}, &x509.Certificate{}, public, private)
	setup.CAKey, _ = x509.MarshalPKCS8PrivateKey(private)
	g, err := New(setup, w, network, nil)
	if err != nil {
		t.Fatal(err)
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { listener.Close() })
	w.address = listener.Addr().String()
	go func() { _ = g.Serve(listener) }()
	w.client = &http.Client{Transport: &http.Transport{
		Proxy: http.ProxyURL(&url.URL{Scheme: "http", User: url.UserPassword("agent", "pw"), Host: listener.Addr().String()}),
	}}
	t.Cleanup(w.client.CloseIdleConnections)
	return w
}

func (w *world) log(format string, args ...any) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.events = append(w.events, strings.Join(strings.Fields(fmt.Sprintf(format, args...)), " "))
}

func (w *world) AskAgain(_ context.Context, acts []vocabulary.Act, repeats []vocabulary.Repeat) (verdicts []vocabulary.Verdict, denied int) {
	for i, act := range acts {
		if i < len(repeats) && !w.deny(act) {
			verdicts = append(verdicts, vocabulary.Verdict{Permit: true, Cause: vocabulary.Stands})
			continue
		}
		w.log("%s %s %s", act.Action, act.Input.IP, act.Floor)
		verdicts = append(verdicts, vocabulary.Verdict{ID: act.Action, Permit: act.Floor == "" && !w.deny(act), Cause: vocabulary.NoMatch})
		if !verdicts[i].Permit {
			return verdicts, i
		}
	}
	return verdicts, -1
}

func (w *world) Report(outcomes ...bus.Outcome) error {
	if outcome := outcomes[0]; outcome.ID == vocabulary.HTTPRequest {
		if w.log("%s %d", outcome.Ending, outcome.Output.Status); w.unrecorded {
			return errors.New("policyd is gone")
		}
	}
	return nil
}

// expect sends a request, and checks its status and all that the gateway did for it.
func (w *world) expect(method, address string, status int, events ...string) string {
	w.t.Helper()
	request, _ := http.NewRequest(method, address, nil)
	reply, err := w.client.Do(request)
	if err != nil {
		w.t.Fatal(err)
	}
	defer reply.Body.Close()
	body, _ := io.ReadAll(reply.Body)
	w.mu.Lock()
	defer w.mu.Unlock()
	if reply.StatusCode != status || !slices.Equal(w.events, events) {
		w.t.Errorf("%s %s: got %d %s\n%q\nwant %d\n%q", method, address, reply.StatusCode, body, w.events, status, events)
	}
	if refused := reply.Header.Get(refusedHeader) == "refused"; refused != (status == http.StatusForbidden) {
		w.t.Errorf("%s: status %d with header %v", address, reply.StatusCode, reply.Header)
	}
	w.events = nil
	return string(body)
}

func hello(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "hello") }

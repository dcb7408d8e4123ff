package gateway

import (
	"bufio"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"regexp"
	"time"

	"boxwood/services/canonical"
	"boxwood/services/connect"
)

const (
	established = "HTTP/1.1 200 Connection established\r\n\r\n"
	// A client that says nothing for this long may be waiting for the server to speak, as MySQL's does.
	silence = 2 * time.Second

	tlsHandshake = 0x16
)

var requestLine = regexp.MustCompile(`^[A-Z]+ /`)

// stream is a client's connection after its CONNECT.
type stream struct {
	connect.Buffered
	passage *passage
	refused error // told to each request, when the client took no reply to its CONNECT
}

func (g *Gateway) serveConnect(w http.ResponseWriter, r *http.Request, caller string) {
	conn, ahead, err := http.NewResponseController(w).Hijack()
	if err != nil {
		fail(w, err)
		return
	}
	s := &stream{Buffered: connect.Buffered{Conn: conn, Reader: ahead.Reader}}
	if err := g.takeUp(r, s, caller); err != nil {
		conn.Close()
	}
}

// takeUp decides a CONNECT and sees what it carries: HTTP goes on to serveInside, and the rest is a tunnel.
func (g *Gateway) takeUp(r *http.Request, s *stream, caller string) error {
	// net/http ends the request's context when a read times out, as peek's may.
	ctx, mode := context.WithoutCancel(r.Context()), r.Header.Get(connect.ModeHeader)
	target, err := canonical.ParseTarget(r.URL.Host, 0)
	if err != nil {
		failConnect(s, refusal{text: err.Error()})
		return err
	}
	s.passage = &passage{caller: caller, target: target}
	scheme := "https"
	if target.Port == defaultPorts["http"] {
		scheme = "http"
	}
	s.refused = g.open(ctx, s.passage, scheme)

	var raw *tunnel
	if s.refused == nil && mode == connect.Raw {
		raw, s.refused = g.openTunnel(ctx, s.passage)
	}
	if mode != connect.Quiet {
		if s.refused != nil {
			failConnect(s, s.refused)
			return s.refused
		}
		_, _ = io.WriteString(s, established) // a client that is gone fails the next read
	}
	if raw != nil {
		raw.relay(ctx, s)
		return nil
	}
	return g.carry(ctx, s)
}

func (g *Gateway) carry(ctx context.Context, s *stream) error {
	start, err := peek(s, s.Reader, silence)
	if err != nil && !errors.Is(err, os.ErrDeadlineExceeded) {
		return err
	}
	if !isHTTP(start) && s.refused == nil {
		if t, err := g.openTunnel(ctx, s.passage); err == nil {
			t.relay(ctx, s)
			return nil
		}
	}
	if len(start) == 0 { // it may only be slow
		start, _ = peek(s, s.Reader, headerTimeout)
	}
	switch {
	case !isHTTP(start):
		return errors.New("no tunnel")
	case start[0] == tlsHandshake:
		g.opened <- tls.Server(s, g.authority.config)
	default:
		g.opened <- s
	}
	return nil
}

func isHTTP(start []byte) bool {
	return len(start) > 0 && start[0] == tlsHandshake || requestLine.Match(start)
}

func peek(conn net.Conn, ahead *bufio.Reader, patience time.Duration) ([]byte, error) {
	if err := conn.SetReadDeadline(time.Now().Add(patience)); err != nil {
		return nil, err
	}
	_, err := ahead.Peek(1)
	start, _ := ahead.Peek(ahead.Buffered())
	return start, errors.Join(err, conn.SetReadDeadline(time.Time{}))
}

// streams is a listener of connections that have been accepted already.
type streams chan net.Conn

func (s streams) Accept() (net.Conn, error) { return <-s, nil }
func (streams) Close() error                { return nil }
func (streams) Addr() net.Addr              { return &net.TCPAddr{} }

type streamKey struct{}

func withStream(ctx context.Context, conn net.Conn) context.Context {
	if secure, ok := conn.(*tls.Conn); ok {
		conn = secure.NetConn()
	}
	return context.WithValue(ctx, streamKey{}, conn)
}

// serveInside serves a request that came through a CONNECT.
func (g *Gateway) serveInside(w http.ResponseWriter, r *http.Request) {
	s := r.Context().Value(streamKey{}).(*stream)
	if s.refused != nil {
		w.Header().Set("Connection", "close") // the next connection is decided afresh
		fail(w, s.refused)
		return
	}
	scheme := "http"
	if r.TLS != nil {
		scheme = "https"
	}
	g.serveRequest(w, r, s.passage, scheme)
}

// checkHost refuses a request that names another server than the one whose permit it travels under.
func checkHost(r *http.Request, target canonical.Target) error {
	if named, err := canonical.ParseTarget(r.Host, target.Port); r.Host != "" && (err != nil || named != target) {
		return fmt.Errorf("the request's host %q differs from that of its CONNECT", r.Host)
	}
	return nil
}

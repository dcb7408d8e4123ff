package upstream

import (
	"context"
	"crypto/tls"
	"errors"
	"net"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"sync/atomic"
	"time"
)

const (
	maxIdlePerHop  = 64
	idleTimeout    = 60 * time.Second
	maxReplyHeader = 1 << 20
)

// ErrStale says that a kept connection closed with no reply, and that the request is of a kind that is
// safe to send again. The server may have seen it, so the next try needs a permit of its own.
var ErrStale = errors.New("the server closed a kept connection without a reply")

// attempt follows one request through net/http, which would otherwise resend it unasked.
type attempt struct{ conn atomic.Pointer[net.Conn] }

// triedOnHTTP1 leaves out HTTP/2, which is resent only when the server says that it did not act on the stream.
func (a *attempt) triedOnHTTP1() bool {
	conn := a.conn.Load()
	if conn == nil {
		return false
	}
	secure, ok := (*conn).(*tls.Conn)
	return !ok || secure.ConnectionState().NegotiatedProtocol != "h2"
}

type attemptKey struct{}

// Send sends a request over a hop, at most once. When it fails, maybeSent is false only if no
// connection was ever given the request.
func (n *Network) Send(hop Hop, r *http.Request) (reply *http.Response, maybeSent bool, err error) {
	a := &attempt{}
	ctx := httptrace.WithClientTrace(context.WithValue(r.Context(), attemptKey{}, a), &httptrace.ClientTrace{
		GotConn: func(info httptrace.GotConnInfo) { a.conn.Store(&info.Conn) },
	})
	reply, err = n.pool(hop).RoundTrip(r.WithContext(ctx))
	return reply, a.conn.Load() != nil, err
}

func (n *Network) pool(hop Hop) *http.Transport {
	if transport, ok := n.pools.Get(hop); ok {
		return transport
	}
	transport := &http.Transport{
		// net/http calls Proxy before each try, which makes it the place to stop a second one.
		Proxy: func(r *http.Request) (*url.URL, error) {
			if r.Context().Value(attemptKey{}).(*attempt).triedOnHTTP1() {
				return nil, ErrStale
			}
			return hop.Proxy, nil
		},
		DialContext: func(ctx context.Context, network, address string) (net.Conn, error) {
			if hop.Proxy != nil {
				return n.Dial(ctx, network, address)
			}
			return n.dialHop(ctx, hop)
		},
		TLSClientConfig:        &tls.Config{RootCAs: n.roots(), ClientSessionCache: tls.NewLRUClientSessionCache(1)},
		TLSHandshakeTimeout:    connectTimeout,
		ForceAttemptHTTP2:      true,
		HTTP2:                  &http.HTTP2Config{SendPingTimeout: 30 * time.Second}, // finds connections that died in a laptop's sleep
		DisableCompression:     true,
		MaxIdleConnsPerHost:    maxIdlePerHop,
		IdleConnTimeout:        idleTimeout,
		MaxResponseHeaderBytes: maxReplyHeader,
	}
	if earlier, raced, _ := n.pools.PeekOrAdd(hop, transport); raced {
		return earlier
	}
	return transport
}

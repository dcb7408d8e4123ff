// Package upstream is the gateway's side of the real network. It connects only to an address that it is
// given, never to a name that it looks up again, and says truthfully whether a request may have been sent.
package upstream

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"sync"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	"golang.org/x/net/http/httpproxy"
	"golang.org/x/net/proxy"

	"boxwood/services/canonical"
	"boxwood/services/config"
	"boxwood/services/connect"
)

const (
	connectTimeout = 15 * time.Second
	maxPools       = 256
)

// Network is how the gateway reaches servers. Tests replace Lookup and Dial.
type Network struct {
	Lookup func(ctx context.Context, network, host string) ([]netip.Addr, error)
	Dial   func(ctx context.Context, network, address string) (net.Conn, error)

	proxyFor func(*url.URL) (*url.URL, error)
	roots    func() *x509.CertPool
	pools    *lru.Cache[Hop, *http.Transport]
}

// New returns the real network. roots, in PEM, are trusted beside the system's.
func New(company httpproxy.Config, roots []byte) *Network {
	pools, _ := lru.NewWithEvict(maxPools, func(_ Hop, t *http.Transport) { t.CloseIdleConnections() }) // fails only for a size of 0
	return &Network{
		Lookup:   net.DefaultResolver.LookupNetIP,
		Dial:     (&net.Dialer{Timeout: connectTimeout}).DialContext,
		proxyFor: company.ProxyFunc(),
		pools:    pools,
		roots: sync.OnceValue(func() *x509.CertPool {
			pool, err := x509.SystemCertPool()
			if err != nil {
				pool = x509.NewCertPool()
			}
			pool.AppendCertsFromPEM(roots)
			return pool
		}),
	}
}

// Hop is one way to a server.
type Hop struct {
	canonical.Target
	Address netip.Addr // not valid when the operator's proxy resolves the name
	Proxy   *url.URL   // the operator's, or nil
}

func (n *Network) proxy(server *url.URL) (*url.URL, error) {
	if server.Hostname() == config.HostLoopback {
		return nil, nil
	}
	return n.proxyFor(server)
}

// Resolve looks a name up, once, and returns the ways to try, in order.
func (n *Network) Resolve(ctx context.Context, scheme string, target canonical.Target) ([]Hop, error) {
	company, err := n.proxy(&url.URL{Scheme: scheme, Host: target.String()})
	if err != nil {
		return nil, err
	}
	literal, _ := netip.ParseAddr(target.Host)
	addresses := []netip.Addr{literal}
	if target.Host == config.HostLoopback {
		addresses = []netip.Addr{netip.AddrFrom4([4]byte{127, 0, 0, 1}), netip.IPv6Loopback()}
	} else if company == nil && !literal.IsValid() {
		if addresses, err = n.Lookup(ctx, "ip", target.Host); err != nil {
			return nil, err
		}
	}
	hops := make([]Hop, len(addresses))
	for i, address := range addresses {
		hops[i] = Hop{Target: target, Address: address.Unmap(), Proxy: company}
	}
	// Addresses are tried one at a time, and IPv6 is the likelier to hang.
	slices.SortStableFunc(hops, func(a, b Hop) int { return cmp.Compare(a.Address.BitLen(), b.Address.BitLen()) })
	return hops, nil
}

// UnreachableError says that no connection was made, so that another address may be tried.
type UnreachableError struct{ error }

func (e UnreachableError) Unwrap() error { return e.error }

func (n *Network) dialHop(ctx context.Context, hop Hop) (net.Conn, error) {
	conn, err := n.Dial(ctx, "tcp", netip.AddrPortFrom(hop.Address, uint16(hop.Port)).String())
	if err != nil {
		return nil, UnreachableError{err}
	}
	return conn, nil
}

// Open returns a raw stream to a server.
func (n *Network) Open(ctx context.Context, hop Hop) (net.Conn, error) {
	company := hop.Proxy
	if company == nil {
		return n.dialHop(ctx, hop)
	}
	port := cmp.Or(company.Port(), map[string]string{"http": "80", "https": "443"}[company.Scheme], "1080")
	conn, err := n.Dial(ctx, "tcp", net.JoinHostPort(company.Hostname(), port))
	if err != nil {
		return nil, err
	}
	if company.Scheme == "https" {
		conn = tls.Client(conn, &tls.Config{RootCAs: n.roots(), ServerName: company.Hostname()})
	}
	giveUp := time.AfterFunc(connectTimeout, func() { _ = conn.Close() })
	defer giveUp.Stop()
	stream, err := through(conn, company, hop.String())
	if err != nil {
		_ = conn.Close()
		return nil, fmt.Errorf("the operator's proxy refused: %w", err)
	}
	return stream, nil
}

// OwnClient is for the gateway's own calls, to URLs that the operator wrote. It follows no redirect.
func (n *Network) OwnClient() *http.Client {
	transport := sync.OnceValue(func() *http.Transport {
		return &http.Transport{
			TLSClientConfig: &tls.Config{RootCAs: n.roots()}, DisableKeepAlives: true,
			Proxy: func(r *http.Request) (*url.URL, error) { return n.proxy(r.URL) },
			DialContext: func(ctx context.Context, network, address string) (net.Conn, error) {
				if host, port, _ := net.SplitHostPort(address); host == config.HostLoopback {
					address = net.JoinHostPort("127.0.0.1", port)
				}
				return n.Dial(ctx, network, address)
			},
		}
	})
	return &http.Client{
		Transport:     roundTripper(func(r *http.Request) (*http.Response, error) { return transport().RoundTrip(r) }),
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
}

type roundTripper func(*http.Request) (*http.Response, error)

func (f roundTripper) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }

// through asks the proxy on conn for a stream to a target.
func through(conn net.Conn, company *url.URL, target string) (net.Conn, error) {
	if company.Scheme == "http" || company.Scheme == "https" {
		return connect.Through(conn, company, target, http.Header{})
	}
	socks, err := proxy.FromURL(company, dialled{conn})
	if err != nil {
		return nil, err
	}
	// DialContext would wrap the connection, and hide its CloseWrite.
	return socks.Dial("tcp", target)
}

type dialled struct{ conn net.Conn }

func (d dialled) Dial(string, string) (net.Conn, error) { return d.conn, nil }

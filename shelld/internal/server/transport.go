package server

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"boxwood/bus"
	"boxwood/shelld/internal/shell"
)

// newTransport goes through the gateway to everything but the box's own loopback.
func newTransport(setup *bus.ShelldSetup) *http.Transport {
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(setup.Authority)
	return &http.Transport{
		Proxy: func(request *http.Request) (*url.URL, error) {
			switch {
			case shell.IsLoopback(request.URL.Hostname()):
				return nil, nil
			case setup.Proxy == "":
				return nil, errors.New("this box has no gateway")
			}
			return url.Parse(setup.Proxy)
		},
		DialContext:        dial,
		TLSClientConfig:    &tls.Config{RootCAs: roots},
		DisableCompression: true,
		IdleConnTimeout:    30 * time.Second,
	}
}

// dial knows localhost by itself, since the sandbox has no resolver.
func dial(ctx context.Context, network, address string) (net.Conn, error) {
	var dialer net.Dialer
	port, local := strings.CutPrefix(address, "localhost:")
	if !local {
		return dialer.DialContext(ctx, network, address)
	}
	conn, err := dialer.DialContext(ctx, network, "127.0.0.1:"+port)
	if err != nil {
		if conn, err := dialer.DialContext(ctx, network, "[::1]:"+port); err == nil {
			return conn, nil
		}
	}
	return conn, err
}

package server

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"net/http"
	"net/url"
	"time"

	"boxwood/bus"
)

// newTransport goes through the gateway to everything but the box's own loopback.
func newTransport(setup *bus.ShelldSetup) *http.Transport {
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(setup.Authority)
	return &http.Transport{
		Proxy: func(request *http.Request) (*url.URL, error) {
			switch host := request.URL.Hostname(); {
			case host == "localhost" || host == "127.0.0.1" || host == "::1":
				return nil, nil
			case setup.Proxy == "":
				return nil, errors.New("this box has no gateway")
			}
			return url.Parse(setup.Proxy)
		},
		TLSClientConfig:    &tls.Config{RootCAs: roots},
		DisableCompression: true,
		IdleConnTimeout:    30 * time.Second,
	}
}

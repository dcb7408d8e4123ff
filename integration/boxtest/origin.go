package boxtest

import (
	"net/http"
	"path/filepath"

	"boxwood/services/mockorigin"
)

// An Origin is an HTTPS server on the host's loopback.
type Origin = mockorigin.Origin

// Serve starts an Origin that the box's gateway trusts.
func (b *Box) Serve(handler http.Handler) *Origin {
	b.T.Helper()
	origin, err := mockorigin.Start(handler)
	Must(b.T, err)
	b.T.Cleanup(func() {
		origin.CloseClientConnections()
		origin.Close()
	})
	roots := filepath.Join(b.Home, "origin-roots.pem")
	b.Write(roots, string(origin.Roots))
	b.Env = append(b.Env, "SSL_CERT_FILE="+roots)
	return origin
}

package daemons

import (
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"

	"golang.org/x/net/http/httpproxy"

	"boxwood/bus"
	"boxwood/launcher/internal/secrets"
	"boxwood/launcher/internal/trust"
	"boxwood/services/config"
	"boxwood/services/link"
	"boxwood/services/sandbox"
)

func init() { Register("egressd", makeEgressd) }

func makeEgressd(b *Box) (*Daemon, error) {
	c := b.Config
	gateway, err := newGatewayAccess(b)
	if err != nil {
		return nil, err
	}
	listeners := map[string]*os.File{}
	if listeners[bus.ProxyListener], gateway.port, err = b.Listen(0); err != nil {
		return nil, err
	}
	for _, tunnel := range c.Tunnels {
		if listeners[tunnel.Caller()], _, err = b.Listen(tunnel.Listen); err != nil {
			return nil, c.Refuse("tunnel."+tunnel.Name, fmt.Sprintf("cannot listen on port %d (%v); set another port", tunnel.Listen, err))
		}
	}
	// A request passes through several goroutines in turn. A second thread adds a wake-up to each step, and one
	// can carry some gigabits a second.
	reads, env := networkReads, []string{"GOMAXPROCS=1"}
	if folders := os.Getenv("SSL_CERT_DIR"); folders != "" {
		reads, env = append(filepath.SplitList(folders), reads...), append(env, "SSL_CERT_DIR="+folders)
	}
	return &Daemon{
		Profile: sandbox.Profile{
			Network: sandbox.HostNetwork,
			Grants:  append(sandbox.IfPresent(sandbox.Read, reads...), sandbox.Grant{Path: gateway.Dir, Access: sandbox.Read | sandbox.Write}),
		},
		Env:       env,
		Listeners: listeners,
		Furnish:   gateway.furnish,
		Services: map[bus.Service]func(bus.Identity, *link.Conn){
			bus.ServiceSecrets: secrets.NewKeeper(c, filepath.Join(b.Binaries, "box-secret")).Serve,
		},
		Setup: func() (any, error) {
			setup, err := gateway.EgressdSetup, error(nil)
			if file := os.Getenv("SSL_CERT_FILE"); file != "" {
				if setup.Roots, err = os.ReadFile(file); err != nil {
					err = fmt.Errorf("SSL_CERT_FILE: %w; correct the variable, or unset it", err)
				}
			}
			return setup, err
		},
	}, nil
}

// newGatewayAccess makes what must exist before egressd does, and outlast its restarts.
func newGatewayAccess(b *Box) (g *gatewayAccess, err error) {
	c, company := b.Config, httpproxy.FromEnvironment()
	g = &gatewayAccess{
		routes: c.Routes(), trust: filepath.Join(c.BoxDir, "trust"), tunnel: filepath.Join(b.Binaries, "box-tunnel"),
		EgressdSetup: bus.EgressdSetup{
			Routes: c.Egress, Servers: map[string]config.Egress{}, Tunnels: c.Tunnels, Passwords: map[string]string{},
			HTTPProxy: company.HTTPProxy, HTTPSProxy: company.HTTPSProxy, NoProxy: company.NoProxy, Dir: secrets.Dir(c),
		},
	}
	for _, server := range c.Servers {
		if server.Route != nil {
			g.Servers[server.Name] = *server.Route
		}
	}
	for _, process := range c.Processes() {
		g.Passwords[process.Caller] = rand.Text()
	}
	if g.Variables, err = secrets.Variables(c); err != nil {
		return nil, err
	}
	if err = os.MkdirAll(g.Dir, 0o700); err != nil {
		return nil, err
	}
	if g.Placeholders, err = secrets.Placeholders(g.routes, g.Dir); err != nil {
		return nil, err
	}
	g.CACertificate, g.CAKey, err = trust.Write(g.trust, c.Name, insideOr(g.tunnel))
	return g, err
}

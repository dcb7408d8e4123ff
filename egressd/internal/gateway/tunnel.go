package gateway

import (
	"context"
	"fmt"
	"io"
	"net"

	"boxwood/bus"
	"boxwood/egressd/internal/upstream"
	"boxwood/services/accept"
	"boxwood/services/canonical"
	"boxwood/services/config"
	"boxwood/services/connect"
	"boxwood/services/vocabulary"
)

// tunnel is a stream that the gateway cannot read, which takes a permit of its own.
type tunnel struct {
	server net.Conn
	permit *permit
}

func (g *Gateway) openTunnel(ctx context.Context, p *passage) (t *tunnel, err error) {
	t = &tunnel{}
	if t.permit, err = g.askOver(ctx, p, p.act(vocabulary.NetTunnel)); err != nil {
		return nil, err
	}
	err = g.overHops(ctx, t.permit, func(hop upstream.Hop) (err error) {
		t.server, err = g.network.Open(ctx, hop)
		return err
	})
	if err != nil {
		_ = t.permit.end(bus.NotDone) // there is no result to withhold
		return nil, fmt.Errorf("cannot reach %s: %w", p.target, err)
	}
	if err := t.permit.end(happened(0)); err != nil {
		t.server.Close()
		return nil, err
	}
	return t, nil
}

// relay returns when both sides have ended, or the permit no longer stands. It closes both.
func (t *tunnel) relay(ctx context.Context, client net.Conn) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	connect.RelayWith(client, t.server, func(server io.Writer, client io.Reader) error {
		return checked(client)(ctx, t.permit.flow(), server)
	})
}

// Forward makes each connection to a [tunnel] table's port a tunnel, until the listener is closed.
func (g *Gateway) Forward(listener net.Listener, table config.Tunnel) error {
	accept.All(limited(listener), func(client net.Conn) {
		defer client.Close()
		ctx, p := context.Background(), &passage{caller: table.Caller(), target: canonical.Target{Host: table.Host, Port: table.Port}}
		if g.open(ctx, p, "https") != nil {
			return
		}
		if t, err := g.openTunnel(ctx, p); err == nil {
			t.relay(ctx, client)
		}
	})
	return net.ErrClosed
}

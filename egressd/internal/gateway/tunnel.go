package gateway

import (
	"context"
	"errors"
	"fmt"
	"net"
	"time"

	"boxwood/bus"
	"boxwood/egressd/internal/upstream"
	"boxwood/services/canonical"
	"boxwood/services/config"
	"boxwood/services/connect"
	"boxwood/services/vocabulary"
)

// tunnel opens a stream that the gateway cannot read, which takes a permit of its own.
func (g *Gateway) tunnel(ctx context.Context, p *passage) (server net.Conn, err error) {
	permits, err := g.ask(ctx, p.act(vocabulary.NetTunnel))
	if err != nil {
		return nil, err
	}
	err = g.overHops(ctx, p, int(p.current.Load()), func(hop upstream.Hop) (err error) {
		server, err = g.network.Open(ctx, hop)
		return err
	})
	if err != nil {
		_ = g.mediator.Report(bus.NotDone(permits[0])) // there is no result to withhold
		return nil, fmt.Errorf("cannot reach %s: %w", p.target, err)
	}
	if err := g.mediator.Report(bus.Happened(permits[0], vocabulary.Output{})); err != nil {
		server.Close()
		return nil, unrecorded(err)
	}
	return server, nil
}

// Forward makes each connection to a [tunnel] table's port a tunnel, until the listener is closed.
func (g *Gateway) Forward(listener net.Listener, table config.Tunnel) error {
	listener = limited(listener)
	for {
		client, err := listener.Accept()
		if errors.Is(err, net.ErrClosed) {
			return err
		} else if err != nil { // out of descriptors, for now
			time.Sleep(100 * time.Millisecond)
			continue
		}
		go func() {
			defer client.Close()
			ctx, p := context.Background(), &passage{caller: table.Caller(), target: canonical.Target{Host: table.Host, Port: table.Port}}
			if g.open(ctx, p, "https") != nil {
				return
			}
			if server, err := g.tunnel(ctx, p); err == nil {
				connect.Relay(client, server)
			}
		}()
	}
}

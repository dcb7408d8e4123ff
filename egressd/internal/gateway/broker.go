package gateway

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"sync"
	"sync/atomic"

	"boxwood/bus"
	"boxwood/services/httpwire"
	"boxwood/services/link"
)

// throughBroker gives a request for an MCP server to mcpd, which decides its frame. mcpd has no network:
// it sends what it permits back to the gateway, which knows only this one URL to send it to.
func (x *exchange) throughBroker(ctx context.Context) (reply *http.Response, maybeSent bool, err error) {
	front, back, err := x.broker.handOver(bus.RemoteExchange{Server: x.route.server, Caller: x.passage.caller})
	if err != nil {
		return nil, false, fmt.Errorf("cannot reach mcpd: %w", err)
	}
	context.AfterFunc(ctx, func() { _, _ = front.Close(), back.Close() })
	var sent atomic.Bool
	own := *x // the broker may outlast this attempt
	go own.serveBroker(ctx, back, &sent)

	request := x.request.Clone(ctx)
	if x.held != nil {
		withBody(request, x.held)
	}
	go func() { _ = request.Write(front) }() // mcpd may refuse before it has read all; a failure shows in the reply
	if reply, err = http.ReadResponse(bufio.NewReader(front), request); err != nil {
		// mcpd may have passed the request on as it fell.
		return nil, true, fmt.Errorf("mcpd gave no reply: %w", err)
	}
	dropHopByHop(reply.Header)
	reply.Body = struct {
		io.Reader
		io.Closer
	}{reply.Body, front} // the body's own Close would wait for the end of a stream
	return reply, sent.Load(), nil
}

// broker is the link to mcpd, which is kept from one exchange to the next.
type broker struct {
	dial func(bus.Service) (*link.Conn, error)
	mu   sync.Mutex
	conn *link.Conn
}

func (b *broker) handOver(exchange bus.RemoteExchange) (front, back *link.Conn, err error) {
	front, farFront, err := link.Pair()
	if err != nil {
		return nil, nil, err
	}
	defer farFront.Close()
	back, farBack, err := link.Pair()
	if err != nil {
		front.Close()
		return nil, nil, err
	}
	defer farBack.Close()
	if err := b.send(exchange, farFront, farBack); err != nil {
		_, _ = front.Close(), back.Close()
		return nil, nil, err
	}
	return front, back, nil
}

func (b *broker) send(exchange bus.RemoteExchange, sockets ...*os.File) (err error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.conn != nil {
		if b.conn.Send(exchange, sockets...) == nil {
			return nil
		}
		b.conn.Close() // mcpd has restarted
	}
	if b.conn, err = b.dial(bus.ServiceFrames); err != nil {
		return err
	}
	return b.conn.Send(exchange, sockets...)
}

// serveBroker sends mcpd's requests to the server, one after another.
func (x *exchange) serveBroker(ctx context.Context, back net.Conn, sent *atomic.Bool) {
	defer back.Close()
	for requests := bufio.NewReader(back); ; {
		asked, err := http.ReadRequest(requests)
		if err != nil {
			return
		}
		reply, err := x.sendFor(ctx, asked, sent)
		if err != nil {
			reply = replyTo(x.scrubbed(err))
		}
		if httpwire.WriteResponse(back, reply) != nil {
			return
		}
	}
}

func (x *exchange) sendFor(ctx context.Context, asked *http.Request, sent *atomic.Bool) (*http.Response, error) {
	body, err := x.spool.Hold(asked.Body, maxSpooled)
	if err != nil {
		return nil, err
	}
	context.AfterFunc(ctx, body.Close)
	request := x.request.Clone(ctx)
	request.Header, request.Trailer = x.headerFor(asked.Header), nil
	earlier := sent.Swap(true) // mcpd may give up and answer while this is in flight
	reply, maybeSent, err := x.send(request, body)
	if sent.Store(earlier || maybeSent); err != nil {
		return nil, err
	}
	return x.clean(reply)
}

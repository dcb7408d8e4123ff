package gateway

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"sync/atomic"

	"boxwood/bus"
	"boxwood/services/link"
)

// throughBroker gives a request for an MCP server to mcpd, which decides its frame. mcpd has no network:
// it sends what it permits back to the gateway, which knows only this one URL to send it to.
func (x *exchange) throughBroker(ctx context.Context) (reply *http.Response, maybeSent bool, err error) {
	front, back, err := x.handOver()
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

func (x *exchange) handOver() (front, back *link.Conn, err error) {
	broker, err := x.dial(bus.ServiceFrames)
	if err != nil {
		return nil, nil, err
	}
	defer broker.Close()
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
	if err := broker.Send(bus.RemoteExchange{Server: x.route.server, Caller: x.passage.caller}, farFront, farBack); err != nil {
		_, _ = front.Close(), back.Close()
		return nil, nil, err
	}
	return front, back, nil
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
			reply = replyTo(fmt.Errorf("%s", x.secrets.spellings().String(err.Error())))
		}
		reply.ProtoMajor, reply.ProtoMinor, reply.Status, reply.Close, reply.TransferEncoding = 1, 1, "", false, nil
		if reply.ContentLength < 0 {
			reply.TransferEncoding = []string{"chunked"}
		}
		if reply.Write(back) != nil {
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

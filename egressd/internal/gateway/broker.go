package gateway

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"sync/atomic"

	"boxwood/bus"
)

// brokered is an exchange that is in mcpd's hands.
type brokered struct {
	exchange // a copy, since mcpd may outlast the attempt
	ctx      context.Context
	sent     atomic.Bool
}

// throughBroker gives a request for an MCP server to mcpd, which decides its frame. mcpd has no network:
// it sends what it permits back to the gateway, which knows only this one URL to send it to.
func (x *exchange) throughBroker(ctx context.Context) (reply *http.Response, maybeSent bool, err error) {
	b := &brokered{exchange: *x, ctx: ctx}
	l, err := x.lines.take(bus.RemoteLine{Server: x.route.server, Caller: x.passage.caller}, b)
	if err != nil {
		return nil, false, fmt.Errorf("cannot reach mcpd: %w", err)
	}
	body := &brokeredBody{line: l, stop: context.AfterFunc(ctx, l.close)}
	request := x.request.WithContext(ctx)
	x.setBody(request, x.whole())
	// A failure to write shows in the reply.
	if body.small = x.rest == nil && x.held.Size() <= smallBody; body.small {
		_ = request.Write(l.front)
	} else {
		go func() { // mcpd may refuse before it has read all
			if request.Write(l.front) != nil {
				_ = l.front.CloseWrite() // else it would wait for the rest
			}
		}()
	}
	if reply, err = http.ReadResponse(l.replies, request); err != nil {
		// mcpd may have passed the request on as it fell.
		return nil, true, fmt.Errorf("mcpd gave no reply: %w", err)
	}
	dropHopByHop(reply.Header)
	body.Reader, reply.Body = reply.Body, body
	return reply, b.sent.Load(), nil
}

// brokeredBody gives its line back. The reply's own Close would wait for the end of a stream.
type brokeredBody struct {
	io.Reader
	line         *line
	stop         func() bool
	small, ended bool
}

func (b *brokeredBody) Read(p []byte) (int, error) {
	n, err := b.Reader.Read(p)
	b.ended = err == io.EOF
	return n, err
}

func (b *brokeredBody) Close() error {
	if b.line == nil { // it may be another's by now
		return nil
	}
	if b.small && b.ended && b.line.ready() && b.stop() {
		b.line.release()
	} else {
		b.line.close()
	}
	b.line = nil
	return nil
}

// answer sends one of mcpd's requests to the server.
func (b *brokered) answer(asked *http.Request) *http.Response {
	reply, err := b.sendFor(asked)
	if err != nil {
		reply = replyTo(b.scrubbed(err))
		reply.Request = asked // a HEAD gets no body
	}
	return reply
}

func (b *brokered) sendFor(asked *http.Request) (*http.Response, error) {
	body, err := b.spool.Hold(asked.Body, maxSpooled)
	if err != nil {
		return nil, err
	}
	context.AfterFunc(b.ctx, body.Close)
	request := b.request.WithContext(b.ctx)
	request.Header, request.Trailer = b.headerFor(asked.Header), nil
	earlier := b.sent.Swap(true) // mcpd may give up and answer while this is in flight
	reply, maybeSent, err := b.send(request, body)
	if b.sent.Store(earlier || maybeSent); err != nil {
		return nil, err
	}
	return b.clean(reply)
}

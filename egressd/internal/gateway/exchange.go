package gateway

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"boxwood/bus"
	"boxwood/egressd/internal/httpsig"
	"boxwood/egressd/internal/spool"
	"boxwood/egressd/internal/upstream"
)

// afterHangUp is how long a request goes on without its client, so that the history gets its true outcome.
const afterHangUp = 10 * time.Second

func (g *Gateway) serveRequest(w http.ResponseWriter, r *http.Request, p *passage, scheme string) {
	ctx, cancel := context.WithCancel(context.WithoutCancel(r.Context()))
	defer cancel()
	answered := make(chan struct{})
	defer context.AfterFunc(r.Context(), func() {
		select {
		case <-answered:
		case <-time.After(afterHangUp):
		}
		cancel()
	})()

	x := &exchange{Gateway: g, passage: p}
	defer func() {
		if x.held != nil {
			x.held.Close()
		}
	}()
	reply, err := x.run(ctx, r, scheme)
	close(answered)
	switch {
	case err != nil:
		fail(w, x.scrubbed(err))
	case reply.StatusCode == http.StatusSwitchingProtocols:
		x.relayWebSocket(ctx, w, reply)
	default:
		if x.rest != nil { // the server may answer while the body is still on its way
			_ = http.NewResponseController(w).EnableFullDuplex()
		}
		deliver(w, reply)
	}
}

// scrubbed is for a transport's error, which can quote the server.
func (x *exchange) scrubbed(err error) error {
	if _, refused := errors.AsType[refusal](err); refused {
		return err
	}
	return errors.New(x.secrets.spellings().String(err.Error()))
}

// run returns a reply that is fit for the agent.
func (x *exchange) run(ctx context.Context, r *http.Request, scheme string) (*http.Response, error) {
	if x.passage.hops == nil {
		if err := x.open(ctx, x.passage, scheme); err != nil {
			return nil, err
		}
	}
	if err := x.prepare(ctx, r, scheme); err != nil {
		return nil, err
	}
	reply, err := x.attempt(ctx)
	if x.worthAnother(ctx, reply, err) {
		if err == nil {
			reply.Body.Close()
		}
		reply, err = x.attempt(ctx)
	}
	if err != nil || x.route.server != "" { // what comes from mcpd was cleaned on its way there
		return reply, err
	}
	return x.clean(reply)
}

// worthAnother reports whether a request failed only for a stale connection, or a secret that has since rotated.
func (x *exchange) worthAnother(ctx context.Context, reply *http.Response, err error) bool {
	if err != nil {
		return x.rest == nil && errors.Is(err, upstream.ErrStale)
	}
	if binding := x.route.secret; reply.StatusCode == http.StatusUnauthorized && binding != nil && binding.Rotates() {
		next, err := binding.Current(ctx, x.credential.Value)
		return x.rest == nil && err == nil && next.Value != x.credential.Value
	}
	return false
}

// attempt asks, sends and reports.
func (x *exchange) attempt(ctx context.Context) (*http.Response, error) {
	var err error
	if x.permit, err = x.askOver(ctx, x.passage, x.act); err != nil {
		return nil, err
	}
	var reply *http.Response
	var maybeSent bool
	if x.route.secret != nil {
		x.credential, err = x.route.secret.Current(ctx, "")
	}
	switch {
	case err != nil:
		err = fmt.Errorf("the secret for %s is not available: %w", x.passage.target, err)
	case x.route.server != "":
		reply, maybeSent, err = x.throughBroker(ctx)
	default:
		reply, maybeSent, err = x.send(x.request.WithContext(ctx), x.whole())
	}
	outcome := bus.Unsure
	if !maybeSent {
		outcome = bus.NotDone
	} else if err == nil {
		outcome = happened(reply.StatusCode)
	}
	if unreported := x.permit.end(outcome); unreported != nil {
		if err == nil {
			reply.Body.Close()
		}
		return nil, unreported
	}
	return reply, err
}

// send adds the secret and the signature to a permitted request, and sends it. body is nil when it streams.
func (x *exchange) send(r *http.Request, body *spool.Body) (reply *http.Response, maybeSent bool, err error) {
	if x.setBody(r, body); x.route.Sign || x.route.secret != nil {
		r = r.Clone(r.Context())
	}
	if x.route.Sign {
		httpsig.Sign(r, x.identity, x.route.SignatureAgent, time.Now())
	}
	if x.route.secret != nil {
		if err := x.route.secret.Attach(r, x.credential, body.Open); err != nil {
			return nil, false, err
		}
	}
	err = x.overHops(r.Context(), x.permit, func(hop upstream.Hop) (err error) {
		var sent bool
		if reply, sent, err = x.network.Send(hop, r); err != nil {
			x.setBody(r, body) // for the next address: net/http has closed this one
		}
		maybeSent = maybeSent || sent
		return err
	})
	switch refused, cutOff := errors.AsType[refusal](err); {
	case cutOff:
		err = refused
	case err != nil && maybeSent:
		err = fmt.Errorf("no reply from %s: %w", x.passage.target, err)
	case err != nil:
		err = fmt.Errorf("cannot reach %s: %w", x.passage.target, err)
	}
	return reply, maybeSent, err
}

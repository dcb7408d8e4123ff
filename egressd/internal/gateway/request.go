package gateway

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"golang.org/x/net/http/httpguts"

	"boxwood/bus"
	"boxwood/egressd/internal/spool"
	"boxwood/services/canonical"
	"boxwood/services/vocabulary"
)

const (
	maxPathBytes   = 16 << 10
	maxMethodBytes = 32

	messageMethod    = "WS"
	traceparentBytes = 55
)

// exchange is one request, in the form that is decided and sent.
type exchange struct {
	*Gateway
	passage *passage
	route   *route
	secrets secrets

	act       vocabulary.Act
	request   *http.Request // without the secret
	held      *spool.Body   // the body, or the start of one that streams
	rest      sender        // nil when held is all
	webSocket bool

	permit     *permit
	credential bus.Credential
}

// prepare reads a request, and refuses one that no rule could permit.
func (x *exchange) prepare(ctx context.Context, r *http.Request, scheme string) error {
	x.act = x.passage.act(vocabulary.HTTPRequest)
	if parent := r.Header.Get("Traceparent"); len(parent) == traceparentBytes {
		x.act.Traceparent = parent
	}
	in := &x.act.Input
	in.Method, in.Intercepted, in.BodyBytes = strings.ToUpper(r.Method[:min(len(r.Method), maxMethodBytes+1)]), scheme == "https", max(r.ContentLength, 0)
	if err := x.canonicalise(r, scheme); err != nil {
		return x.refuse(ctx, x.act, requestFloor, err.Error())
	}
	if err := x.checkSecret(); err != nil {
		return x.refuse(ctx, x.act, secretFloor, err.Error())
	}
	if err := x.readBody(r); err != nil {
		return x.refuse(ctx, x.act, requestFloor, err.Error())
	}
	return nil
}

func (x *exchange) canonicalise(r *http.Request, scheme string) (err error) {
	in, target := &x.act.Input, x.passage.target
	if in.Method == http.MethodConnect || in.Method == messageMethod || len(in.Method) > maxMethodBytes {
		return fmt.Errorf("%s is not a method that the gateway sends", in.Method)
	}
	// RawPath is the path as it was sent, unless that is how net/url would spell it anyway.
	sent := r.URL.RawPath
	if sent == "" {
		sent = r.URL.EscapedPath()
	}
	if len(sent) > maxPathBytes {
		return fmt.Errorf("the path is longer than %d bytes", maxPathBytes)
	}
	if in.Path, err = canonical.Path(sent); err != nil {
		return err
	}
	if err := checkHost(r, target); err != nil {
		return err
	}
	if strings.ContainsAny(r.URL.RawQuery, "# ") {
		return errors.New("the query holds a bare # or space, where servers differ on its end; escape it")
	}
	if x.route, err = x.routeOf(target, in.Path); err != nil {
		return err
	}
	address := &url.URL{Scheme: scheme, Host: target.Authority(defaultPorts[scheme]), RawPath: in.Path, RawQuery: r.URL.RawQuery}
	address.Path, _ = url.PathUnescape(in.Path) // it is canonical
	x.secrets = x.secretsOf(target)
	x.webSocket = in.Method == http.MethodGet && httpguts.HeaderValuesContainsToken(r.Header["Upgrade"], "websocket")
	if x.webSocket && x.route.server != "" {
		return errors.New("an MCP server is reached over Streamable HTTP, not WebSocket")
	}
	x.request = &http.Request{Method: in.Method, URL: address, Host: address.Host, Header: x.headerFor(r.Header)}
	return nil
}

// headerFor returns what is passed on of a client's header.
func (x *exchange) headerFor(sent http.Header) http.Header {
	header := sent.Clone()
	dropHopByHop(header)
	for _, name := range []string{"Content-Length", "Expect", "Host"} {
		header.Del(name)
	}
	if httpguts.HeaderValuesContainsToken(sent["Te"], "trailers") {
		header.Set("Te", "trailers")
	}
	if _, named := header["User-Agent"]; !named {
		header.Set("User-Agent", "") // else net/http adds its own
	}
	if x.readsReply() {
		header.Set("Accept-Encoding", "identity")
		header.Del("Grpc-Accept-Encoding")
	}
	if x.webSocket {
		header.Set("Connection", "Upgrade")
		header.Set("Upgrade", "websocket")
		header.Del("Sec-Websocket-Extensions") // compressed messages could be neither read nor scrubbed
	}
	return header
}

func dropHopByHop(header http.Header) {
	for _, names := range header["Connection"] {
		for name := range strings.SplitSeq(names, ",") {
			header.Del(strings.TrimSpace(name))
		}
	}
	for _, name := range []string{
		"Connection", "Keep-Alive", "Proxy-Authenticate", "Proxy-Authorization", "Proxy-Connection",
		"Te", "Trailer", "Transfer-Encoding", "Upgrade",
	} {
		delete(header, name)
	}
}

func (x *exchange) checkSecret() error {
	switch {
	case !x.route.Allows(x.passage.caller):
		return fmt.Errorf("[egress.%s] is for %s alone", x.route.Name, strings.Join(x.route.Callers, ", "))
	case (x.route.secret != nil || x.route.Sign) && x.request.URL.Scheme != "https":
		return errors.New("secrets and signatures travel over HTTPS only; use https://")
	case x.route.secret != nil:
		return x.route.secret.Check(x.request)
	}
	return nil
}

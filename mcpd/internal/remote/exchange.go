package remote

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"mime"
	"net/http"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/mark3labs/mcp-go/mcp"

	"boxwood/mcpd/internal/frame"
	"boxwood/mcpd/internal/session"
)

// exchange is one HTTP request of the agent's, and its reply.
type exchange struct {
	session    *session.Session
	hasSession bool
	caller     string
	request    *http.Request
	back       backSocket

	call       *session.Call // the relayed request, if the frame is one
	gaveUp     chan []byte
	resumable  bool           // the client can fetch the call's answer in a later exchange
	turnedAway *http.Response // the server's refusal of a frame of the session's own
}

func (x *exchange) respond(ctx context.Context, body []byte, err error) *http.Response {
	if err == nil && len(body) == 0 && x.request.Method != http.MethodPost {
		return x.relay(ctx, nil)
	}
	from := session.Origin{Caller: x.caller, Peer: x}
	f, frameErr := frame.FromClient(body)
	if err == nil {
		err = errors.Join(frameErr, checkEncoding(x.request.Header))
	}
	relay := true
	switch {
	case err != nil:
		err = x.session.Malformed(ctx, f, from, err)
	case !headersAgree(x.request.Header, f):
		refusal := x.session.Malformed(ctx, f, from, errors.New("the frame could be read two ways: its Mcp-Method or Mcp-Name header differs from its body"))
		refusal.Code, err = mcp.HEADER_MISMATCH, refusal
	case f.Method == "":
		err = x.session.Reply(ctx, f, from)
	case f.ID == nil:
		relay, err = x.session.Notify(ctx, f, from)
	default:
		err = x.decide(ctx, f, from)
	}
	refusal, refused := errors.AsType[*session.Refusal](err)
	switch {
	case refused && refusal.Code == mcp.INTERNAL_ERROR && x.turnedAway != nil:
		// The client needs the server's own status, to sign in or to start a new session.
		return x.turnedAway
	case refused:
		return refuse(f.ID, refusal)
	case err != nil || !relay:
		return &http.Response{StatusCode: http.StatusAccepted}
	}
	return x.relay(ctx, body)
}

func (x *exchange) decide(ctx context.Context, f frame.Frame, from session.Origin) error {
	call, err := x.session.Open(ctx, f, from)
	if err != nil {
		return err
	}
	if err = x.session.Decide(call, f, from); err == nil {
		x.call = call
	}
	return err
}

// finish gives a call that is still unanswered its outcome.
func (x *exchange) finish() {
	if x.call != nil && !x.resumable {
		x.session.Abandon(x.call)
	}
}

// checkEncoding refuses a body that the server would decode into something else.
func checkEncoding(header http.Header) error {
	for _, encoding := range header.Values("Content-Encoding") {
		if !strings.EqualFold(encoding, "identity") {
			return errors.New("the body must not be compressed")
		}
	}
	for _, value := range header.Values("Content-Type") {
		kind, params, err := mime.ParseMediaType(value)
		if charset := params["charset"]; err != nil || kind != jsonType || charset != "" && !strings.EqualFold(charset, "utf-8") {
			return errors.New("the body must be application/json, in UTF-8")
		}
	}
	return nil
}

// headersAgree checks the headers by which a server's front end may route a request.
func headersAgree(header http.Header, f frame.Frame) bool {
	for _, method := range header.Values(mcp.HeaderMethod) {
		if method != f.Method {
			return false
		}
	}
	member := "name"
	if mcp.MCPMethod(f.Method) == mcp.MethodResourcesRead {
		member = "uri"
	}
	for _, encoded := range header.Values(mcp.HeaderName) {
		if name, _ := mcp.DecodeHeaderValue(encoded); f.Params.Has(member) && name != f.Params.String(member) {
			return false
		}
	}
	return true
}

const (
	jsonType   = "application/json"
	streamType = "text/event-stream"
)

func refuse(id jsontext.Value, refusal *session.Refusal) *http.Response {
	response := jsonResponse(frame.Error(id, refusal.Code, refusal.Message))
	switch refusal.Code {
	case mcp.INTERNAL_ERROR:
		return response
	case frame.Denied:
		response.StatusCode = http.StatusForbidden
	default:
		response.StatusCode = http.StatusBadRequest
	}
	response.Header.Set("X-Strands-Box-Egress", "refused")
	return response
}

func jsonResponse(body []byte) *http.Response {
	return withBody(&http.Response{StatusCode: http.StatusOK, Header: http.Header{"Content-Type": {jsonType}}}, body)
}

func withBody(response *http.Response, body []byte) *http.Response {
	response.Body, response.ContentLength, response.TransferEncoding = io.NopCloser(bytes.NewReader(body)), int64(len(body)), nil
	return response
}

// readFrame reads a whole body. Past the limit, it returns the body's start and frame.ErrTooLarge.
func readFrame(body io.Reader, length int64) (data []byte, err error) {
	if 0 <= length && length <= frame.MaxBytes {
		data = make([]byte, length)
		_, err = io.ReadFull(body, data)
	} else {
		data, err = io.ReadAll(io.LimitReader(body, frame.MaxBytes+1))
	}
	switch {
	case err != nil:
		return nil, fmt.Errorf("the body was cut short: %w", err)
	case len(data) > frame.MaxBytes:
		return data[:4096], frame.ErrTooLarge
	}
	return data, nil
}

package remote

import (
	"bytes"
	"cmp"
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
)

func (x *exchange) roundTrip(header http.Header, body []byte) (*http.Response, error) {
	request := &http.Request{Method: x.request.Method, URL: x.request.URL, Host: x.request.Host, Header: header, ContentLength: int64(len(body))}
	if len(body) > 0 {
		request.Body = io.NopCloser(bytes.NewReader(body))
	}
	if _, set := header["User-Agent"]; !set {
		header.Set("User-Agent", "") // else Write adds Go's
	}
	header.Del("Expect")
	return x.back.roundTrip(request)
}

var errUnreachable = errors.New("the connection ended with no answer")

func isStream(response *http.Response) bool {
	kind, _, _ := mime.ParseMediaType(response.Header.Get("Content-Type"))
	return kind == streamType
}

// relay sends the agent's request on, and passes each frame of the reply through the session.
func (x *exchange) relay(ctx context.Context, body []byte) *http.Response {
	response, err := x.roundTrip(x.request.Header, body)
	switch {
	case err != nil:
		return x.failed(err)
	case isStream(response) && response.StatusCode/100 == 2:
		response.Body, response.ContentLength = io.NopCloser(x.filter(ctx, response.Body)), -1
		return response
	case x.call == nil:
		return response
	case response.StatusCode/100 != 2:
		// A status of 5xx may come after the work was done.
		if response.StatusCode >= 500 {
			x.session.Abandon(x.call)
		} else if err := x.session.Rejected(x.call); err != nil {
			return x.failed(err)
		}
		return response
	}
	answer, err := readFrame(response.Body, response.ContentLength)
	if err == nil {
		answer, err = x.session.FromServer(ctx, answer)
	}
	if err == nil && (answer == nil || x.session.Awaits(x.call)) {
		err = errors.New("its reply does not answer the request")
	}
	if err != nil {
		return x.failed(err)
	}
	return withBody(response, answer)
}

// failed is the reply when the server's cannot be relayed.
func (x *exchange) failed(cause error) *http.Response {
	if answer := x.fail(cause); answer != nil {
		return jsonResponse(answer)
	}
	response := jsonResponse(frame.Error(nil, mcp.INTERNAL_ERROR, x.session.Describe(cause.Error())))
	response.StatusCode = http.StatusBadGateway
	return response
}

// fail ends the call, and returns its error frame. That is nil if the call has had its answer.
func (x *exchange) fail(cause error) []byte {
	if x.call != nil {
		x.session.Fail(x.call, cause.Error())
	}
	select {
	case answer := <-x.gaveUp:
		return answer
	default:
		return nil
	}
}

// GiveUp implements session.Peer. Closing its stream is how a request is cancelled over HTTP.
func (x *exchange) GiveUp(_ jsontext.Value, answer []byte) {
	x.gaveUp <- answer
	x.back.hangUp()
}

// ToServer implements session.Peer, for a frame that goes ahead of the agent's or in its place. Its
// answer can come only in this reply, so it always returns an error, which counts if none came.
func (x *exchange) ToServer(ctx context.Context, data []byte) error {
	defer context.AfterFunc(ctx, x.back.hangUp)()
	header := x.request.Header.Clone()
	for name := range header {
		if name == mcp.HeaderName || strings.HasPrefix(name, mcp.HeaderParamPrefix) {
			header.Del(name)
		}
	}
	if method := frame.ObjectOf(data).String("method"); method != "" && header.Get(mcp.HeaderMethod) != "" {
		header.Set(mcp.HeaderMethod, method)
	}
	response, err := x.roundTrip(header, data)
	if err != nil {
		return err
	}
	if isStream(response) && response.StatusCode == http.StatusOK {
		_, err := io.Copy(io.Discard, x.filter(ctx, response.Body))
		return cmp.Or(err, errUnreachable)
	}
	body, err := readFrame(response.Body, response.ContentLength)
	if err != nil {
		return err
	}
	if response.StatusCode/100 != 2 {
		x.turnedAway = withBody(response, body)
		return fmt.Errorf("it answered with HTTP status %d", response.StatusCode)
	}
	_, err = x.session.FromServer(ctx, body)
	return cmp.Or(err, errUnreachable)
}

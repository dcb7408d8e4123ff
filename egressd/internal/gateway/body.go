package gateway

import (
	"bufio"
	"errors"
	"io"
	"net/http"

	"github.com/go-json-experiment/json"

	"boxwood/egressd/internal/fields"
	"boxwood/egressd/internal/spool"
	"boxwood/services/vocabulary"
)

const (
	// A body up to this size is read before the decision, so that a slow client holds no budget.
	smallBody = 256 << 10
	// A body up to this size is kept when its secret rotates, so that it can be sent again after a 401.
	resendableBody = 32 << 20
)

// readBody learns the body's true length and its fields. A large body that neither needs is left to stream.
func (x *exchange) readBody(r *http.Request) (err error) {
	binding := x.route.secret
	parse, limit := fields.Set(x.route.Fields).NeedsBody(x.request.Header), int64(maxSpooled)
	if parse {
		limit = fields.MaxBodyBytes
	}
	whole := parse || len(r.Trailer) > 0 || binding != nil && binding.NeedsBody(x.request)
	resend := binding != nil && binding.Rotates() && r.ContentLength <= resendableBody
	switch {
	case r.ContentLength < 0 && isCall(x.request.Header):
		err = x.readCall(r.Body, whole)
	case r.ContentLength > smallBody && !whole && !resend:
		x.rest, x.request.ContentLength = checked(r.Body), r.ContentLength
	case r.ContentLength > limit:
		err = spool.TooLargeError{Limit: limit}
	default:
		x.held, err = x.spool.Hold(r.Body, limit)
		x.request.Trailer = r.Trailer
	}
	if err != nil {
		return err
	}
	if x.held != nil {
		x.act.Input.BodyBytes = x.held.Size()
	}
	if !parse {
		return x.readFields(&x.act, x.request.Header, nil)
	} else if x.held.Size() > limit {
		return spool.TooLargeError{Limit: limit}
	}
	x.parsing <- struct{}{}
	defer func() { <-x.parsing }()
	body := make([]byte, x.held.Size())
	if _, err := io.ReadFull(x.held.Open(), body); err != nil {
		return err
	}
	return x.readFields(&x.act, x.request.Header, body)
}

func (x *exchange) readCall(body io.Reader, whole bool) (err error) {
	call := &messages{from: bufio.NewReader(body), spool: x.spool}
	var streams bool
	if x.held, streams, err = call.first(); !streams {
		return err
	}
	if whole {
		return errors.New("this gRPC call streams, and its fields, its trailers or an AWS signature need the whole body first; use a [tunnel]")
	}
	x.rest, x.request.ContentLength = call.sender(x.held), -1
	return nil
}

func (x *exchange) readFields(act *vocabulary.Act, header http.Header, body []byte) error {
	values, err := fields.Set(x.route.Fields).Read(header, x.request.URL.RawQuery, body)
	if len(values) > 0 {
		act.Input.Fields, err = json.Marshal(values, json.Deterministic(true))
	}
	return err
}

// whole returns the body, or nil if it streams.
func (x *exchange) whole() *spool.Body {
	if x.rest != nil {
		return nil
	}
	return x.held
}

// setBody gives a request a whole body, which can be read more than once, or with nil the one that streams.
func (x *exchange) setBody(r *http.Request, body *spool.Body) {
	if body == nil {
		r.Body = x.rest.open(r.Context(), x.permit)
		return
	}
	if r.ContentLength = body.Size(); r.ContentLength == 0 {
		r.Body, r.Trailer = nil, nil
		return
	}
	r.GetBody = func() (io.ReadCloser, error) { return io.NopCloser(body.Open()), nil }
	r.Body, _ = r.GetBody()
	if len(r.Trailer) > 0 {
		r.ContentLength = -1 // HTTP/1.1 has trailers only after chunks
	}
}

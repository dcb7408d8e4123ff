package gateway

import (
	"bufio"
	"context"
	"encoding/binary"
	"errors"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"boxwood/egressd/internal/spool"
)

// A call that has not ended this long after its header, or its first message, is waiting for the server.
const callPatience = 100 * time.Millisecond

// isCall reports whether a body is made of gRPC's messages, which the Connect protocol frames alike.
func isCall(header http.Header) bool {
	kind, _, _ := strings.Cut(header.Get("Content-Type"), "+")
	return kind == "application/grpc" || kind == "application/connect"
}

// messages reads the body of a call.
type messages struct {
	from   *bufio.Reader
	spool  *spool.Spool
	peeked chan error // while a wait is unfinished, from is its alone
}

var errWaiting = errors.New("the client is waiting")

// await returns nil when a message begins, and io.EOF when the body ends.
func (m *messages) await(patience <-chan time.Time) error {
	if m.peeked == nil {
		peeked := make(chan error, 1)
		m.peeked = peeked
		go func() {
			_, err := m.from.Peek(1)
			peeked <- err
		}()
	}
	select {
	case err := <-m.peeked:
		m.peeked = nil
		return err
	case <-patience:
		return errWaiting
	}
}

// hold reads the message that has begun: a byte of flags, a length, and that many bytes.
func (m *messages) hold() (*spool.Body, error) {
	prefix, err := m.from.Peek(5)
	if err != nil {
		return nil, errors.New("a gRPC message is cut short")
	}
	size := 5 + int64(binary.BigEndian.Uint32(prefix[1:]))
	if size > maxSpooled {
		return nil, spool.TooLargeError{Limit: maxSpooled}
	}
	return m.spool.Hold(io.LimitReader(m.from, size), size)
}

// first holds the first message, if one comes in time, and reports whether the body goes on after it.
func (m *messages) first() (held *spool.Body, streams bool, err error) {
	if err = m.await(time.After(callPatience)); err == nil {
		if held, err = m.hold(); err != nil {
			return nil, false, err
		}
		err = m.await(time.After(callPatience))
	} else {
		held, _ = m.spool.Hold(http.NoBody, 0) // an empty body takes no room
	}
	switch {
	case err == nil || errors.Is(err, errWaiting):
		return held, true, nil
	case errors.Is(err, io.EOF):
		return held, false, nil
	}
	held.Close()
	return nil, false, err
}

// sender sends the first message, which the request's permit covers. Each later one is a request of its own,
// and the call is also judged by all that it has sent, so that a limit on body_bytes holds.
func (m *messages) sender(first *spool.Body) sender {
	return func(ctx context.Context, f *flow, to io.Writer) error {
		if _, err := io.Copy(to, first.Open()); err != nil {
			return err
		}
		for {
			if err := m.await(nil); errors.Is(err, io.EOF) {
				return nil
			} else if err != nil {
				return err
			}
			if err := m.sendNext(ctx, f, to); err != nil {
				return err
			}
		}
	}
}

func (m *messages) sendNext(ctx context.Context, f *flow, to io.Writer) error {
	message, err := m.hold()
	if err != nil {
		return refusal{text: err.Error()}
	}
	defer message.Close()
	call := &f.acts[len(f.acts)-1]
	act := *call
	act.Input.BodyBytes, call.Input.BodyBytes = message.Size(), call.Input.BodyBytes+message.Size()
	if err := f.check(ctx, act); err != nil {
		return err
	}
	_, err = io.Copy(to, message.Open())
	return err
}

// refusedCall returns the trailers that end a gRPC reply whose request has been cut off, or nil.
func refusedCall(reply *http.Response, cause error) http.Header {
	const permissionDenied = "7"
	refused, ok := errors.AsType[refusal](cause)
	if !ok || !strings.HasPrefix(reply.Header.Get("Content-Type"), "application/grpc") {
		return nil
	}
	return http.Header{"Grpc-Status": {permissionDenied}, "Grpc-Message": {url.PathEscape(refused.text)}}
}

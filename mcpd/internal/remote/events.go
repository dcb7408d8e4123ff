package remote

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net"

	"boxwood/mcpd/internal/frame"
)

// events is a stream of server-sent events whose frames have passed through the session. Each event is
// written out again, so the client cannot find in it a frame that the session did not.
type events struct {
	ctx      context.Context
	exchange *exchange
	lines    *frame.Lines
	split    [][]byte    // the rest of a line that held carriage returns
	ready    net.Buffers // in pieces, so that a large frame is not copied
	ended    bool
}

var newline = []byte("\n")

func (x *exchange) filter(ctx context.Context, body io.Reader) io.Reader {
	return &events{ctx: ctx, exchange: x, lines: frame.NewLines(body)}
}

func (e *events) Read(buffer []byte) (int, error) {
	for len(e.ready) == 0 && !e.ended {
		if err := e.next(); err != nil {
			e.end(err)
		}
	}
	n, err := e.ready.Read(buffer)
	if !e.ended {
		err = nil // only the event is at its end
	}
	return n, err
}

// next reads one event.
func (e *events) next() error {
	var fields, data [][]byte
	for size := 0; ; {
		line, err := e.line()
		if size += len(line); err != nil {
			return err
		} else if size > frame.MaxBytes {
			return frame.ErrTooLarge
		}
		name, value, _ := bytes.Cut(line, []byte(":"))
		switch string(name) {
		case "data":
			data = append(data, bytes.TrimPrefix(value, []byte(" ")))
		case "id":
			e.exchange.resumable = e.exchange.hasSession && e.exchange.call != nil
			fields = append(fields, line)
		case "event", "retry":
			fields = append(fields, line)
		case "":
			if len(line) == 0 {
				e.write(fields, data)
				return nil
			}
			// A comment keeps the stream alive.
			if e.ready = append(e.ready, line, newline); fields == nil && data == nil {
				return nil
			}
		}
	}
}

func (e *events) line() ([]byte, error) {
	if len(e.split) == 0 {
		line, err := e.lines.Next()
		if err != nil {
			return nil, err
		}
		e.split = bytes.Split(bytes.TrimPrefix(line, []byte("\ufeff")), []byte("\r"))
	}
	line := e.split[0]
	e.split = e.split[1:]
	return line, nil
}

func (e *events) write(fields, data [][]byte) {
	var payload []byte
	if len(data) == 1 {
		payload = data[0]
	} else {
		payload = bytes.Join(data, newline)
	}
	// An event with no data only gives the client an id to resume from.
	if len(bytes.TrimSpace(payload)) > 0 {
		relayed, err := e.exchange.session.FromServer(e.ctx, payload)
		if err != nil {
			e.exchange.session.Garbage(err)
		}
		if data = nil; relayed != nil {
			data = bytes.Split(relayed, newline)
		}
	}
	for _, field := range fields {
		e.ready = append(e.ready, field, newline)
	}
	for _, line := range data {
		e.ready = append(e.ready, []byte("data: "), line, newline)
	}
	e.ready = append(e.ready, newline)
}

// end gives a call that the stream left unanswered its error, unless the server ended the stream for the
// client to resume it.
func (e *events) end(cause error) {
	e.ended = true
	if errors.Is(cause, io.EOF) && e.exchange.resumable {
		return
	}
	if !errors.Is(cause, frame.ErrTooLarge) {
		cause = errUnreachable
	}
	if answer := e.exchange.fail(cause); answer != nil {
		e.ready = append(e.ready, []byte("event: message\ndata: "), answer, newline, newline)
	}
}

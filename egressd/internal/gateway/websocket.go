package gateway

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/gobwas/ws"
	"github.com/gobwas/ws/wsutil"

	"boxwood/bus"
	"boxwood/egressd/internal/fields"
	"boxwood/egressd/internal/scrub"
)

const (
	maxMessageBytes = fields.MaxBodyBytes
	fragmentBytes   = 64 << 10
	maxCloseReason  = ws.MaxControlFramePayloadSize - 2
	closePatience   = 5 * time.Second
	stuckAfter      = 250 * time.Millisecond
)

// socket is one side of a WebSocket.
type socket struct {
	messages wsutil.Reader
	to       io.Writer
	writing  sync.Mutex
}

func newSocket(from io.Reader, to io.Writer, state ws.State, control func(ws.OpCode, []byte) error) *socket {
	s := &socket{to: to, messages: wsutil.Reader{Source: from, State: state}}
	s.messages.OnIntermediate = func(header ws.Header, payload io.Reader) error {
		data, err := io.ReadAll(payload)
		if err != nil {
			return err
		}
		return control(header.OpCode, data)
	}
	return s
}

// next returns the kind of the next message, whose content is then read from s.messages.
func (s *socket) next() (ws.OpCode, error) {
	for {
		header, err := s.messages.NextFrame()
		if err != nil || !header.OpCode.IsControl() {
			return header.OpCode, err
		}
		if err := s.messages.OnIntermediate(header, &s.messages); err != nil {
			return 0, err
		}
	}
}

func (s *socket) send(frame ws.Frame, masked bool) error {
	if masked {
		frame = ws.MaskFrame(frame)
	}
	compiled, err := ws.CompileFrame(frame)
	if err != nil {
		return err
	}
	s.writing.Lock()
	defer s.writing.Unlock()
	_, err = s.to.Write(compiled)
	return err
}

// conversation relays a WebSocket. The gateway frames each side itself, so that no byte of the agent's
// reaches the server but in a message that was decided.
type conversation struct {
	*exchange
	agent, server *socket
	set           scrub.Set
}

var errClosed = errors.New("the WebSocket was closed")

func (x *exchange) relayWebSocket(ctx context.Context, w http.ResponseWriter, reply *http.Response) {
	defer reply.Body.Close()
	conn, buffered, err := http.NewResponseController(w).Hijack()
	if err != nil {
		fail(w, err)
		return
	}
	defer conn.Close()
	_, _ = buffered.WriteString("HTTP/1.1 101 Switching Protocols\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n")
	_ = reply.Header.Write(buffered)
	if _, _ = buffered.WriteString("\r\n"); buffered.Flush() != nil {
		return
	}
	c := &conversation{exchange: x, set: x.secrets.spellings()}
	c.agent = newSocket(buffered, conn, ws.StateServerSide, func(kind ws.OpCode, data []byte) error { return c.agentControl(ctx, kind, data) })
	c.server = newSocket(bufio.NewReader(reply.Body), reply.Body.(io.Writer), ws.StateClientSide, c.serverControl)

	ended := make(chan error, 2)
	go func() { ended <- c.fromAgent(ctx) }()
	go func() { ended <- c.fromServer() }()
	if errors.Is(<-ended, errClosed) { // the other side has a moment to close in its turn
		select {
		case <-ended:
		case <-time.After(closePatience):
		}
	}
}

func (c *conversation) toAgent(frame ws.Frame) error  { return c.agent.send(frame, false) }
func (c *conversation) toServer(frame ws.Frame) error { return c.server.send(frame, true) }

func (c *conversation) fromAgent(ctx context.Context) error {
	for {
		kind, err := c.agent.next()
		if err != nil {
			return err
		}
		message, err := io.ReadAll(io.LimitReader(&c.agent.messages, maxMessageBytes+1))
		if err != nil {
			return err
		}
		if err := c.decide(ctx, ws.NewFrame(kind, true, message), message); err != nil {
			reason := err.Error()
			if cut := strings.Index(reason, "' ["); len(reason) > maxCloseReason && cut >= 0 {
				reason = reason[cut+2:] // the rule matters more than the address
			}
			reason = strings.ToValidUTF8(reason[:min(len(reason), maxCloseReason)], "")
			_ = c.toAgent(ws.NewCloseFrame(ws.NewCloseFrameBody(ws.StatusPolicyViolation, reason)))
			_ = c.toServer(ws.NewCloseFrame(ws.NewCloseFrameBody(ws.StatusGoingAway, "")))
			return errClosed
		}
	}
}

// decide sends a frame if the message in it is permitted. A message is read for fields as JSON.
func (c *conversation) decide(ctx context.Context, frame ws.Frame, message []byte) error {
	act := c.act
	act.Input.Method, act.Input.BodyBytes, act.Input.Fields = messageMethod, int64(len(message)), nil
	if len(message) > maxMessageBytes {
		return c.refuse(ctx, act, requestFloor, fmt.Sprintf("the message is over the limit of %d MiB", maxMessageBytes>>20))
	}
	if err := c.readFields(&act, http.Header{"Content-Type": {"application/json"}}, message); err != nil {
		return c.refuse(ctx, act, requestFloor, err.Error())
	}
	granted, _, err := c.askAt(ctx, c.passage, c.permit.hop(), true, act)
	if err != nil {
		return err
	}
	if granted.verdict().Watched {
		err = c.sendMuted(frame)
		defer c.agent.writing.Unlock()
	} else {
		err = c.toServer(frame)
	}
	if err != nil {
		return errors.Join(err, granted.end(bus.Unsure))
	}
	return granted.end(happened(http.StatusSwitchingProtocols))
}

// sendMuted returns with the way to the agent locked, so that an answer waits for its message's outcome.
// While the write is stuck the lock is let go: the server may be waiting to be read before it reads.
func (c *conversation) sendMuted(frame ws.Frame) error {
	c.agent.writing.Lock()
	stuck := time.AfterFunc(stuckAfter, c.agent.writing.Unlock)
	err := c.toServer(frame)
	if !stuck.Stop() {
		c.agent.writing.Lock()
	}
	return err
}

// agentControl answers pings here, since their payloads would carry bytes past the rules.
func (c *conversation) agentControl(ctx context.Context, kind ws.OpCode, data []byte) error {
	switch kind {
	case ws.OpPing:
		return errors.Join(c.toServer(ws.NewPingFrame(nil)), c.toAgent(ws.NewPongFrame(data)))
	case ws.OpClose:
		code, reason := data[:min(len(data), 2)], data[min(len(data), 2):]
		if len(reason) == 0 || len(c.route.Fields) > 0 || c.decide(ctx, ws.NewCloseFrame(data), reason) != nil {
			_ = c.toServer(ws.NewCloseFrame(code)) // the socket ends either way
		}
		return errClosed
	}
	return nil
}

func (c *conversation) serverControl(kind ws.OpCode, data []byte) error {
	clean, _ := io.ReadAll(&scrub.Reader{From: bytes.NewReader(data), Set: c.set, KeepLength: true})
	switch kind {
	case ws.OpPing:
		return errors.Join(c.toServer(ws.NewPongFrame(data)), c.toAgent(ws.NewPingFrame(clean)))
	case ws.OpClose:
		_ = c.toAgent(ws.NewCloseFrame(clean)) // the socket ends either way
		return errClosed
	}
	return nil
}

func (c *conversation) fromServer() error {
	fragment := make([]byte, fragmentBytes)
	for {
		kind, err := c.server.next()
		if err != nil {
			return err
		}
		message := &scrub.Reader{From: &c.server.messages, Set: c.set}
		for last := false; !last; kind = ws.OpContinuation {
			n := 0
			for err = nil; n < len(fragment) && err == nil; {
				var read int
				read, err = message.Read(fragment[n:])
				n += read
			}
			if last = errors.Is(err, io.EOF); err != nil && !last {
				return err
			}
			if err := c.toAgent(ws.NewFrame(kind, last, fragment[:n])); err != nil {
				return err
			}
		}
	}
}

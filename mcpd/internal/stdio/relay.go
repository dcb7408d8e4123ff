package stdio

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"sync"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/mark3labs/mcp-go/mcp"

	"boxwood/mcpd/internal/frame"
	"boxwood/mcpd/internal/session"
	"boxwood/services/call"
)

// relay joins one caller to one server process.
type relay struct {
	session *session.Session
	caller  *call.Call
	server  process
	timeout time.Duration

	toClient, toServer sync.Mutex
}

func newRelay(s *session.Session, caller *call.Call, server process, timeout time.Duration) *relay {
	return &relay{session: s, caller: caller, server: server, timeout: timeout}
}

// run relays until the server or the caller has gone, and returns the server's status.
func (r *relay) run(ctx context.Context) (status int, err error) {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	exited := background(func() { status, err = call.Wait(ctx, r.server.conn, r.signals(ctx)) })
	clientDone := background(func() { r.hearClient(ctx) })
	serverDone := background(func() { r.hearServer(ctx) })

	select {
	case <-serverDone:
	case <-ctx.Done():
	}
	fault := "it closed its output"
	if linger(ctx, exited) {
		fault = fmt.Sprintf("it exited with status %d", status)
		if err != nil {
			fault = err.Error()
		}
	}
	ended := background(func() { r.session.End(fault) })
	select {
	case <-ended:
	case <-ctx.Done(): // a caller that has gone may have left its output full
	}
	// Requests that are on their way get their error too.
	linger(ctx, clientDone)
	r.server.stdin.Close()
	linger(ctx, exited)
	stop()
	<-exited
	return status, err
}

func (r *relay) signals(ctx context.Context) <-chan os.Signal {
	signals := make(chan os.Signal, cap(r.caller.Signals))
	go func() {
		for {
			select {
			case signal := <-r.caller.Signals:
				select {
				case signals <- signal:
				default: // signals coalesce
				}
			case <-ctx.Done():
				return
			}
		}
	}()
	return signals
}

func background(work func()) <-chan struct{} {
	done := make(chan struct{})
	go func() {
		defer close(done)
		work()
	}()
	return done
}

// linger waits a moment for something that normally follows at once, and reports whether it did.
func linger(ctx context.Context, done <-chan struct{}) bool {
	select {
	case <-done:
		return true
	case <-ctx.Done():
	case <-time.After(time.Second):
	}
	return false
}

func (r *relay) hearServer(ctx context.Context) {
	lines := frame.NewLines(r.server.stdout)
	for {
		line, err := lines.Next()
		switch {
		case errors.Is(err, frame.ErrTooLarge):
			r.session.FailAll(err.Error())
		case err != nil:
			return
		case len(bytes.TrimSpace(line)) > 0:
			if answer, err := r.session.FromServer(ctx, line); err != nil {
				r.session.Garbage(err)
			} else if answer != nil {
				r.answer(answer)
			}
		}
	}
}

// answer writes a frame to the client.
func (r *relay) answer(data []byte) {
	r.toClient.Lock()
	defer r.toClient.Unlock()
	if _, err := r.caller.Files[1].Write(append(data, '\n')); err != nil {
		// The server meets a closed pipe, as it would without the box.
		r.server.stdout.Close()
	}
}

// ToServer implements session.Peer.
func (r *relay) ToServer(_ context.Context, data []byte) error {
	r.toServer.Lock()
	defer r.toServer.Unlock()
	err := r.server.stdin.SetWriteDeadline(time.Now().Add(r.timeout))
	if err == nil {
		_, err = r.server.stdin.Write(append(data, '\n'))
	}
	if err != nil {
		// What follows part of a frame would be read as the rest of it.
		r.server.stdin.Close()
		return errors.New("it does not read its input")
	}
	return nil
}

// GiveUp implements session.Peer.
func (r *relay) GiveUp(id jsontext.Value, answer []byte) {
	r.answer(answer)
	go func() {
		// The server may be gone.
		_ = r.ToServer(context.Background(), frame.Request(nil, mcp.MethodNotificationCancelled, map[string]any{"requestId": id}))
	}()
}

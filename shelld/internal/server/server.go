// Package server answers the calls that reach shelld, and is the shell's way to
// the rest of the box.
package server

import (
	"context"
	"fmt"
	"io/fs"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"boxwood/bus"
	"boxwood/services/call"
	"boxwood/services/filegate"
	"boxwood/services/link"
	"boxwood/services/vocabulary"
	"boxwood/shelld/internal/process"
	"boxwood/shelld/internal/shell"
	"boxwood/shelld/internal/utility"
)

// Mediator asks and reports, as bus.Mediator does.
type Mediator = filegate.Mediator

// Neighbours are the box's other processes, as bus.Daemon reaches them.
type Neighbours interface {
	Dial(service bus.Service) (*link.Conn, error)
	FileDenials(caller string, since time.Time) []string
}

// Server is safe for concurrent use.
type Server struct {
	setup      *bus.ShelldSetup
	mediator   Mediator
	neighbours Neighbours
	files      *filegate.Gate
	transport  func() *http.Transport
	processes  process.Table
	watching   atomic.Bool
}

// New returns a server.
func New(setup *bus.ShelldSetup, mediator Mediator, neighbours Neighbours) *Server {
	return &Server{
		setup: setup, mediator: mediator, neighbours: neighbours, files: filegate.New(setup.Files, mediator),
		transport: sync.OnceValue(func() *http.Transport { return newTransport(setup) }),
	}
}

// Close kills what still runs, and gives it a moment to report its outcome.
func (s *Server) Close() {
	live := s.processes.List()
	for _, p := range live {
		p.Group.Kill("the box is ending")
	}
	deadline := time.After(500 * time.Millisecond)
	for _, p := range live {
		select {
		case <-p.Done():
		case <-deadline:
			return
		}
	}
}

// Serve answers the one call on conn.
func (s *Server) Serve(conn *link.Conn) {
	call.Serve(conn, func(ctx context.Context, c *call.Call) call.Exit {
		var found func()
		if c.Announce {
			// If the caller has gone, ctx says so.
			found = func() { _ = conn.Send(call.Started{Started: true}) }
		}
		return s.run(ctx, c, found)
	})
}

func (s *Server) run(ctx context.Context, c *call.Call, found func()) call.Exit {
	if len(c.Argv) == 0 || !strings.HasPrefix(string(c.Dir), "/") {
		return call.Exit{Status: call.Failed, Error: "the request is malformed"}
	}
	h := &host{Server: s, traceparent: c.Traceparent()}
	files := s.files.For(ctx, vocabulary.Agent, h.traceparent)
	dir := string(c.Dir)
	if dir != s.setup.Workspace {
		var err error
		if dir, err = files.Chdir(dir); err != nil {
			return call.Exit{Status: call.Refused, Error: fmt.Sprintf("cannot start in %s: %s", c.Dir, filegate.Reason(err))}
		}
	}
	group, first := s.processes.NewGroup(c.Argv)
	s.watchMemory()
	var relayed atomic.Int32
	go func() {
		for {
			select {
			case sig := <-c.Signals:
				relayed.Store(int32(sig))
				s.processes.SignalLed(first.PID, sig)
			case <-ctx.Done():
				// The context also ends after a normal exit, which background jobs outlive.
				if _, ended := first.Status(); !ended {
					group.Kill("")
				}
				return
			}
		}
	}()
	status, err := shell.Run(shell.Call{
		Host: h, Files: files, Utilities: utility.Table, Process: first, Processes: &s.processes,
		Args: c.Argv, Env: c.Env, Found: found, Dir: dir, Umask: fs.FileMode(c.Umask) & fs.ModePerm,
		Forwarders: s.setup.Forwarders, Aliases: s.setup.Aliases, Descriptors: adopt(c),
	})
	exit := call.Exit{Status: status}
	if sig := status - 128; sig > 0 && (sig == int(relayed.Load()) || sig == int(first.Fatal())) {
		exit.Signal = sig
	}
	if reason, _ := group.Killed(); reason != "" {
		return call.Exit{Status: 128 + int(syscall.SIGKILL), Error: "stopped: " + reason}
	} else if err != nil {
		exit.Error = err.Error()
	}
	return exit
}

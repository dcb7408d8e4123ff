// Package supervise runs a box's daemons: each in its sandbox and under its own identity, from when it
// is first needed, and again after it dies.
package supervise

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"sync"
	"time"

	"boxwood/bus"
	"boxwood/launcher/internal/broker"
	"boxwood/launcher/internal/daemons"
	"boxwood/launcher/internal/space"
	"boxwood/services/link"
	"boxwood/services/sandbox"
)

// A Service is served by the launcher itself.
type Service = func(from bus.Identity, conn *link.Conn)

// A Supervisor holds the daemons of one run. Its fields are set before Add is called.
type Supervisor struct {
	Space    *space.Space
	Broker   *broker.Broker
	Conn     *bus.Conn
	Services map[bus.Service]Service
	Warn     func(format string, args ...any)
	// Complete adds to a daemon's profile what only the run knows.
	Complete func(*sandbox.Profile)
	// Died is called after a daemon's process has ended, and before the next starts.
	Died func(name bus.Identity)

	daemons map[bus.Identity]*daemon
}

// Add declares a daemon, whose Listeners include its agent sockets.
func (s *Supervisor) Add(name bus.Identity, declared *daemons.Daemon, command Command) {
	if s.daemons == nil {
		s.daemons = map[bus.Identity]*daemon{}
	}
	s.daemons[name] = &daemon{
		Supervisor: s, Daemon: declared, name: name, command: command,
		needed: make(chan struct{}, 1), changed: make(chan struct{}), ending: make(chan struct{}), ended: make(chan struct{}),
	}
	maps.Copy(s.Services, declared.Services)
}

// Start starts the eager daemons, and watches for the first use of the others. It returns once the eager
// ones are ready, or one of them has failed.
func (s *Supervisor) Start(ctx context.Context) error {
	for _, d := range s.daemons {
		go d.supervise()
	}
	// Without historyd policyd fails, and without policyd any other, perhaps sooner. This order finds the cause.
	for _, name := range append([]bus.Identity{bus.Historyd, bus.Policyd}, slices.Sorted(maps.Keys(s.daemons))...) {
		if d := s.daemons[name]; d.Eager {
			if err := d.awaitStart(ctx, 0); err != nil {
				return err
			}
		}
	}
	return nil
}

// Pass gives one end of a socket to whoever serves a service, and closes it.
func (s *Supervisor) Pass(from bus.Identity, service bus.Service, socket *os.File) error {
	route, known := bus.Services[service]
	if !known || from != bus.Launcher && !slices.Contains(route.From, from) {
		socket.Close()
		return fmt.Errorf("%s may not dial %q", from, service)
	}
	if serve := s.Services[service]; serve != nil {
		conn, err := link.FromFile(socket)
		if err == nil {
			go serve(from, conn)
		}
		return err
	}
	defer socket.Close()
	d := s.daemons[route.To[0]]
	if d == nil {
		return fmt.Errorf("this box has no %s", route.To[0])
	}
	current, err := d.reach()
	if err != nil {
		return err
	}
	return current.Send(bus.Incoming{Service: service, From: from}, socket)
}

// Status describes the daemons, by name.
func (s *Supervisor) Status() []bus.DaemonStatus {
	var all []bus.DaemonStatus
	for _, name := range slices.Sorted(maps.Keys(s.daemons)) {
		all = append(all, s.daemons[name].status())
	}
	return all
}

// Running says whether a daemon is ready.
func (s *Supervisor) Running(name bus.Identity) bool {
	d := s.daemons[name]
	return d != nil && d.status().State == bus.DaemonRunning
}

// Restart ends a daemon, and returns when its command has started afresh and is ready.
func (s *Supervisor) Restart(name bus.Identity) (bus.DaemonStatus, error) {
	d := s.daemons[name]
	if d == nil {
		return bus.DaemonStatus{}, fmt.Errorf("this box has no daemon %q; see `box status` for their names", name)
	}
	if _, err := os.Stat(d.command.Args[0]); err != nil {
		return bus.DaemonStatus{}, fmt.Errorf("%w; put the new program there first", err)
	}
	var current *process
	var starts int
	// A start that is under way has no process to end yet, and may be of the old program.
	if err := d.await(context.Background(), func() bool {
		if current, starts = d.current, d.starts; current != nil {
			current.asked = true
		}
		return current != nil || d.settled == starts
	}); err != nil {
		return bus.DaemonStatus{}, err
	}
	if current != nil {
		current.end(restartGrace)
		current.Wait()
	}
	d.need()
	err := d.awaitStart(context.Background(), starts)
	return d.status(), err
}

const restartGrace = 2 * time.Second

// End ends daemons for good, all at once. One that takes longer than grace is killed.
func (s *Supervisor) End(grace time.Duration, names ...bus.Identity) {
	var group sync.WaitGroup
	for _, name := range names {
		if d := s.daemons[name]; d != nil {
			group.Go(func() { d.end(grace) })
		}
	}
	group.Wait()
}

var errEnded = errors.New("the box is ending")

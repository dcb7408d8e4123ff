// Package daemons declares each daemon to the launcher: its sandbox, what it is told and given, and what
// it adds to the other sandboxes. One file holds one daemon, and registers itself.
package daemons

import (
	"os"
	"slices"

	"boxwood/bus"
	"boxwood/services/config"
	"boxwood/services/link"
	"boxwood/services/sandbox"
)

// Daemon is one daemon's part in one run.
type Daemon struct {
	// Eager daemons start with the box, and the agent waits until they are ready. The others start
	// when one of their services, Listeners or AgentSockets is first used.
	Eager bool
	// Profile is the daemon's sandbox. The launcher adds the right to execute its own command.
	Profile sandbox.Profile
	// LateProfile, if set, gives the profile at each start instead, for one that is costly to work out.
	LateProfile func() sandbox.Profile
	// Env is the daemon's environment, as NAME=value.
	Env []string
	// Setup builds the first message on the daemon's link. It is called at each start and restart.
	Setup func() (any, error)

	// Files are passed, by name, at each start.
	Files map[string]*os.File
	// Listeners, from Box.Listen, are passed like Files.
	Listeners map[string]*os.File
	// AgentSockets name Unix listeners that the launcher makes and passes like Listeners. The agent
	// reaches each at sandbox.SocketPath.
	AgentSockets []string

	// Services are served by the launcher, to those whom bus.Services lets dial them. Each call has its
	// own goroutine, and closes the connection.
	Services map[bus.Service]func(from bus.Identity, conn *link.Conn)
	// Furnish adds to the sandbox of the agent, a tool or an MCP server, each time that one starts.
	Furnish func(process *config.Process, sandbox *Sandbox) error
	// Serve has the file gate serve a tree on a FUSE descriptor that is mounted for the sandboxes
	// of caller. The daemon is ready by then, and the launcher closes its own copy afterwards. Only one
	// daemon sets it.
	Serve func(caller string, tree sandbox.Served, fuse *os.File) error
	// Attach, if set, is given the launcher's own connection to the bus before any daemon starts.
	Attach func(conn *bus.Conn) error
	// Describe, if set, adds to what `box status` shows.
	Describe func(status *bus.Status)
	// Close, if set, is called when the run ends.
	Close func()
}

// Sandbox is what a process is about to start with.
type Sandbox struct {
	Profile sandbox.Profile
	Env     map[string]string
}

// Environ returns the environment as a program takes it.
func (s *Sandbox) Environ() []string {
	environ := make([]string, 0, len(s.Env))
	for name, value := range s.Env {
		environ = append(environ, name+"="+value)
	}
	slices.Sort(environ)
	return environ
}

// Maker declares a daemon for one run, or returns nil when the box has no use for it. Makers run at the
// same time as one another, and before anything starts, so they do little and leave the rest to Setup.
type Maker func(*Box) (*Daemon, error)

// Makers holds every daemon by its name, which is its Procfile line and its identity on the bus.
var Makers = map[string]Maker{}

// Register is called from the init function of a daemon's file.
func Register(name string, maker Maker) { Makers[name] = maker }

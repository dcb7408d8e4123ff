// Package daemons declares each daemon to the launcher: its sandbox, what it is told and given, and what
// it adds to the other sandboxes. One file holds one daemon, and registers itself.
package daemons

import (
	"net"
	"os"

	"boxwood/services/config"
	"boxwood/services/sandbox"
)

// Daemon is one daemon's part in one run.
type Daemon struct {
	// Eager daemons start with the box, and the agent waits until they are ready. The others start
	// when one of their Sockets or Listeners is first used.
	Eager bool
	// Profile is the daemon's sandbox. The launcher adds the right to execute its own command.
	Profile sandbox.Profile
	// Env is the daemon's environment, as NAME=value.
	Env []string
	// Setup builds the first message on the daemon's link. It is called at each start and restart.
	Setup func() (any, error)

	// Files are passed, by name, at each start.
	Files map[string]*os.File
	// Listeners, from Box.Listen, are passed like Files.
	Listeners map[string]*os.File
	// Sockets name the services that the daemon serves. The launcher makes a Unix listener for each,
	// passes it under that name, and connects those whom the table of services lets dial it.
	Sockets []string
	// AgentSockets are Sockets that the agent reaches too, at sandbox.SocketPath.
	AgentSockets []string

	// Services are served by the launcher. Each call has its own goroutine, and closes the connection.
	Services map[string]func(from string, conn *net.UnixConn)
	// Furnish adds to the sandbox of the agent, a tool or an MCP server, each time that one starts.
	Furnish func(process *config.Process, sandbox *Sandbox) error
	// Serve has the file gate serve a tree on a FUSE descriptor that is already mounted in the sandbox
	// of caller. The launcher closes its own copy afterwards. Only one daemon sets it.
	Serve func(caller string, tree sandbox.Served, fuse *os.File) error
	// Close, if set, is called when the run ends.
	Close func()
}

// Sandbox is what a process is about to start with.
type Sandbox struct {
	Profile sandbox.Profile
	Env     map[string]string
}

// Maker declares a daemon for one run, or returns nil when the box has no use for it. Makers run at the
// same time as one another, and before anything starts, so they do little and leave the rest to Setup.
type Maker func(*Box) (*Daemon, error)

// Makers holds every daemon by its name, which is its Procfile line and its identity on the bus.
var Makers = map[string]Maker{}

// Register is called from the init function of a daemon's file.
func Register(name string, maker Maker) { Makers[name] = maker }

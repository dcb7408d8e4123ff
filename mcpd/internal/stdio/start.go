// Package stdio serves the aliases of local MCP servers. Each call starts a server of its own, in that
// server's sandbox, and relays between the caller's descriptors and the server's pipes.
package stdio

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"boxwood/bus"
	"boxwood/mcpd/internal/decide"
	"boxwood/mcpd/internal/session"
	"boxwood/services/call"
	"boxwood/services/link"
	"boxwood/services/vocabulary"
)

// Aliases starts declared servers.
type Aliases struct {
	daemon  *bus.Daemon
	servers []bus.MCPServer
	policy  *decide.Policy
}

// New serves those of the servers that have an alias.
func New(daemon *bus.Daemon, servers []bus.MCPServer, policy *decide.Policy) *Aliases {
	return &Aliases{daemon, servers, policy}
}

// Answer serves one call of an alias.
func (a *Aliases) Answer(conn *link.Conn) { call.Serve(conn, a.run) }

func (a *Aliases) run(ctx context.Context, c *call.Call) call.Exit {
	if len(c.Argv) == 0 || len(c.Files) < 3 {
		return call.Exit{Status: call.Failed, Error: "an MCP server needs a name, and standard input, output and error"}
	}
	server, err := a.choose(filepath.Base(c.Argv[0]), c.Argv[1:])
	if err != nil {
		return call.Exit{Status: call.NotFound, Error: err.Error()}
	}
	mediator := a.daemon.Mediator()
	act := vocabulary.Act{Action: vocabulary.ShellSpawn, Caller: vocabulary.Agent, Input: server.Start}
	verdict := mediator.Ask(ctx, act)
	if !verdict.Permit {
		return call.Exit{Status: call.Refused, Error: fmt.Sprintf("MCP server %q may not start: %s", server.Name, vocabulary.Denial(&act, verdict))}
	}
	process, err := a.spawn(server, verdict.ID)
	if err != nil {
		_ = mediator.Report(bus.NotDone(verdict)) // there is no result to withhold
		return call.Exit{Status: call.Failed, Error: fmt.Sprintf("MCP server %q could not start: %v", server.Name, err)}
	}
	defer process.close()
	// The server gets a pipe, and not the caller's descriptor, which might also be read from.
	logged := make(chan struct{})
	go func() {
		defer close(logged)
		_, _ = io.Copy(c.Files[2], process.stderr) // a caller may close its end
		_, _ = io.Copy(io.Discard, process.stderr)
	}()
	conversation := session.NewServer(server.Name, server.Timeout, a.policy).Session("")
	status, err := newRelay(conversation, c, process, server.Timeout).run(ctx)
	linger(ctx, logged)

	outcome := bus.Happened(verdict, vocabulary.Output{Status: int64(status)})
	if err != nil {
		outcome = bus.Unsure(verdict)
	}
	if err = errors.Join(err, mediator.Report(outcome)); err != nil {
		return call.Exit{Status: max(status, call.Failed), Error: conversation.Describe(err.Error())}
	}
	return call.Exit{Status: status}
}

// choose finds the server that an alias stands for. The server always runs with the arguments in
// box.toml; the caller's serve only to tell apart servers that share a program.
func (a *Aliases) choose(alias string, args []string) (bus.MCPServer, error) {
	var sharing []bus.MCPServer
	var commands []string
	for _, server := range a.servers {
		if server.Alias != alias {
			continue
		}
		if slices.Equal(server.Start.Args, args) {
			return server, nil
		}
		sharing = append(sharing, server)
		commands = append(commands, fmt.Sprintf("%s is %q", server.Name, append([]string{alias}, server.Start.Args...)))
	}
	if len(sharing) == 1 && len(args) == 0 {
		return sharing[0], nil
	}
	return bus.MCPServer{}, fmt.Errorf("no MCP server declares %q; use a command from box.toml: %s", append([]string{alias}, args...), strings.Join(commands, ", "))
}

// process is a server that the launcher has been asked to start.
type process struct {
	conn                  *link.Conn
	stdin, stdout, stderr *os.File
}

func (a *Aliases) spawn(server bus.MCPServer, permit string) (p process, err error) {
	var theirs [3]*os.File
	var errs [4]error
	theirs[0], p.stdin, errs[0] = os.Pipe()
	p.stdout, theirs[1], errs[1] = os.Pipe()
	p.stderr, theirs[2], errs[2] = os.Pipe()
	defer link.CloseAll(theirs[:])
	p.conn, errs[3] = a.daemon.Dial(bus.ServiceSpawn)
	if err = errors.Join(errs[:]...); err == nil {
		for _, file := range theirs {
			file.Fd() // switches to the blocking mode that a program expects
		}
		request := call.Request{Argv: append([]string{server.Start.Program}, server.Start.Args...), Permit: permit, Server: server.Name}
		err = p.conn.Send(&request, theirs[:]...)
	}
	if err != nil {
		p.close()
	}
	return p, err
}

func (p process) close() {
	link.CloseAll([]*os.File{p.stdin, p.stdout, p.stderr})
	if p.conn != nil {
		p.conn.Close()
	}
}

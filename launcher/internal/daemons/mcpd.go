package daemons

import (
	"fmt"
	"slices"
	"strings"

	"boxwood/bus"
	"boxwood/launcher/internal/pins"
	"boxwood/services/config"
	"boxwood/services/filegate"
	"boxwood/services/link"
	"boxwood/services/sandbox"
	"boxwood/services/vocabulary"
)

func init() { Register(string(bus.Mcpd), mcpd) }

// mcpd has the empty profile: it holds pipes to the servers, and no files or network.
func mcpd(b *Box) (*Daemon, error) {
	if len(b.Config.Servers) == 0 {
		return nil, nil
	}
	return &Daemon{
		Setup:        func() (any, error) { return mcpdSetup(b), nil },
		AgentSockets: []string{bus.AliasSocket},
		Services: map[bus.Service]func(bus.Identity, *link.Conn){
			bus.ServicePins: func(_ bus.Identity, conn *link.Conn) { servePins(b, conn) },
		},
	}, nil
}

func mcpdSetup(b *Box) bus.McpdSetup {
	var setup bus.McpdSetup
	for _, declared := range b.Config.Servers {
		server := bus.MCPServer{Name: declared.Name, Timeout: declared.Timeout, Alias: declared.Alias}
		if p := declared.Process; p != nil {
			server.Start = vocabulary.Input{
				Command: strings.Join(append([]string{p.Named}, p.Command[1:]...), " "),
				Program: p.Named, ProgramPath: b.Config.Spell(p.Program), Args: p.Command[1:], Cwd: p.Workspace,
				CredentialReads: credentialReads(b, p),
			}
		}
		setup.Servers = append(setup.Servers, server)
	}
	return setup
}

// credentialReads are the credential stores that a server's own lists open to it.
func credentialReads(b *Box, server *config.Process) (stores []string) {
	for _, floor := range floorsOf(b, server) {
		if !floor.Readable && slices.ContainsFunc(floor.Lifts, func(lift filegate.Lift) bool {
			return !lift.Write && !sandbox.Within(lift.Path, b.Config.DataDir)
		}) {
			stores = append(stores, b.Config.Spell(floor.Path))
		}
	}
	return stores
}

func servePins(b *Box, conn *link.Conn) {
	defer conn.Close()
	var seen bus.Pins
	files, err := conn.Receive(&seen)
	link.CloseAll(files)
	if err == nil && !slices.ContainsFunc(b.Config.Servers, func(s config.Server) bool { return s.Name == seen.Server }) {
		err = fmt.Errorf("box.toml declares no MCP server %q", seen.Server)
	}
	var reply bus.PinsReply
	var news []string
	if err == nil {
		reply.Changed, news, err = pins.In(b.Config.BoxDir).See(seen.Server, seen.Definitions)
	}
	if err != nil {
		reply.Error = err.Error()
	} else if len(news) > 0 {
		b.Warn("MCP server %s has changed %.64q, withheld until you accept: see `box mcp`", seen.Server, news[:min(len(news), 5)])
	}
	_ = conn.Send(reply) // mcpd may be gone
}

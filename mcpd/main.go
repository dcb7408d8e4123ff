// Mcpd relays and decides the frames between the agent and its MCP servers.
package main

import (
	"boxwood/bus"
	"boxwood/mcpd/internal/decide"
	"boxwood/mcpd/internal/remote"
	"boxwood/mcpd/internal/stdio"
	"boxwood/services/call"
)

func main() {
	bus.Main(func(d *bus.Daemon, setup *bus.McpdSetup) error {
		policy := decide.New(d)
		local, remotes := stdio.New(d, setup.Servers, policy), remote.New(setup.Servers, policy)
		if _, err := call.Listen(d.Files[bus.AliasSocket], local.Answer); err != nil {
			return err
		}
		if err := d.Ready(); err != nil {
			return err
		}
		for {
			select {
			case dialled := <-d.Accept(bus.ServiceFrames):
				go remotes.Serve(dialled.Conn)
			case dialled := <-d.Accept(bus.ServiceAlias):
				go local.Answer(dialled.Conn)
			case <-d.Done():
				return nil
			}
		}
	})
}

// Shelld runs the agent's shell commands, each after its decision.
package main

import (
	"syscall"

	"boxwood/bus"
	"boxwood/services/call"
	"boxwood/shelld/internal/server"
)

func main() {
	// Each command has a umask of its own, which the gate applies.
	syscall.Umask(0)
	bus.Main(func(d *bus.Daemon, setup *bus.ShelldSetup) error {
		s := server.New(setup, d.Mediator(), d)
		defer s.Close()
		if _, err := call.Listen(d.Files[string(bus.ServiceShell)], s.Serve); err != nil {
			return err
		}
		fromPython := d.Accept(bus.ServiceShell)
		if err := d.Ready(); err != nil {
			return err
		}
		for {
			select {
			case dialled := <-fromPython:
				go s.Serve(dialled.Conn)
			case <-d.Done():
				return nil
			}
		}
	})
}

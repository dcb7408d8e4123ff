// pyd runs Python commands on the host's CPython, in a sandbox that holds no workspace, and serves
// their file operations through the file gate.
package main

import (
	"syscall"

	"boxwood/bus"
	"boxwood/pyd/internal/interpreter"
	"boxwood/pyd/internal/session"
	"boxwood/services/call"
	"boxwood/services/filegate"
	"boxwood/services/link"
)

func main() { bus.Main(run) }

func run(d *bus.Daemon, setup *bus.PydSetup) error {
	syscall.Umask(0)
	server := &session.Server{
		Gate:  filegate.New(setup.Files, d.Mediator()),
		Pool:  interpreter.NewPool(setup, func() (*link.Conn, error) { return d.Dial(bus.ServiceCPython) }),
		Shell: func() (*link.Conn, error) { return d.Dial(bus.ServiceShell) },
	}
	answer := func(conn *link.Conn) { call.Serve(conn, server.Run) }
	if _, err := call.Listen(d.Files[string(bus.ServicePython)], answer); err != nil {
		return err
	}
	fromShell := d.Accept(bus.ServicePython)
	if err := d.Ready(); err != nil {
		return err
	}
	for {
		select {
		case dialled := <-fromShell:
			go answer(dialled.Conn)
		case <-d.Done():
			return nil
		}
	}
}

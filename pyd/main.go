// pyd runs Python commands on the host's CPython, in a sandbox that holds no workspace, and serves
// their file operations through the file gate.
package main

import (
	"net"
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
	listener, err := net.FileListener(d.Files[string(bus.ServicePython)])
	if err != nil {
		return err
	}
	server := &session.Server{
		Gate:  filegate.New(setup.Files, d.Mediator()),
		Pool:  interpreter.NewPool(setup, func() (*link.Conn, error) { return d.Dial(bus.ServiceCPython) }),
		Shell: func() (*link.Conn, error) { return d.Dial(bus.ServiceShell) },
	}
	go func() {
		for dialled := range d.Accept(bus.ServicePython) {
			go call.Serve(dialled.Conn, server.Run)
		}
	}()
	failed := make(chan error, 1)
	go func() {
		for {
			conn, err := listener.(*net.UnixListener).AcceptUnix()
			if err != nil {
				failed <- err
				return
			}
			go call.Serve(&link.Conn{UnixConn: conn}, server.Run)
		}
	}()
	if err := d.Ready(); err != nil {
		return err
	}
	select {
	case err := <-failed:
		return err
	case <-d.Done():
		return nil
	}
}

// fsd serves trees to native programs over FUSE, and has the file gate decide their operations.
package main

import (
	"syscall"

	"boxwood/bus"
	"boxwood/fsd/internal/denials"
	"boxwood/fsd/internal/mount"
)

func main() { bus.Main(run) }

func run(d *bus.Daemon, _ *bus.FsdSetup) error {
	syscall.Umask(0) // the kernel has applied each program's own
	var refused denials.Log
	mounts := &mount.Table{Mediator: d.Mediator(), Denied: refused.Add}
	if err := d.Ready(); err != nil {
		return err
	}
	for {
		select {
		case dialled := <-d.Accept(bus.ServiceMounts):
			go mounts.Answer(dialled.Conn)
		case dialled := <-d.Accept(bus.ServiceDenials):
			go refused.Answer(dialled.Conn)
		case <-d.Done():
			return nil
		}
	}
}

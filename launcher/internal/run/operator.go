package run

import (
	"errors"
	"net"
	"os"

	"boxwood/bus"
	"boxwood/launcher/internal/control"
	"boxwood/services/accept"
)

// serveOperator opens the control sockets, and answers the verbs that concern processes.
func (r *run) serveOperator() error {
	s := r.supervisor
	err := errors.Join(
		bus.Serve(s.Conn, bus.VerbStatus, func(bus.Identity, bus.None) (bus.Status, error) { return r.status(), nil }),
		bus.Serve(s.Conn, bus.VerbRestart, func(_ bus.Identity, request bus.Restart) (bus.DaemonStatus, error) {
			return s.Restart(bus.Identity(request.Daemon))
		}),
		bus.Serve(s.Conn, bus.VerbStop, func(_ bus.Identity, request bus.Stop) (bus.None, error) {
			r.Stop(request.By)
			return bus.None{}, nil
		}),
	)
	if err != nil {
		return err
	}
	for _, id := range []bus.Identity{bus.Operator, bus.Tap} {
		path := control.Socket(r.cfg.BoxDir, id)
		listener, err := control.Listen(path)
		if err != nil {
			return err
		}
		r.atEnd(func() { os.Remove(path) })
		go accept.All(listener, func(conn net.Conn) { s.Broker.Attach(conn, id) })
	}
	return nil
}

func (r *run) status() bus.Status {
	c := r.cfg
	status := bus.Status{
		Name: c.Name, Run: r.box.RunID, Config: c.File, BoxDir: c.BoxDir, Workspace: c.Workspace, Command: c.Agent.Command,
		Pid: os.Getpid(), Started: r.started, Observe: r.Observe, Daemons: r.supervisor.Status(),
	}
	for _, d := range r.declared {
		if d.Describe != nil {
			d.Describe(&status)
		}
	}
	return status
}

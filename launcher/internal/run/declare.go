package run

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"boxwood/bus"
	"boxwood/launcher/internal/broker"
	"boxwood/launcher/internal/control"
	"boxwood/launcher/internal/daemons"
	"boxwood/launcher/internal/space"
	"boxwood/launcher/internal/spawn"
	"boxwood/launcher/internal/supervise"
	"boxwood/services/link"
)

// declare has each daemon declare itself, and hands them all to a supervisor.
func (r *run) declare(commands map[string]supervise.Command, startBus func() (*broker.Broker, error)) error {
	names := slices.Sorted(maps.Keys(daemons.Makers))
	made, errs := make([]*daemons.Daemon, len(names)), make([]error, len(names))
	var group sync.WaitGroup
	for i, name := range names {
		group.Go(func() { made[i], errs[i] = daemons.Makers[name](r.box) })
	}
	server, err := startBus()
	var conn *bus.Conn
	if err == nil {
		conn, err = server.Connect()
	}
	group.Wait()
	if err := cmp.Or(r.space.Opened(), err, cmp.Or(errs...)); err != nil {
		return err
	}
	r.supervisor = &supervise.Supervisor{
		Space: r.space, Broker: server, Conn: conn, Warn: r.Warn, Died: r.died, Complete: r.complete,
		Services: map[bus.Service]supervise.Service{bus.ServiceSpawn: (&spawn.Service{Box: r.box, Conn: conn}).Serve},
	}
	r.declared = map[bus.Identity]*daemons.Daemon{}
	for i, d := range made {
		if d == nil {
			continue
		}
		name := bus.Identity(names[i])
		if err := r.adopt(d); err != nil {
			return err
		}
		r.declared[name] = d
		r.supervisor.Add(name, d, commands[names[i]])
	}
	return nil
}

func (r *run) adopt(d *daemons.Daemon) error {
	if d.Close != nil {
		r.atEnd(d.Close)
	}
	if d.Listeners == nil {
		d.Listeners = map[string]*os.File{}
	}
	for _, name := range d.AgentSockets {
		path := filepath.Join(space.SocketDir(r.cfg.BoxDir, r.dir), name+".sock")
		listener, err := control.Listen(path)
		if err != nil {
			return err
		}
		r.sockets = append(r.sockets, path)
		r.atEnd(func() { os.Remove(path) })
		d.Listeners[name], err = listener.File()
		if listener.Close(); err != nil {
			return err
		}
	}
	if d.Attach != nil {
		return d.Attach(r.supervisor.Conn)
	}
	return nil
}

// Listen implements daemons.Launcher.
func (r *run) Listen(port int) (*os.File, int, error) {
	listener, bound, err := r.space.Listen(port)
	r.mu.Lock()
	defer r.mu.Unlock()
	r.ports = append(r.ports, bound)
	return listener, bound, err
}

// Dial implements daemons.Launcher.
func (r *run) Dial(service bus.Service) (*link.Conn, error) {
	near, far, err := link.Pair()
	if err != nil {
		return nil, err
	}
	if err := r.supervisor.Pass(bus.Launcher, service, far); err != nil {
		near.Close()
		return nil, fmt.Errorf("reaching the %s service: %w", service, err)
	}
	return near, nil
}

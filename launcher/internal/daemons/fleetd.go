package daemons

import (
	"os"
	"path/filepath"

	"boxwood/bus"
	"boxwood/services/fleet"
	"boxwood/services/history"
	"boxwood/services/sandbox"
)

func init() { Register(string(bus.Fleetd), fleetd) }

// fleetd has the network and a folder of its own.
func fleetd(b *Box) (*Daemon, error) {
	c := b.Config
	if c.Fleet == nil {
		return nil, nil
	}
	host, err := os.Hostname()
	if err != nil {
		return nil, err
	}
	dir := filepath.Join(c.BoxDir, "private", "fleet")
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	return &Daemon{
		Eager: true,
		Profile: sandbox.Profile{
			Network: sandbox.HostNetwork,
			Grants:  append(sandbox.IfPresent(sandbox.Read, networkReads...), sandbox.Grant{Path: dir, Access: sandbox.Read | sandbox.Write}),
		},
		Setup: func() (any, error) {
			setup := bus.FleetdSetup{Dir: dir, Instance: fleet.Instance(host, c.BoxDir), Name: c.Name, Owner: c.Fleet.Owner, Host: host, Run: b.RunID}
			var err error
			if setup.Access, err = bus.ReadFleetAccess(c.Fleet); err == nil {
				setup.Stored, err = history.In(c.BoxDir).Last()
			}
			return setup, err
		},
	}, nil
}

// Package uplink carries a box's records up to its fleet, and the fleet's orders
// and answers down. It relays no subject: the box's bus stays private.
package uplink

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"boxwood/bus"
	"boxwood/services/fleet"
)

const (
	// endLimit is how long the end of a run waits for its last records to go up.
	endLimit = 3 * time.Second
	// retryPause is how soon the orders are read again after a failure.
	retryPause = time.Second
)

type uplink struct {
	daemon *bus.Daemon
	setup  *bus.FleetdSetup

	// joined is closed once cluster and id are set.
	joined  chan struct{}
	cluster *fleet.Conn
	id      fleet.ID
	linked  atomic.Bool
	// news has nil when the connection is made, and the cause when it fails.
	news chan error

	// Each keeps an older word from landing after a newer one.
	obeying, announcing sync.Mutex
}

// Run serves until the launcher ends the daemon.
func Run(daemon *bus.Daemon, setup *bus.FleetdSetup) error {
	u := &uplink{daemon: daemon, setup: setup, joined: make(chan struct{}), news: make(chan error, 1)}
	if err := bus.Serve(daemon.Conn, bus.VerbSpend, newBudgets(u.online).spend); err != nil {
		return err
	}
	go u.join()
	warnings, err := u.start()
	if err == nil {
		err = daemon.Ready(warnings...)
	}
	if err != nil {
		return err
	}
	uploaded := make(chan struct{})
	go func() {
		<-u.joined
		u.announce()
		go u.beat(warnings == nil)
		u.upload()
		close(uploaded)
	}()
	<-daemon.Done()
	if _, err := u.online(); err == nil {
		u.announce()
		select {
		case <-uploaded:
		case <-time.After(endLimit): // the next run sends the rest
		}
	}
	return nil
}

// beat keeps the orders and the presence fresh. inTouch says whether start has read the orders.
func (u *uplink) beat(inTouch bool) {
	for {
		wait := retryPause
		if inTouch {
			wait = fleet.Heartbeat
		}
		select {
		case <-time.After(wait):
		case <-u.news:
		case <-u.daemon.Done():
			return
		}
		inTouch = u.sync(func(fleet.Response) {}) == nil
	}
}

func (u *uplink) presence() fleet.Presence {
	return fleet.Presence{Name: u.setup.Name, Owner: u.setup.Owner, Host: u.setup.Host, Run: u.setup.Run}
}

// announce is best effort: the next heartbeat replaces it.
func (u *uplink) announce() {
	u.announcing.Lock()
	defer u.announcing.Unlock()
	presence := u.presence()
	_ = u.daemon.Call(context.Background(), bus.VerbDigest, bus.None{}, &presence.Policy)
	select {
	case <-u.daemon.Done():
		presence.State = fleet.Ended
	default:
		presence.State = fleet.Running
	}
	if u.cluster.Say(fleet.Seen+string(u.id), presence) == nil {
		_ = u.cluster.FlushTimeout(time.Second)
	}
}

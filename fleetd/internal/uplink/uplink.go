// Package uplink carries a box's records up to its fleet, and the fleet's orders
// and answers down. It relays no subject: the box's bus stays private.
package uplink

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/nats-io/nats.go"

	"boxwood/bus"
	"boxwood/services/fleet"
)

const (
	// startLimit is how long a start waits for the cluster before the box runs
	// on the orders that it remembers.
	startLimit = 3 * time.Second
	// endLimit is how long the end of a run waits for its last records to go up.
	endLimit = 3 * time.Second
)

type uplink struct {
	daemon  *bus.Daemon
	setup   *bus.FleetdSetup
	cluster *fleet.Conn
	id      fleet.ID
	obeying sync.Mutex
}

// Run serves until the launcher ends the daemon.
func Run(daemon *bus.Daemon, setup *bus.FleetdSetup) error {
	reconnected := make(chan struct{}, 1)
	wake := func(*nats.Conn) {
		select {
		case reconnected <- struct{}{}:
		default:
		}
	}
	cluster, err := fleet.Connect(setup.Access, fleet.Box,
		nats.RetryOnFailedConnect(true), nats.MaxReconnects(-1), nats.IgnoreAuthErrorAbort(),
		nats.ReconnectWait(250*time.Millisecond), nats.ReconnectBufSize(-1), nats.PingInterval(fleet.Heartbeat/2),
		nats.ConnectHandler(wake), nats.ReconnectHandler(wake), nats.ErrorHandler(func(*nats.Conn, *nats.Subscription, error) {}))
	if err != nil {
		return err
	}
	defer cluster.Close()
	u := &uplink{daemon: daemon, setup: setup, cluster: cluster, id: fleet.ID(cluster.Name + "." + setup.Instance)}
	if err := errors.Join(u.hearPeople(), bus.Serve(daemon.Conn, bus.VerbSpend, newBudgets(cluster).spend)); err != nil {
		return err
	}
	warnings, err := u.start()
	if err != nil {
		return err
	}
	if err := daemon.Ready(warnings...); err != nil {
		return err
	}
	uploaded := make(chan struct{})
	go func() {
		defer close(uploaded)
		u.upload()
	}()
	go u.beat(reconnected)
	<-daemon.Done()
	if cluster.IsConnected() {
		u.announce(fleet.Ended)
		select {
		case <-uploaded:
		case <-time.After(endLimit): // the next run sends the rest
		}
	}
	return nil
}

// start refuses the run while a stop holds the box.
func (u *uplink) start() (warnings []string, err error) {
	ctx, cancel := context.WithTimeout(context.Background(), startLimit)
	defer cancel()
	orders, err := u.readOrders(ctx)
	if err != nil {
		warnings = []string{fmt.Sprintf("the fleet's cluster cannot be reached (%v); running on its last orders, with shared budgets closed", err)}
		return warnings, u.rememberedStop()
	}
	return nil, u.obey(orders)
}

func (u *uplink) beat(reconnected <-chan struct{}) {
	for {
		wait := fleet.Heartbeat
		if u.sync(func(fleet.Response) {}) != nil {
			wait = time.Second
		}
		select {
		case <-time.After(wait):
		case <-reconnected:
		case <-u.daemon.Done():
			return
		}
	}
}

func (u *uplink) presence() fleet.Presence {
	return fleet.Presence{Name: u.setup.Name, Owner: u.setup.Owner, Host: u.setup.Host, Run: u.setup.Run}
}

// announce is best effort: the next heartbeat replaces it.
func (u *uplink) announce(state string) {
	presence := u.presence()
	presence.State = state
	_ = u.daemon.Call(context.Background(), bus.VerbDigest, bus.None{}, &presence.Policy)
	select {
	case <-u.daemon.Done():
		presence.State = fleet.Ended
	default:
	}
	if u.cluster.Say(fleet.Seen+string(u.id), presence) == nil {
		_ = u.cluster.FlushTimeout(time.Second)
	}
}

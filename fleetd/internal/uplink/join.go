package uplink

import (
	"cmp"
	"time"

	"github.com/nats-io/nats.go"

	"boxwood/services/fleet"
)

// join sets the cluster and the ID. It takes seconds for each node that is silent,
// and fails only for settings that can never work.
func (u *uplink) join() (err error) {
	changed := func(_ *nats.Conn, failure error) {
		u.linked.Store(failure == nil)
		select {
		case u.news <- failure:
		default:
		}
	}
	up := func(*nats.Conn) { changed(nil, nil) }
	u.cluster, err = fleet.Connect(u.setup.Access, fleet.Box,
		nats.RetryOnFailedConnect(true), nats.MaxReconnects(-1), nats.IgnoreAuthErrorAbort(),
		nats.ReconnectWait(250*time.Millisecond), nats.ReconnectBufSize(-1), nats.PingInterval(fleet.Heartbeat/2),
		nats.ConnectHandler(up), nats.ReconnectHandler(up), nats.ReconnectErrHandler(changed),
		nats.DisconnectErrHandler(func(_ *nats.Conn, err error) { changed(nil, cmp.Or(err, nats.ErrDisconnected)) }),
		nats.ErrorHandler(func(*nats.Conn, *nats.Subscription, error) {}))
	if err != nil {
		return err
	}
	u.id = fleet.ID(u.cluster.Name + "." + u.setup.Instance)
	if err = u.hearPeople(); err == nil {
		close(u.joined)
	}
	return err
}

// online returns the connection while it is up. The client's own answer would wait for a dial in progress.
func (u *uplink) online() (*fleet.Conn, error) {
	select {
	case <-u.joined:
		if u.linked.Load() {
			return u.cluster, nil
		}
	default:
	}
	return nil, nats.ErrNoServers
}

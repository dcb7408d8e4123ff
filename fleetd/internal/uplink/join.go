package uplink

import (
	"cmp"
	"time"

	"github.com/nats-io/nats.go"

	"boxwood/services/fleet"
)

// A settingsError is a failure that comes before any dial.
type settingsError struct{ error }

// join sets the cluster and the ID. It takes seconds for each node that is silent.
func (u *uplink) join() {
	changed := func(_ *nats.Conn, failure error) {
		u.linked.Store(failure == nil)
		select {
		case u.news <- failure:
		default:
		}
	}
	up := func(*nats.Conn) { changed(nil, nil) }
	var err error
	u.cluster, err = fleet.Connect(u.setup.Access, fleet.Box,
		nats.RetryOnFailedConnect(true), nats.MaxReconnects(-1), nats.IgnoreAuthErrorAbort(),
		nats.ReconnectWait(250*time.Millisecond), nats.ReconnectBufSize(-1), nats.PingInterval(fleet.Heartbeat/2),
		nats.ConnectHandler(up), nats.ReconnectHandler(up), nats.ReconnectErrHandler(changed),
		nats.DisconnectErrHandler(func(_ *nats.Conn, err error) { changed(nil, cmp.Or(err, nats.ErrDisconnected)) }),
		nats.ErrorHandler(func(*nats.Conn, *nats.Subscription, error) {}))
	if err == nil {
		u.id = fleet.ID(u.cluster.Name + "." + u.setup.Instance)
		err = u.hearPeople()
	}
	if err != nil {
		changed(nil, settingsError{err})
		return
	}
	close(u.joined)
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

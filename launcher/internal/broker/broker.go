// Package broker is the box's NATS server. It listens nowhere: each connection
// is a socket that the launcher hands out, bound to one identity and its row of
// the permission table.
package broker

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"net"
	"os"
	"sync"
	"time"

	"github.com/nats-io/nats-server/v2/server"

	"boxwood/bus"
	_ "boxwood/launcher/internal/broker/warm"
	"boxwood/services/link"
)

// A Broker is a running bus.
type Broker struct {
	server     *server.Server
	identities sync.Map // the server's client id -> bus.Identity
}

// Start runs the bus.
func Start() (*Broker, error) {
	b := &Broker{}
	var err error
	b.server, err = server.NewServer(&server.Options{
		ServerName:                 "boxwood",
		DontListen:                 true,
		NoLog:                      true,
		NoSigs:                     true,
		NoSystemAccount:            true,
		NoFastProducerStall:        true,            // a frozen tap must not slow a decision
		WriteDeadline:              2 * time.Minute, // a daemon that a crowd keeps from reading is late, and must not be dropped
		MaxPayload:                 bus.MaxMessage,
		MaxSubs:                    256,
		AuthTimeout:                bus.Patience.Seconds() * 6,
		PingInterval:               24 * time.Hour, // a dead daemon closes its socket
		DisableShortFirstPing:      true,
		CustomClientAuthentication: authenticator{b},
	})
	if err != nil {
		return nil, err
	}
	b.server.Start()
	if !b.server.ReadyForConnections(bus.Patience) {
		return nil, errors.New("the bus did not start")
	}
	return b, nil
}

// Close ends the bus and every connection.
func (b *Broker) Close() { b.server.Shutdown() }

// Connect returns the launcher's own connection.
func (b *Broker) Connect() (*bus.Conn, error) {
	near, far := net.Pipe()
	go b.Attach(near, bus.Launcher)
	return bus.Connect(far, bus.Launcher)
}

// Socket returns a socket on which a daemon speaks as id. The caller closes it
// once the daemon has it.
func (b *Broker) Socket(id bus.Identity) (*os.File, error) {
	near, far, err := link.Pair()
	if err == nil {
		go b.Attach(near.UnixConn, id)
	}
	return far, err
}

// Attach lets whoever holds the other end of socket speak as id, whatever they
// claim to be. It returns, with socket closed, when either side ends.
func (b *Broker) Attach(socket net.Conn, id bus.Identity) {
	defer socket.Close()
	inside, err := b.server.InProcessConn()
	if err != nil {
		return
	}
	defer inside.Close()
	// The server's greeting names the connection, before the client can say anything.
	fromServer := bufio.NewReader(inside)
	greeting, err := fromServer.ReadBytes('\n')
	var info server.Info
	if err != nil || json.Unmarshal(bytes.TrimPrefix(greeting, []byte("INFO ")), &info) != nil {
		return
	}
	b.identities.Store(info.CID, id)
	defer b.identities.Delete(info.CID)
	go func() {
		defer inside.Close()
		_, _ = io.Copy(inside, socket) // either end's failure ends the connection
	}()
	_, _ = io.Copy(socket, io.MultiReader(bytes.NewReader(greeting), fromServer))
}

type authenticator struct{ *Broker }

// Check gives a connection the permissions of its socket's identity.
func (a authenticator) Check(client server.ClientAuthentication) bool {
	bound, ok := a.identities.Load(client.GetID())
	if !ok {
		return false
	}
	id := bound.(bus.Identity)
	publish, subscribe := id.Permissions()
	client.RegisterUser(&server.User{Username: string(id), Permissions: &server.Permissions{
		Publish: only(publish), Subscribe: only(subscribe),
	}})
	return true
}

// only allows the subjects and no others. To the server, an empty list allows all.
func only(subjects []string) *server.SubjectPermission {
	if len(subjects) == 0 {
		return &server.SubjectPermission{Deny: []string{">"}}
	}
	return &server.SubjectPermission{Allow: subjects}
}

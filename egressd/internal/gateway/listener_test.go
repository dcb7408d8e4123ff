package gateway

import (
	"net"
	"sync/atomic"
	"testing"
)

// endless always has another client.
type endless struct {
	net.Listener
	accepted atomic.Int32
}

func (e *endless) Accept() (net.Conn, error) {
	e.accepted.Add(1)
	return &net.TCPConn{}, nil
}

func TestTheClientPastTheLimitWaitsForAnotherToLeave(t *testing.T) {
	clients := &endless{}
	listener := limited(clients)
	var last net.Conn
	for range maxConnections {
		last, _ = listener.Accept()
	}
	var left atomic.Bool
	early := make(chan bool)
	for range 2 {
		go func() {
			_, _ = listener.Accept()
			early <- !left.Load()
		}()
	}
	left.Store(true)
	last.Close()
	last.Close() // it leaves only once
	if <-early || clients.accepted.Load() != maxConnections+1 {
		t.Errorf("%d clients were accepted", clients.accepted.Load())
	}
}

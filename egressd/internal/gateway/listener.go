package gateway

import (
	"net"
	"sync"
)

// limitedListener makes clients past maxConnections wait. netutil's would hide CloseWrite, which tunnels need.
type limitedListener struct {
	net.Listener
	open chan struct{}
}

func limited(listener net.Listener) net.Listener {
	return limitedListener{listener, make(chan struct{}, maxConnections)}
}

func (l limitedListener) Accept() (net.Conn, error) {
	l.open <- struct{}{}
	conn, err := l.Listener.Accept()
	if err != nil {
		<-l.open
		return nil, err
	}
	return &countedConn{conn.(*net.TCPConn), sync.OnceFunc(func() { <-l.open })}, nil
}

type countedConn struct {
	*net.TCPConn
	release func()
}

func (c *countedConn) Close() error {
	defer c.release()
	return c.TCPConn.Close()
}

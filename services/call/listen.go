package call

import (
	"errors"
	"net"
	"os"

	"boxwood/services/accept"
	"boxwood/services/link"
)

// Listen answers each connection to a listening Unix socket in a goroutine of
// its own, until the listener that it returns is closed.
func Listen(socket *os.File, answer func(*link.Conn)) (net.Listener, error) {
	listener, err := net.FileListener(socket)
	if err != nil {
		return nil, err
	}
	if _, ok := listener.(*net.UnixListener); !ok {
		listener.Close()
		return nil, errors.New("the descriptor is not a Unix socket")
	}
	go accept.All(listener, func(conn net.Conn) { answer(&link.Conn{UnixConn: conn.(*net.UnixConn)}) })
	return listener, nil
}

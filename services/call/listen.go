package call

import (
	"errors"
	"net"
	"os"
	"time"

	"boxwood/services/link"
)

// Listen answers each connection to a listening Unix socket in a goroutine of
// its own, until the listener that it returns is closed. While descriptors or
// memory are short, callers wait in the kernel's queue.
func Listen(socket *os.File, answer func(*link.Conn)) (net.Listener, error) {
	listener, err := net.FileListener(socket)
	if err != nil {
		return nil, err
	}
	unix, ok := listener.(*net.UnixListener)
	if !ok {
		listener.Close()
		return nil, errors.New("the descriptor is not a Unix socket")
	}
	go func() {
		for {
			switch conn, err := unix.AcceptUnix(); {
			case err == nil:
				go answer(&link.Conn{UnixConn: conn})
			case errors.Is(err, net.ErrClosed):
				return
			default:
				time.Sleep(10 * time.Millisecond)
			}
		}
	}()
	return listener, nil
}

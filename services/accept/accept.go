// Package accept serves a listener through a shortage of descriptors or memory, during which callers wait
// in the kernel's queue.
package accept

import (
	"errors"
	"net"
	"time"
)

const retryPause = 25 * time.Millisecond

// All serves each connection in a goroutine of its own, and returns when the listener is closed.
func All(listener net.Listener, serve func(net.Conn)) {
	for {
		switch conn, err := listener.Accept(); {
		case err == nil:
			go serve(conn)
		case errors.Is(err, net.ErrClosed):
			return
		default:
			time.Sleep(retryPause)
		}
	}
}

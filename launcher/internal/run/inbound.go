package run

import (
	"fmt"
	"io"
	"net"
	"strconv"

	"boxwood/services/accept"
)

// serveInbound leads each declared port of the host's loopback into the box. It copies bytes and reads none.
func (r *run) serveInbound() error {
	for _, port := range r.cfg.Inbound {
		if !mountsKeepGrants && port.Host == port.Box {
			continue // the box shares the host's loopback
		}
		listener, err := net.Listen("tcp4", "127.0.0.1:"+strconv.Itoa(port.Host))
		if err != nil {
			return r.cfg.Refuse("network.inbound", fmt.Sprintf(`%v; free the port, or map another as in "8080:%d"`, err, port.Box))
		}
		r.atEnd(func() { listener.Close() })
		go accept.All(listener, func(outside net.Conn) {
			defer outside.Close()
			if inside, err := r.space.Dial(port.Box); err == nil {
				defer inside.Close()
				splice(outside.(*net.TCPConn), inside.(*net.TCPConn))
			}
		})
	}
	return nil
}

// splice copies both ways, and passes on each side's end of sending.
func splice(a, b *net.TCPConn) {
	done := make(chan struct{})
	forward := func(to, from *net.TCPConn) {
		if _, err := io.Copy(to, from); err != nil || to.CloseWrite() != nil {
			to.Close()
			from.Close()
		}
	}
	go func() {
		defer close(done)
		forward(a, b)
	}()
	forward(b, a)
	<-done
}

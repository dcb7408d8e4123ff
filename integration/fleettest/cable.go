package fleettest

import (
	"io"
	"net"
	"sync"
	"testing"

	"boxwood/integration/boxtest"
)

func listen(t testing.TB) net.Listener {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	boxtest.Must(t, err)
	t.Cleanup(func() { listener.Close() })
	return listener
}

// A Cable leads to one node, and can be cut.
type Cable struct {
	URL   string
	mu    sync.Mutex
	cut   bool
	conns []net.Conn
}

// Cable lays one to a node.
func (c *Cluster) Cable(node int) *Cable {
	listener := listen(c.t)
	cable := &Cable{URL: "nats://" + listener.Addr().String()}
	target := c.Nodes[node].Addr().String()
	go func() {
		for near, err := listener.Accept(); err == nil; near, err = listener.Accept() {
			cable.join(near, target)
		}
	}()
	c.t.Cleanup(func() { cable.Cut(true) })
	return cable
}

func (c *Cable) join(near net.Conn, target string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	far, err := net.Dial("tcp", target)
	if err != nil {
		near.Close()
		return
	}
	c.conns = append(c.conns, near, far)
	if c.cut {
		c.closeAll()
	}
	for _, ends := range [][2]net.Conn{{near, far}, {far, near}} {
		go func() {
			defer ends[0].Close()
			_, _ = io.Copy(ends[0], ends[1])
		}()
	}
}

// Cut breaks the cable's connections and refuses new ones, or mends it.
func (c *Cable) Cut(cut bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.cut = cut
	c.closeAll()
}

func (c *Cable) closeAll() {
	for _, conn := range c.conns {
		conn.Close()
	}
	c.conns = nil
}

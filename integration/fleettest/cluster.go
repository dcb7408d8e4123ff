// Package fleettest runs a real three-node NATS cluster on loopback, from the
// configuration that `box fleet init` writes.
package fleettest

import (
	"encoding/json"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/nats-io/nats-server/v2/server"

	"boxwood/integration/boxtest"
)

// A Cluster has its streams, and a person named alice.
type Cluster struct {
	Nodes []*server.Server
	URL   string
	t     testing.TB
	admin *boxtest.Box
	dir   string
}

// Start runs a cluster until the test ends.
func Start(t testing.TB) *Cluster {
	t.Helper()
	c := &Cluster{t: t, admin: boxtest.New(t, "")}
	c.dir = filepath.Join(c.admin.Home, "fleet")
	c.admin.CLI("fleet", "init", c.dir).Want(0)
	var urls []string
	// The first node's route leads nowhere; the others find it, and it learns of them.
	seed := listen(t).Addr().String()
	for i := range 3 {
		name := fmt.Sprint("n", i)
		file := filepath.Join(c.dir, name+".conf")
		c.admin.Write(file, fmt.Sprintf("NODE: %s\nLISTEN: \"127.0.0.1:-1\"\nCLUSTER_LISTEN: \"127.0.0.1:-1\"\nSTORE: %q\nROUTES: [\"nats://%s\"]\n%s",
			name, filepath.Join(c.dir, name), seed, c.admin.Read(filepath.Join(c.dir, "nats.conf"))))
		options, err := server.ProcessConfigFile(file)
		boxtest.Must(t, err)
		options.NoLog, options.NoSigs = true, true
		options.Cluster.NoAdvertise = true // a box reaches only the nodes that its URL names
		node, err := server.NewServer(options)
		boxtest.Must(t, err)
		node.Start()
		t.Cleanup(node.Shutdown)
		if !node.ReadyForConnections(boxtest.Deadline) {
			t.Fatal("a node did not start")
		}
		if i == 0 {
			seed = node.ClusterAddr().String()
		}
		c.Nodes, urls = append(c.Nodes, node), append(urls, node.ClientURL())
	}
	c.URL = strings.Join(urls, ",")
	c.admin.Env = append(c.admin.Env, "BOX_FLEET_URL="+c.URL, "BOX_FLEET_CREDENTIALS="+c.Issue("person", "alice"))
	boxtest.Eventually(t, "the cluster has a leader", func() bool {
		return slices.ContainsFunc(c.Nodes, func(node *server.Server) bool { return len(node.JetStreamClusterPeers()) == 3 })
	})
	boxtest.Eventually(t, "the streams exist", func() bool { return c.Fleet("setup").Status == 0 })
	return c
}

// Issue makes a credentials file.
func (c *Cluster) Issue(role, name string) string {
	c.t.Helper()
	path := filepath.Join(c.dir, name+".creds")
	boxtest.Must(c.t, os.WriteFile(path, []byte(c.admin.CLI("fleet", "issue", role, name, "--dir", c.dir).Want(0).Stdout), 0o600))
	return path
}

// Fleet runs `box fleet ARGS` as alice, in a folder that is no box's.
func (c *Cluster) Fleet(args ...string) boxtest.Result {
	c.t.Helper()
	return boxtest.Start(c.t, c.admin.Command("box", append([]string{"fleet"}, args...)...)).Wait()
}

// Table is a [fleet] table for a new credential, which reaches the cluster at url.
func (c *Cluster) Table(url, name, owner string) string {
	c.t.Helper()
	return fmt.Sprintf("[fleet]\nurl = %q\ncredentials = %q\nowner = %q\n", url, c.Issue("box", name), owner)
}

// AwaitRunning waits until so many boxes are listed as running.
func (c *Cluster) AwaitRunning(count int) {
	c.t.Helper()
	boxtest.Eventually(c.t, fmt.Sprint(count, " boxes run"), func() bool {
		var boxes []struct{ State string }
		_ = json.Unmarshal([]byte(c.Fleet("ls", "--json").Stdout), &boxes) // a failure lists none
		running := 0
		for _, box := range boxes {
			if box.State == "running" {
				running++
			}
		}
		return running == count
	})
}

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

// Package fleettest runs a real three-node NATS cluster on loopback, from the
// configuration that `box fleet init` writes.
package fleettest

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/nats-io/nats-server/v2/server"

	"boxwood/integration/boxtest"
)

// A Cluster has its streams, and a person named alice.
type Cluster struct {
	Nodes []*server.Server
	URL   string
	Dir   string // what `box fleet init` wrote
	t     testing.TB
	admin *boxtest.Box
}

// Start runs a cluster until the test ends.
func Start(t testing.TB) *Cluster {
	return StartEdited(t, func(config string) string { return config })
}

// StartEdited is Start with an edit of nats.conf, and more for alice's environment.
func StartEdited(t testing.TB, edit func(config string) string, env ...string) *Cluster {
	t.Helper()
	c := &Cluster{t: t, admin: boxtest.New(t, "")}
	c.Dir, c.admin.Env = filepath.Join(c.admin.Home, "fleet"), append(c.admin.Env, env...)
	c.admin.CLI("fleet", "init", c.Dir).Want(0)
	var urls []string
	// The first node's route leads nowhere; the others find it, and it learns of them.
	seed := listen(t).Addr().String()
	for i := range 3 {
		name := fmt.Sprint("n", i)
		file := filepath.Join(c.Dir, name+".conf")
		// No node tells of the others, so that a box reaches only those that its URL names.
		config := strings.Replace(edit(c.admin.Read(filepath.Join(c.Dir, "nats.conf"))), "cluster {", "cluster {\nno_advertise: true", 1)
		c.admin.Write(file, fmt.Sprintf("NODE: %s\nLISTEN: \"127.0.0.1:-1\"\nCLUSTER_LISTEN: \"127.0.0.1:-1\"\nSTORE: %q\nROUTES: [\"nats://%s\"]\n%s",
			name, filepath.Join(c.Dir, name), seed, config))
		options, err := server.ProcessConfigFile(file)
		boxtest.Must(t, err)
		options.NoLog, options.NoSigs = true, true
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

// Reload has each node read its configuration again, as SIGHUP does.
func (c *Cluster) Reload() {
	c.t.Helper()
	for _, node := range c.Nodes {
		boxtest.Must(c.t, node.Reload())
	}
}

// Issue makes a credentials file.
func (c *Cluster) Issue(role, name string) string {
	c.t.Helper()
	path := filepath.Join(c.Dir, name+".creds")
	boxtest.Must(c.t, os.WriteFile(path, []byte(c.admin.CLI("fleet", "issue", role, name, "--dir", c.Dir).Want(0).Stdout), 0o600))
	return path
}

// Begin starts what Fleet runs.
func (c *Cluster) Begin(args ...string) *boxtest.Process {
	c.t.Helper()
	return boxtest.Start(c.t, c.admin.Command("box", append([]string{"fleet"}, args...)...))
}

// Fleet runs `box fleet ARGS` as alice, in a folder that is no box's.
func (c *Cluster) Fleet(args ...string) boxtest.Result {
	c.t.Helper()
	return c.Begin(args...).Wait()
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

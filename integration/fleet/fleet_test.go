// Package fleet_test runs boxes against a real three-node cluster.
package fleet_test

import (
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/nats-io/nats-server/v2/server"

	"boxwood/bus"
	"boxwood/integration/boxtest"
	"boxwood/integration/fleettest"
	"boxwood/services/fleet"
)

const sharedBudget = boxtest.PermitAll + `@id("shared") @fleet forbid (principal, action == Box::Action::"http:request", resource)
when { context.input.path == "/spend" }
when { rate_limit(100, 1d, Box::Action::"http:request"::response{ input.path: "/spend" }) };`

const bash = "command = [\"bash\"]\n"

func TestFiftyBoxesRaceForABudgetOfAHundred(t *testing.T) {
	c := fleettest.Start(t)
	var served atomic.Int64
	var runs []*boxtest.Process
	for i := range 50 {
		b := boxtest.New(t, sharedBudget)
		url := b.Serve(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { served.Add(1) })).URL
		b.Configure(bash + c.Table(c.URL, fmt.Sprint("racer", i), "bob"))
		// On a busy machine a reservation can run out of time, which denies it and spends nothing.
		run := b.Start("-c", `echo set; read go; for i in 1 2 3; do
			while reply=$(curl -s `+url+`/spend); [[ $reply == *"cannot be reached"* ]]; do :; done; echo "$reply"
		done`)
		run.Await("set\n")
		runs = append(runs, run)
	}
	for _, run := range runs {
		run.Send("go")
	}
	refused := 0
	for _, run := range runs {
		refused += strings.Count(run.Wait().Want(0).Stdout, "[policy: shared]")
	}
	if served.Load() != 100 || refused != 50 {
		t.Errorf("%d requests were served and %d refused by the budget, want 100 and 50", served.Load(), refused)
	}
}

// inTouch runs a box again if a busy machine kept its start from hearing the cluster in time.
func inTouch(b *boxtest.Box, args ...string) (run boxtest.Result) {
	for range 3 {
		if run = b.Run(args...); !strings.Contains(run.Stderr, "cannot be reached") {
			break
		}
	}
	return run
}

// wantWholeLog checks that the stream has each of the box's entries, once and in order.
func wantWholeLog(t *testing.T, c *fleettest.Cluster, b *boxtest.Box, name string) {
	t.Helper()
	var got, want []uint64
	for attempt := 1; ; attempt++ {
		got, want = nil, nil
		for _, entry := range b.Entries() {
			want = append(want, entry.Seq)
		}
		for line := range strings.Lines(c.Fleet("log", "--json", "--outcomes", "--name", name).Want(0).Stdout) {
			var entry bus.Entry
			boxtest.Must(t, bus.Unmarshal([]byte(line), &entry))
			got = append(got, entry.Seq)
		}
		if len(got) >= len(want) || attempt == 3 {
			break
		}
		b.Run() // on a slow disk, a run leaves its last records to the next
	}
	if !slices.Equal(got, want) {
		t.Fatalf("the stream has %v, want 1 to %d", got, len(want))
	}
	c.Fleet("verify", "--name", name).Want(0, fmt.Sprintf("records 1 to %d verify, signed through %[1]d", len(want)))
}

func awaitRecord(t *testing.T, c *fleettest.Cluster, text string) {
	t.Helper()
	boxtest.Eventually(t, text+" is in the stream", func() bool { return strings.Contains(c.Fleet("log", "--resource", text).Stdout, text) })
}

func TestNoRecordIsLostOrRepeated(t *testing.T) {
	t.Parallel()
	c := fleettest.Start(t)
	leader := slices.IndexFunc(c.Nodes, func(node *server.Server) bool {
		state, err := node.Jsz(&server.JSzOptions{Accounts: true, Streams: true})
		boxtest.Must(t, err)
		return node.JetStreamIsStreamLeader(state.AccountDetails[0].Id, fleet.LogStream)
	})
	cable := c.Cable((leader + 1) % 3)
	b := boxtest.New(t, sharedBudget)
	url := b.Serve(http.NotFoundHandler()).URL
	s := b.Session(c.Table(cable.URL, "steady", "bob"))
	const work = "for i in $(seq 300); do : > f; done; "

	wait := s.Begin(work)
	c.Nodes[max(leader, 0)].Shutdown()
	wait().Want(0)
	s.Do(": > after-the-node").Want(0)
	awaitRecord(t, c, "after-the-node")

	wait = s.Begin(work)
	cable.Cut(true)
	wait().Want(0)
	s.Do("curl -s "+url+"/spend; curl -s "+url+"/free").Want(0, "the fleet's budget cannot be reached", "404 page")
	cable.Cut(false)

	wait = s.Begin(work)
	b.Signal("fleetd", syscall.SIGKILL)
	wait().Want(0)
	s.Do(": > after-the-cut").Want(0)
	awaitRecord(t, c, "after-the-cut")
	s.Do("curl -s "+url+"/spend").Want(0, "404 page")
	s.Wait().Want(0)
	wantWholeLog(t, c, b, "steady")
}

func TestAHistoryCutShortOnItsMachineIsCaught(t *testing.T) {
	t.Parallel()
	c := fleettest.Start(t)
	b := boxtest.New(t, boxtest.PermitAll)
	b.Configure(bash + c.Table(c.URL, "forger", "bob"))
	b.Env = append(b.Env, "BOX_FLEET_CREDENTIALS="+c.Issue("person", "auditor"))
	b.Sh("true").Want(0)
	backup := filepath.Join(b.Home, "backup")
	boxtest.Must(t, exec.Command("cp", "-Rp", b.Dir, backup).Run())
	b.Sh("echo shameful > deed; cat deed").Want(0)
	wantWholeLog(t, c, b, "forger")

	boxtest.Must(t, os.RemoveAll(b.Dir))
	boxtest.Must(t, os.Rename(backup, b.Dir))
	b.CLI("verify").Want(0) // the machine alone cannot tell
	b.CLI("fleet", "verify").Want(1, "was cut short")
	b.Sh("true").Want(0)
	c.Fleet("verify").Want(1, "cut short or rewritten on its machine")
	c.Fleet("log").Want(0, "shameful")
}

func TestAStopHoldsUntilItIsLifted(t *testing.T) {
	t.Parallel()
	c := fleettest.Start(t)
	cable := c.Cable(0)
	near, far, other := boxtest.New(t, boxtest.PermitAll), boxtest.New(t, boxtest.PermitAll), boxtest.New(t, boxtest.PermitAll)
	nearRun, farRun, otherRun := near.Session(c.Table(c.URL, "near", "bob")), far.Session(c.Table(cable.URL, "far", "bob")), other.Session(c.Table(c.URL, "other", "eve"))
	c.AwaitRunning(3)
	c.Fleet("ls").Want(0, "near.", "bob", "running")
	c.Fleet("stop").Want(2, "say which boxes")
	c.Fleet("stop", "--all", "--owner", "bob").Want(2, "none of the others")
	c.Fleet("setup", "--keep", "90d").Want(1, "BOXWOOD_LOG exists with other settings")

	cable.Cut(true)
	c.Fleet("pending", "--name", "far", "--timeout", "50ms").Want(0, "holds is not known: it did not reply")
	c.Fleet("stop", "--owner", "bob").Want(1, "stopped after", "no reply", "1 of 2 boxes confirmed")
	boxtest.Eventually(t, "the near box ends", nearRun.Ended)
	farRun.Do("true").Want(0)
	cable.Cut(false)
	boxtest.Eventually(t, "the box that was cut off ends", farRun.Ended)
	otherRun.Do("true").Want(0)
	near.CLI("log").Want(0, "alice (fleet)")

	near.Run().Want(1, "alice stopped this box", "box fleet resume --owner bob")
	cable.Cut(true)
	far.Run().Want(1, "alice stopped this box")
	c.Fleet("resume", "--owner", "bob").Want(0)
	inTouch(near).Want(0, "ready")

	// A stop that comes while the link is down ends the box when a new link starts.
	link := other.Signal("fleetd", syscall.SIGSTOP)
	c.Fleet("stop", "--name", "other", "--timeout", "50ms").Want(1, "no reply")
	boxtest.Must(t, syscall.Kill(link, syscall.SIGKILL))
	boxtest.Eventually(t, "the box whose link was killed ends", otherRun.Ended)
	otherRun.Wait().Want(137, "stopped by alice")
	c.Fleet("stop", "--owner", "Ann O'Nymous").Want(0, "No running box matches")
	c.Fleet("ls").Want(0, `stop --owner 'Ann O'\''Nymous', by alice`)
}

func TestPushedForbidsOnlyNarrowAndLastOffline(t *testing.T) {
	t.Parallel()
	c := fleettest.Start(t)
	cable := c.Cable(0)
	b := boxtest.New(t, boxtest.PermitAll)
	s := b.Session(c.Table(cable.URL, "worker", "bob"))
	c.AwaitRunning(1)
	s.Do("touch a b; rm a").Want(0)

	file := filepath.Join(b.Home, "fleet.dw")
	b.Write(file, boxtest.PermitAll)
	c.Fleet("policy", "push", file).Want(1, "fleet.dw:1:")
	b.Write(file, "\ufeff@id(\"fleet_keeps\")\r\n"+`forbid (principal, action == Box::Action::"fs:delete", resource);`)
	c.Fleet("policy", "push", file).Want(0, "1 of 1 boxes confirmed")
	s.Do("rm b").Want(1, "fleet_keeps")
	s.Wait().Want(0)

	cable.Cut(true)
	s = b.Session(c.Table(cable.URL, "worker", "bob"))
	s.Do("rm b").Want(1, "fleet_keeps")
	s.Await("cannot be reached")
	if b.Exists("a") || !b.Exists("b") {
		t.Error("want a deleted before the push, and b kept after it")
	}
}

func TestAPersonAnswersFromAnywhere(t *testing.T) {
	t.Parallel()
	c := fleettest.Start(t)
	b := boxtest.New(t, boxtest.PermitAll+`@id("ask") @ask("Really?") forbid (principal, action == Box::Action::"fs:delete", resource);`)
	followed := c.Begin("log", "--follow", "--owner", "bob") // from before the box is known
	s := b.Session(c.Table(c.URL, "asker", "bob"))
	for answer, status := range map[string]int{"approve": 0, "deny": 1} {
		b.Write(answer, "")
		wait := s.Begin("rm " + answer)
		boxtest.Eventually(t, "it is held", func() bool { return strings.Contains(c.Fleet("pending").Stdout, "Really?") })
		c.Fleet(answer).Want(0, "~/project/"+answer)
		wait().Want(status)
	}
	if b.Exists("approve") || !b.Exists("deny") {
		t.Error("want the approved delete alone to have happened")
	}
	b.CLI("log", "--action", "fs:delete").Want(0, "answered by alice (fleet)")
	followed.Await("answered by alice (fleet)")
	c.Fleet("log", "--since", "1h").Want(0, "answered by alice (fleet)")
	if early := c.Fleet("log", "--until", "1h").Want(0); early.Stdout != "" {
		t.Errorf("an hour ago: %v", early)
	}
}

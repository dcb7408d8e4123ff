// Package fleet_test runs boxes against a real three-node cluster.
package fleet_test

import (
	"context"
	"encoding/json"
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
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"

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
		run := b.Start("-c", "echo set; read go; for i in 1 2 3; do curl -s "+url+"/spend; done")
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

// wantWholeLog checks that the stream has each of the box's entries, once and in order.
func wantWholeLog(t *testing.T, c *fleettest.Cluster, b *boxtest.Box, name string) {
	t.Helper()
	var want []uint64
	for _, entry := range b.Entries() {
		want = append(want, entry.Seq)
	}
	var got []uint64
	for line := range strings.Lines(c.Fleet("log", "--json", "--outcomes", "--name", name).Want(0).Stdout) {
		var entry bus.Entry
		boxtest.Must(t, bus.Unmarshal([]byte(line), &entry))
		got = append(got, entry.Seq)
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

	cable.Cut(true)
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
	near.Run().Want(0, "ready")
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
	b.Write(file, `@id("fleet_keeps") forbid (principal, action == Box::Action::"fs:delete", resource);`)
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
}

func TestOneBoxCannotWriteStopOrReadAnother(t *testing.T) {
	t.Parallel()
	c := fleettest.Start(t)
	b := boxtest.New(t, boxtest.PermitAll)
	s := b.Session(c.Table(c.URL, "victim", "bob"))
	c.AwaitRunning(1)
	var boxes []struct{ ID string }
	boxtest.Must(t, json.Unmarshal([]byte(c.Fleet("ls", "--json").Want(0).Stdout), &boxes))
	victim, credentials := boxes[0].ID, c.Issue("box", "rogue")
	c.Fleet("stop", "--all", "--credentials", credentials).Want(1, "a person's credentials")

	refusals := make(chan error, 1)
	rogue, err := nats.Connect(c.URL, nats.UserCredentials(credentials), nats.CustomInboxPrefix("boxwood.inbox.box.rogue"),
		nats.ErrorHandler(func(_ *nats.Conn, _ *nats.Subscription, err error) { refusals <- err }))
	boxtest.Must(t, err)
	defer rogue.Close()
	wantRefused := func(subject string, err error) {
		t.Helper()
		boxtest.Must(t, err)
		select {
		case refusal := <-refusals:
			if !strings.Contains(refusal.Error(), subject) {
				t.Fatalf("%s: %v", subject, refusal)
			}
		case <-time.After(boxtest.Deadline):
			t.Fatalf("%s was not refused", subject)
		}
	}
	for _, subject := range []string{
		fleet.Log + victim, fleet.Seen + victim, fleet.Reply + victim + ".x", fleet.Order + "rogue", fleet.AskSync + "x",
		fleet.Answers + victim + ".rogue.x", fleet.Spend + "budget.victim",
		"$JS.API.STREAM.MSG.GET." + fleet.LogStream, "$JS.API.CONSUMER.CREATE." + fleet.LogStream, "$JS.API.STREAM.PURGE." + fleet.OrdersStream,
	} {
		wantRefused(subject, rogue.PublishMsg(fleet.Message(subject, []byte("{}"))))
	}
	for _, subject := range []string{">", fleet.Log + ">", fleet.Reply + ">", fleet.Answers + "victim.>", "boxwood.inbox.box.victim.>"} {
		_, err := rogue.SubscribeSync(subject)
		wantRefused(subject, err)
	}

	// It may write its own log. Aiming the acknowledgement at another's forges nothing.
	ctx, cancel := context.WithTimeout(t.Context(), boxtest.Deadline)
	defer cancel()
	for _, aim := range []string{fleet.Log + victim, fleet.Order + "alice"} {
		boxtest.Must(t, rogue.PublishRequest(fleet.Log+"rogue.x", aim, nil))
	}
	_, err = rogue.RequestWithContext(ctx, fleet.Log+"rogue.x", nil)
	boxtest.Must(t, err)
	s.Do(": > still-running").Want(0)
	awaitRecord(t, c, "still-running")
	s.Wait().Want(0)
	wantWholeLog(t, c, b, "victim")
}

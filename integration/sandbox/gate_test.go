package sandbox_test

import (
	"bufio"
	"fmt"
	"os"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"boxwood/integration/boxtest"
)

func init() {
	roles["probe-lines"] = func([]string) {
		for n, lines := 1, bufio.NewScanner(os.Stdin); lines.Scan(); n++ {
			probe([]string{lines.Text()})
			fmt.Printf("<%d>\n", n)
		}
	}
}

// prober starts a box whose agent makes one attempt at a time, and returns what says whether one succeeds.
func prober(b *boxtest.Box, more string) (*boxtest.Process, func(attempt string) bool) {
	b.Configure(as("probe-lines") + more)
	box, count := b.Start(), 0
	return box, func(attempt string) bool {
		count++
		end := "<" + strconv.Itoa(count) + ">\n"
		box.Send(fill(b, attempt))
		box.Await(end)
		return strings.HasSuffix(box.Output().Stdout, "=> <nil>\n"+end)
	}
}

func TestTheAgentGetsItsTreeBackFromANewFsd(t *testing.T) {
	boxtest.NeedGate(t)
	onEachKernel(t, func(t *testing.T, b *boxtest.Box) {
		b.Write("open", "")
		b.Write(".env", "")
		b.Write(b.Home+"/docs/file", "")
		_, can := prober(b, "filesystem.mediated = [\".\"]\nfilesystem.deny = [\"./.env\"]\nfilesystem.read = [\"~/docs\"]")
		for round := range 3 {
			boxtest.Eventually(t, "the tree is served", func() bool { return can(fmt.Sprint("write:<WORKSPACE>/new", round)) })
			if !can("read:<WORKSPACE>/open") || can("read:<WORKSPACE>/.env") || can("write:<HOME>/docs/file") || can("write:<HOME>/new") {
				t.Fatalf("after %d restarts, the agent's reach has changed", round)
			}
			killed := b.Signal("fsd", syscall.SIGKILL)
			boxtest.Eventually(t, "fsd is back", func() bool { pid := b.Pid("fsd"); return pid != 0 && pid != killed })
		}
	})
}

func TestATreeIsNotGivenBackAtTheCostOfAList(t *testing.T) {
	boxtest.NeedGate(t)
	t.Parallel()
	b := boxtest.New(t, boxtest.PermitAll)
	b.Write("open", "")
	b.Write(b.Home+"/docs/file", "")
	box, can := prober(b, "filesystem.mediated = [\".\"]\nfilesystem.list = [\"~/docs\"]")
	if !can("read:open") || can("read:<HOME>/docs/file") {
		t.Error("the agent's reach is not its lists")
	}
	b.Signal("fsd", syscall.SIGKILL)
	if box.Await("restart the box to give it back"); can("read:<WORKSPACE>/open") {
		t.Error("the tree fell through")
	}
}

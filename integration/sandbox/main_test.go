// Package sandbox_test checks the sandboxes and the launcher through the real binaries and the real kernel.
package sandbox_test

import (
	"fmt"
	"maps"
	"os"
	"os/signal"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"boxwood/integration/boxtest"
)

// roles are what the test program does as an agent, a tool or a daemon.
var roles = map[string]func(args []string){}

func TestMain(m *testing.M) {
	if len(os.Args) > 1 && roles[os.Args[1]] != nil {
		roles[os.Args[1]](os.Args[2:])
		return
	}
	// Under nohup or in the background, every box would inherit these as ignored. A handler is not inherited.
	for _, sig := range []os.Signal{syscall.SIGHUP, syscall.SIGINT} {
		if signal.Ignored(sig) {
			signal.Notify(make(chan os.Signal, 1), sig)
		}
	}
	os.Exit(m.Run())
}

var self, _ = os.Executable()

// as returns a command line of box.toml that runs this program in a role.
func as(role string) string { return fmt.Sprintf("command = [%q, %q]\n", self, role) }

// onEachKernel runs a test as this kernel is, and as the oldest that is supported.
func onEachKernel(t *testing.T, test func(*testing.T, *boxtest.Box)) {
	t.Helper()
	t.Parallel()
	caps := []string{"0"}
	if runtime.GOOS == "linux" {
		caps = append(caps, "3")
	}
	for _, abi := range caps {
		t.Run("abi"+abi, func(t *testing.T) {
			t.Parallel()
			b := boxtest.New(t, boxtest.PermitAll)
			b.Env = append(b.Env, "BOXWOOD_LANDLOCK_ABI="+abi)
			test(t, b)
		})
	}
}

func linuxOnly(t *testing.T) {
	t.Helper()
	if runtime.GOOS != "linux" {
		t.Skip("this is about Linux")
	}
}

// A table says which attempts must succeed. <HOME> and <WORKSPACE> are filled in.
type table map[string]bool

const (
	works   = true
	refused = false
)

func fill(b *boxtest.Box, text string) string {
	return strings.NewReplacer("<HOME>", b.Home, "<WORKSPACE>", b.Workspace).Replace(text)
}

func (want table) attempts(b *boxtest.Box) []string {
	var all []string
	for _, attempt := range slices.Sorted(maps.Keys(want)) {
		all = append(all, fill(b, attempt))
	}
	return all
}

// words are the attempts for a shell or a Procfile.
func (want table) words(b *boxtest.Box) string {
	return "'" + strings.Join(want.attempts(b), "' '") + "'"
}

// check compares a probe's output with the table.
func (want table) check(t *testing.T, b *boxtest.Box, result boxtest.Result) {
	t.Helper()
	output := result.Stdout + result.Stderr
	for attempt, works := range want {
		_, outcome, found := strings.Cut(output, strconv.Quote(fill(b, attempt))+" => ")
		outcome, _, _ = strings.Cut(outcome, "\n")
		if !found {
			t.Fatalf("the probe did not try %s: %v", attempt, result)
		} else if (outcome == "<nil>") != works {
			t.Errorf("%s: want success %v, got %s", attempt, works, outcome)
		}
	}
}

// asAgent runs the probe as the agent, with more for its table.
func (want table) asAgent(t *testing.T, b *boxtest.Box, more string) boxtest.Result {
	t.Helper()
	b.Configure(as("probe") + more)
	result := b.Run(want.attempts(b)...)
	want.check(t, b, result)
	return result
}

// asTool runs the probe as a tool, with more for its table.
func (want table) asTool(t *testing.T, b *boxtest.Box, more string) boxtest.Result {
	t.Helper()
	b.Configure("command = [\"bash\"]\n[tool.probe]\n" + as("probe") + more)
	result := b.Sh(fmt.Sprintf("%q probe %s", self, want.words(b)))
	want.check(t, b, result)
	return result
}

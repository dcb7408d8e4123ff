package soak_test

import (
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/mark3labs/mcp-go/server"

	"boxwood/integration/boxtest"
)

// budget is how many capped effects each rule below allows.
const budget = 25

const rules = boxtest.PermitAll + `
@id("banned") forbid (principal, action in [Box::Action::"fs:write", Box::Action::"http:request"], resource)
when { context.input.path like "*/banned*" };
@id("banned_tool") forbid (principal, action == Box::Action::"shell:spawn", resource) when { context.input.command like "* banned*" };
@id("banned_mcp") forbid (principal, action == maker::Action::"make", resource) when { context.input.name like "banned*" };
@id("banned_remote") forbid (principal, action == remote::Action::"make", resource) when { context.input.name like "banned*" };

@id("files") forbid (principal, action == Box::Action::"fs:write", resource) when { context.input.path like "*/capped*" }
when { rate_limit(25, 1d, Box::Action::"fs:write"::response{ input.path: like "*/capped*" }) };
@id("tool") forbid (principal, action == Box::Action::"shell:spawn", resource) when { context.input.command like "* capped*" }
when { rate_limit(25, 1d, Box::Action::"shell:spawn"::response{ input.command: like "* capped*" }) };
@id("http") forbid (principal, action == Box::Action::"http:request", resource) when { context.input.path like "*/capped*" }
when { rate_limit(25, 1d, Box::Action::"http:request"::response{ input.path: like "*/capped*" }) };
@id("mcp") forbid (principal, action == maker::Action::"make", resource) when { context.input.name like "capped*" }
when { rate_limit(25, 1d, maker::Action::"make"::response{ input.name: like "capped*" }) };
@id("remote") forbid (principal, action == remote::Action::"make", resource) when { context.input.name like "capped*" }
when { rate_limit(25, 1d, remote::Action::"make"::response{ input.name: like "capped*" }) };
`

const config = `command = ["<PROGRAMS>/agent", "-pause", %q, "agent", %q, "%s/mcp"]
env.FOLDERS = %q
%s
[tool.worker]
command = ["<PROGRAMS>/worker"]
filesystem.write = ["./tool"]

[egress.origin]
destinations = ["%s/secret"]
secret = { ref = "env://TOKEN", inject = "always" }

[mcp.maker]
type = "stdio"
command = ["<PROGRAMS>/maker", "server", "<WORKSPACE>/mcp"]
filesystem.write = ["./mcp"]

[mcp.remote]
type = "http"
destinations = [%q]`

// A workshop is a box in which every effect leaves an entry in a folder.
type workshop struct {
	*boxtest.Box
	// folders maps each that is in use to the budget that it draws on.
	folders map[string]string
	daemons []string
	// sent is how much the web server has sent to the slow reader.
	sent atomic.Int64
}

func newWorkshop(t *testing.T) *workshop {
	w := &workshop{
		Box:     boxtest.New(t, rules),
		folders: map[string]string{"shell": "files", "tool": "tool", "http": "http", "mcp": "mcp", "remote": "remote"},
		daemons: []string{"policyd", "historyd", "shelld", "egressd", "mcpd"},
	}
	if _, err := exec.LookPath("python3"); err == nil {
		w.folders["python"], w.daemons = "files", append(w.daemons, "pyd")
	}
	mediated := ""
	if boxtest.HasGate() {
		mediated, w.folders["native"], w.daemons = `filesystem.mediated = ["./native"]`, "files", append(w.daemons, "fsd")
	}
	for folder := range w.folders {
		boxtest.Must(t, os.Mkdir(w.Path(folder), 0o755))
	}
	origin := w.Serve(serveOrigin(&w.sent, func(name string) {
		if err := os.Mkdir(w.Path("http/"+name), 0o755); err != nil {
			t.Errorf("a request came twice: %v", err)
		}
	}))
	remote := w.Serve(server.NewStreamableHTTPServer(newMaker(w.Path("remote")), server.WithStateLess(true), server.WithDisableLocalhostProtection(true)))
	self := boxtest.Self(t)
	for _, name := range []string{"agent", "worker", "maker"} {
		boxtest.Must(t, os.Link(self, filepath.Join(filepath.Dir(self), name)))
	}
	w.Env = append(w.Env, "TOKEN=a-secret-of-the-operator")
	folders := strings.Join(slices.Collect(maps.Keys(w.folders)), " ")
	text := fmt.Sprintf(config, pause, origin.URL, remote.URL, folders, mediated, origin.Host, remote.Host)
	w.Configure(strings.ReplaceAll(text, "<PROGRAMS>", filepath.Dir(self)))
	return w
}

// effects lists a folder, less what other errands have there.
func (w *workshop) effects(folder string) (names []string) {
	entries, err := os.ReadDir(w.Path(folder))
	boxtest.Must(w.T, err)
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), ".") {
			names = append(names, entry.Name())
		}
	}
	return names
}

// begin starts the box, and returns once it is busy.
func (w *workshop) begin() *boxtest.Process {
	w.T.Helper()
	run := w.Start()
	w.awaitProgress(run)
	return run
}

// counts has the number of effects in each folder.
func (w *workshop) counts() map[string]int {
	counts := map[string]int{}
	for folder := range w.folders {
		counts[folder] = len(w.effects(folder))
	}
	return counts
}

// awaitProgress waits until each folder but those named has had another effect.
func (w *workshop) awaitProgress(run *boxtest.Process, except ...string) {
	w.T.Helper()
	for folder, before := range w.counts() {
		run.Until(folder+" works", func() bool { return slices.Contains(except, folder) || len(w.effects(folder)) > before })
	}
}

// order has the agent do something besides its errands, and waits until it has.
func order(run *boxtest.Process, what string) {
	run.Send(what)
	run.Await("obeyed " + what)
}

// A failure is the agent's report of an errand that did not go as planned.
var failure = regexp.MustCompile(`(?m)^failed ([^:]+): .*`)

// wantFailuresOnly wants each failure to match one of the patterns.
func (w *workshop) wantFailuresOnly(run *boxtest.Process, patterns ...string) {
	w.T.Helper()
	unexplained := map[string]string{}
	for _, match := range failure.FindAllStringSubmatch(run.Output().Stdout, -1) {
		if !slices.ContainsFunc(patterns, func(pattern string) bool { return regexp.MustCompile(pattern).MatchString(match[0]) }) {
			unexplained[match[1]] = match[0]
		}
	}
	for _, line := range unexplained {
		w.T.Error(line)
	}
}

// finish wants the box to be working again, and then to end well, with no failures but those that match.
func (w *workshop) finish(run *boxtest.Process, failures ...string) {
	w.T.Helper()
	w.awaitProgress(run)
	run.Wait().Want(0)
	w.wantFailuresOnly(run, failures...)
	w.audit()
}

// timeOuts are the forms of a decision that came too late. A system call can only give a number, and
// Python's tempfile hides the text.
var timeOuts = []string{"no answer came from", "timeout|deadline exceeded", "^failed native.*permission denied", "No usable temporary directory"}

// anyFailure is for a fault that can strike an errand at any of its steps.
const anyFailure = ""

// pids has the launcher and its daemons.
func (w *workshop) pids(run *boxtest.Process) map[string]int {
	pids := map[string]int{"launcher": run.Process.Pid}
	for _, daemon := range w.daemons {
		pids[daemon] = w.Signal(daemon, 0)
	}
	return pids
}

package soak_test

import (
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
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
	origin := w.Serve(serveOrigin(func(name string) {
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

// effects lists a folder, less what the chores have there.
func (w *workshop) effects(folder string) (names []string) {
	entries, err := os.ReadDir(w.Path(folder))
	boxtest.Must(w.T, err)
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), ".work") {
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

// awaitProgress waits until each mediator has had another effect.
func (w *workshop) awaitProgress(run *boxtest.Process) {
	w.T.Helper()
	before := map[string]int{}
	for folder := range w.folders {
		before[folder] = len(w.effects(folder))
	}
	for folder := range w.folders {
		run.Until(folder+" works", func() bool { return len(w.effects(folder)) > before[folder] })
	}
}

// failures lists the errands that did not go as planned.
func failures(run *boxtest.Process) (lines []string) {
	for line := range strings.Lines(run.Output().Stdout) {
		if strings.HasPrefix(line, "failed ") {
			lines = append(lines, line)
		}
	}
	return lines
}

package soak_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"boxwood/bus"
	"boxwood/integration/boxtest"
	"boxwood/services/ledger"
	"boxwood/services/policy"
	"boxwood/services/vocabulary"
)

// budget is how many capped effects each of the files, HTTP and MCP may have.
const budget = 25

const rules = boxtest.PermitAll + `
@id("banned") forbid (principal, action in [Box::Action::"fs:write", Box::Action::"http:request"], resource)
when { context.input.path like "*/banned*" };
@id("banned_tool") forbid (principal, action == maker::Action::"make", resource) when { context.input.name like "banned*" };

@id("files") forbid (principal, action == Box::Action::"fs:write", resource) when { context.input.path like "*/capped*" }
when { rate_limit(25, 1d, Box::Action::"fs:write"::response{ input.path: like "*/capped*" }) };
@id("http") forbid (principal, action == Box::Action::"http:request", resource) when { context.input.path like "/capped*" }
when { rate_limit(25, 1d, Box::Action::"http:request"::response{ input.path: like "/capped*" }) };
@id("mcp") forbid (principal, action == maker::Action::"make", resource) when { context.input.name like "capped*" }
when { rate_limit(25, 1d, maker::Action::"make"::response{ input.name: like "capped*" }) };
`

// A workshop is a box in which every effect leaves an entry in a folder.
type workshop struct {
	*boxtest.Box
	// folders maps each that is in use to the budget that it draws on.
	folders map[string]string
	url     string
}

func newWorkshop(t *testing.T) *workshop {
	w := &workshop{Box: boxtest.New(t, rules), folders: map[string]string{"shell": "files", "http": "http", "mcp": "mcp"}}
	for _, folder := range []string{"shell", "python", "native", "http", "mcp"} {
		boxtest.Must(t, os.Mkdir(w.Path(folder), 0o755))
	}
	w.url = w.Serve(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		if err := os.Mkdir(w.Path("http"+r.URL.Path), 0o755); err != nil {
			t.Errorf("a request came twice: %v", err)
		}
	})).URL
	if w.Sh("python3 -c pass").Status == 0 {
		w.folders["python"] = "files"
	}
	mediated := ""
	if fuse, err := os.OpenFile("/dev/fuse", os.O_RDWR, 0); err == nil {
		fuse.Close()
		mediated, w.folders["native"] = `filesystem.mediated = ["./native"]`, "files"
	}
	program, alias := boxtest.Self(t), filepath.Join(boxtest.TempDir(t), "maker")
	boxtest.Must(t, os.Link(program, alias))
	w.Configure(fmt.Sprintf("command = [%q, \"agent\", %q]\n%s\n[mcp.maker]\ntype = \"stdio\"\ncommand = [%q, \"server\", %q]\nfilesystem.write = [\"./mcp\"]",
		program, w.url, mediated, alias, w.Path("mcp")))
	return w
}

func (w *workshop) effects(folder string) (names []string) {
	entries, err := os.ReadDir(w.Path(folder))
	boxtest.Must(w.T, err)
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names
}

// awaitProgress waits until each mediator has had another effect.
func (w *workshop) awaitProgress(run *boxtest.Process) {
	w.T.Helper()
	for folder := range w.folders {
		before := len(w.effects(folder))
		boxtest.Eventually(w.T, folder+" works", func() bool {
			if run.Ended() {
				w.T.Fatalf("the box ended: %v", run.Output())
			}
			return len(w.effects(folder)) > before
		})
	}
}

var effectName = regexp.MustCompile(`(free|capped|banned)[A-Z2-7]{26}`)

// audit holds the effects against the history, and the history against the rules.
func (w *workshop) audit() {
	w.T.Helper()
	w.CLI("verify").Want(0)
	permitted := map[string]bool{}
	var replay replayer
	for entry, err := range w.History() {
		boxtest.Must(w.T, err)
		replay.check(w.T, entry)
		if entry.Verdict != nil && entry.Verdict.Permit && entry.Act.Action != vocabulary.FsRead {
			permitted[effectName.FindString(entry.Act.Input.Path+string(entry.Act.Input.Fields))] = true
		}
	}
	spent, total := map[string]int{}, 0
	for folder, budget := range w.folders {
		for _, name := range w.effects(folder) {
			total++
			if !permitted[name] || strings.HasPrefix(name, "banned") {
				w.T.Errorf("%s/%s happened without a permit on record", folder, name)
			} else if strings.HasPrefix(name, "capped") {
				spent[budget]++
			}
		}
	}
	for name, count := range spent {
		if count > budget {
			w.T.Errorf("the budget %s of %d was overspent: %d", name, budget, count)
		}
	}
	w.T.Logf("%d effects, %d verdicts replayed, budgets spent: %v", total, replay.verdicts, spent)
}

// A replayer decides each stored request again, from the entries before it.
type replayer struct {
	state    *ledger.Ledger
	policy   *bus.Policy
	tools    map[string]*bus.Tools
	verdicts int
}

func (r *replayer) check(t testing.TB, entry *bus.Entry) {
	if control := entry.Control; control != nil && (control.Policy != nil || control.Tools != nil) {
		if control.Policy != nil {
			r.policy = control.Policy
		} else {
			r.tools, _ = ledger.WithTools(r.tools, control.Tools)
		}
		rules, err := ledger.Load(r.policy, r.tools)
		boxtest.Must(t, err)
		if r.state == nil {
			r.state = ledger.New(rules)
		}
		boxtest.Must(t, r.state.Switch(rules))
	}
	byRules := entry.Verdict != nil && (entry.Verdict.Permit || entry.Verdict.Cause == vocabulary.Forbidden || entry.Verdict.Cause == vocabulary.NoMatch)
	switch {
	case byRules:
		again := r.state.Engine.Decide(entry.Time, entry.ID, entry.Act, policy.Final).Verdict
		if again.Permit != entry.Verdict.Permit {
			t.Fatalf("record %d has %+v, and its replay %+v", entry.Seq, entry.Verdict, again)
		}
		r.state.Decided(entry)
		r.verdicts++
	case r.state != nil:
		r.state.Apply(entry)
	}
}

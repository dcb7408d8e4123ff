package shell_test

import (
	"encoding/json"
	"os"
	"strings"
	"testing"

	"boxwood/integration/boxtest"
	"boxwood/integration/shellcase"
)

func TestCases(t *testing.T) {
	t.Parallel()
	a := startAgent(boxtest.New(t, boxtest.PermitAll), "")
	shellcase.Each(t, func(t *testing.T, c shellcase.Case) { shellcase.Compare(t, c, a.Workspace, a.run) })
}

// unhurried lengthens the sleep that a case must signal, which a busy machine can otherwise miss.
var unhurried = strings.NewReplacer("sleep 0.2 & kill", "sleep 3 & kill", "sleep 1 & kill", "sleep 60 & kill")

func TestSharedCases(t *testing.T) {
	t.Parallel()
	for _, file := range []string{"shell-cases.jsonl", "shell-features.jsonl"} {
		t.Run(file, func(t *testing.T) {
			t.Parallel()
			lines, err := os.ReadFile(boxtest.Shared(t, "data/"+file))
			boxtest.Must(t, err)
			a := startAgent(boxtest.New(t, boxtest.PermitAll), "")
			for line := range strings.Lines(string(lines)) {
				var c struct {
					Name, Cmd, Stdout string
					Status            int
				}
				boxtest.Must(t, json.Unmarshal([]byte(line), &c))
				t.Run(c.Name, func(t *testing.T) {
					dir := a.Path(c.Name)
					boxtest.Must(t, os.Mkdir(dir, 0o755))
					if got := a.run("umask 022; "+unhurried.Replace(c.Cmd), dir, shellcase.Environment); string(got.Stdout) != c.Stdout || got.Status != c.Status {
						t.Errorf("%s\n got: %s\nwant: status %d, stdout %q", c.Cmd, got, c.Status, c.Stdout)
					}
				})
			}
		})
	}
}

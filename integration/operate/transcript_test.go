package operate_test

import (
	"os"
	"path/filepath"
	"regexp"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"boxwood/integration/boxtest"
)

// TestTranscripts runs each in a home folder of its own.
func TestTranscripts(t *testing.T) {
	t.Parallel()
	programs := filepath.Dir(boxtest.Bin(t, "box"))
	testscript.Run(t, testscript.Params{
		Dir: "testdata",
		Setup: func(env *testscript.Env) error {
			env.Setenv("PATH", programs+string(os.PathListSeparator)+env.Getenv("PATH"))
			env.Setenv("HOME", env.WorkDir)
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"until": until, "status": status},
	})
}

// until PATTERN COMMAND... runs the command until its output matches.
func until(ts *testscript.TestScript, _ bool, args []string) {
	pattern := regexp.MustCompile(args[0])
	for deadline := time.Now().Add(boxtest.Deadline); ; time.Sleep(20 * time.Millisecond) {
		if _ = ts.Exec(args[1], args[2:]...); pattern.MatchString(ts.ReadFile("stdout")) {
			return
		} else if time.Now().After(deadline) {
			ts.Fatalf("never saw %s", pattern)
		}
	}
}

// status N COMMAND... wants the command to fail with that status.
func status(ts *testscript.TestScript, _ bool, args []string) {
	if err := ts.Exec(args[1], args[2:]...); err == nil || err.Error() != "exit status "+args[0] {
		ts.Fatalf("want status %s, got %v", args[0], err)
	}
}

// Package shellcase reads the model-written scripts that the box's shell is
// compared on, and runs them with the machine's own bash and GNU tools.
package shellcase

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"

	"boxwood/integration/boxtest"
)

// Case is a script for `bash -c`, to be run in an empty folder.
type Case struct{ Name, Script string }

// Result is how a script ended. Only Stdout and Status are compared.
type Result struct {
	Stdout, Stderr []byte
	Status         int
}

// Environment is what every case starts with, beside HOME.
var Environment = []string{"LC_ALL=C", "TZ=UTC", "PATH=/usr/bin:/bin"}

// Each runs check on every case, as the parallel subtest FILE/NAME. In a file,
// a case starts at a line `#### NAME`. A first line `# needs: SCRIPT` skips the
// file on a machine where that script fails.
func Each(t *testing.T, check func(*testing.T, Case)) {
	files, err := filepath.Glob(filepath.Join(boxtest.Root, "integration/shell/testdata/cases/*.sh"))
	boxtest.Must(t, err)
	for _, file := range files {
		text, err := os.ReadFile(file)
		boxtest.Must(t, err)
		t.Run(strings.TrimSuffix(filepath.Base(file), ".sh"), func(t *testing.T) {
			t.Parallel()
			if rest, ok := strings.CutPrefix(string(text), "# needs: "); ok {
				if needs, _, _ := strings.Cut(rest, "\n"); Bash(needs, "", Environment).Status != 0 {
					t.Skip("the machine lacks the reference tools: " + needs)
				}
			}
			for _, section := range strings.Split("\n"+string(text), "\n#### ")[1:] {
				name, script, _ := strings.Cut(section, "\n")
				t.Run(name, func(t *testing.T) { check(t, Case{name, strings.TrimRight(script, "\n")}) })
			}
		})
	}
}

// Bash runs a script with whatever /bin/bash is for this process.
func Bash(script, dir string, env []string) Result {
	ctx, cancel := context.WithTimeout(context.Background(), boxtest.Deadline)
	defer cancel()
	var stdout, stderr bytes.Buffer
	command := exec.CommandContext(ctx, "/bin/bash", "-c", script)
	command.Args[0], command.Dir, command.Env = "bash", dir, env
	command.Stdout, command.Stderr, command.WaitDelay = &stdout, &stderr, boxtest.Deadline
	if err := command.Run(); command.ProcessState == nil {
		return Result{Stderr: []byte(err.Error()), Status: -1}
	}
	status := command.ProcessState.ExitCode()
	if wait := command.ProcessState.Sys().(syscall.WaitStatus); wait.Signaled() {
		status = 128 + int(wait.Signal())
	}
	return Result{stdout.Bytes(), stderr.Bytes(), status}
}

var hasReference = sync.OnceValue(func() bool {
	return Bash(`[[ $BASH_VERSION == 5.2.* && $(ls --version) == *GNU* ]]`, "", Environment).Status == 0
})

// Compare runs a case with run and with the machine's bash, each in an empty
// folder under root that is also its HOME.
func Compare(t *testing.T, c Case, root string, run func(script, dir string, env []string) Result) {
	if !hasReference() {
		t.Skip("the comparison needs bash 5.2 and GNU coreutils")
	}
	var results [2]Result
	for i, run := range []func(script, dir string, env []string) Result{Bash, run} {
		parent, err := os.MkdirTemp(root, "case")
		boxtest.Must(t, err)
		dir := filepath.Join(parent, "work")
		boxtest.Must(t, os.Mkdir(dir, 0o755))
		results[i] = run("umask 022; "+c.Script, dir, append([]string{"HOME=" + dir}, Environment...))
	}
	if want, got := results[0], results[1]; !bytes.Equal(got.Stdout, want.Stdout) || got.Status != want.Status {
		t.Errorf("\n%s\n got: %s\nwant: %s%s", c.Script, got, want, firstDifference(got.Stdout, want.Stdout))
	}
}

func (r Result) String() string {
	return fmt.Sprintf("status %d, stdout %.2000q, stderr %.400q", r.Status, r.Stdout, r.Stderr)
}

func firstDifference(got, want []byte) string {
	gotLines, wantLines := bytes.Split(got, []byte("\n")), bytes.Split(want, []byte("\n"))
	for i := range min(len(gotLines), len(wantLines)) {
		if !bytes.Equal(gotLines[i], wantLines[i]) && len(wantLines) > 10 {
			return fmt.Sprintf("\nline %d: %.200q, want %.200q", i+1, gotLines[i], wantLines[i])
		}
	}
	return ""
}

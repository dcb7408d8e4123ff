// Package python tests the box's Python through real boxes.
package python

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	"boxwood/integration/boxtest"
)

// newBox skips the test on a machine with no Python.
func newBox(t *testing.T, policy string) *boxtest.Box {
	t.Helper()
	boxtest.Program(t, "python3")
	return boxtest.New(t, policy)
}

func quote(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }

func python(code string) string { return "python3 -c " + quote(code) }

type sample struct {
	Name, Code, Stdout string
	Status             int
}

// script runs each sample in its own folder, and leaves what it printed beside that.
func script(samples []sample, wrap func(string) string) string {
	var text strings.Builder
	for _, s := range samples {
		fmt.Fprintf(&text, "mkdir -p run/%[1]s; (cd run/%[1]s\n%s\n) </dev/null >run/%[1]s.out 2>run/%[1]s.err; echo $? >run/%[1]s.status\n", s.Name, wrap(s.Code))
	}
	return text.String()
}

func load(t *testing.T, name string) []sample {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("testdata", name))
	boxtest.Must(t, err)
	var samples []sample
	for _, section := range strings.Split(string(data), "\n=== ")[1:] {
		name, code, _ := strings.Cut(section, "\n")
		samples = append(samples, sample{Name: name, Code: code})
	}
	return samples
}

// outcome is what a sample printed, its status, and the files that it left.
func outcome(b *boxtest.Box, name string) string {
	base := b.Path("run/" + name)
	text := fmt.Sprintf("%s--- stderr\n%s--- status %s", b.Read(base+".out"), b.Read(base+".err"), b.Read(base+".status"))
	boxtest.Must(b.T, filepath.Walk(base, func(path string, info fs.FileInfo, err error) error {
		if err == nil && info.Mode().IsRegular() {
			text += fmt.Sprintf("%q %v %.80q\n", path[len(base):], info.Mode(), b.Read(path))
		}
		return err
	}))
	return text
}

func compareWithHost(t *testing.T, samples []sample, wrap func(string) string) {
	t.Helper()
	b := newBox(t, boxtest.PermitAll)
	b.Write("all.sh", script(samples, wrap))
	interpreter := strings.TrimSpace(b.Sh(python("import sys; print(sys.executable)")).Want(0).Stdout)

	host := exec.Command(boxtest.Program(t, "bash"), "all.sh")
	host.Dir = b.Workspace
	host.Env = []string{"PATH=" + filepath.Dir(interpreter) + ":/usr/bin:/bin", "HOME=" + b.Home, "PYTHONUTF8=1", "PYTHONDONTWRITEBYTECODE=1"}
	boxtest.Start(t, host).Wait().Want(0)
	want := map[string]string{}
	for _, s := range samples {
		want[s.Name] = strings.ReplaceAll(outcome(b, s.Name), filepath.Dir(interpreter)+"/python3:", interpreter+":")
	}
	boxtest.Must(t, os.RemoveAll(b.Path("run")))

	b.Run("all.sh").Want(0)
	for _, s := range samples {
		if got := outcome(b, s.Name); got != want[s.Name] {
			t.Errorf("%s\n====== in the box\n%s====== on the host\n%s", s.Name, got, want[s.Name])
		}
	}
}

// hasNamedSockets is false on a kernel where the box's Python can make only pairs.
var hasNamedSockets = true

func TestProgramsMatchTheHost(t *testing.T) {
	t.Parallel()
	samples := load(t, "programs.txt")
	if !hasNamedSockets {
		samples = slices.DeleteFunc(samples, func(s sample) bool { return regexp.MustCompile(`AF_UNIX|_unix_|forkserver`).MatchString(s.Code) })
	}
	compareWithHost(t, samples, python)
}

func TestCommandLinesMatchTheHost(t *testing.T) {
	t.Parallel()
	if runtime.GOOS != "linux" {
		t.Skip("the commands use GNU tools")
	}
	compareWithHost(t, load(t, "commands.txt"), func(code string) string { return code })
}

func TestSharedCases(t *testing.T) {
	t.Parallel()
	data, err := os.ReadFile(boxtest.Shared(t, "data/python-cases.jsonl"))
	boxtest.Must(t, err)
	var samples []sample
	for line := range bytes.Lines(data) {
		var s sample
		boxtest.Must(t, json.Unmarshal(line, &s))
		samples = append(samples, s)
	}
	b := newBox(t, boxtest.PermitAll)
	b.Sh(script(samples, python)).Want(0)
	for _, s := range samples {
		if b.Read("run/"+s.Name+".out") != s.Stdout || b.Read("run/"+s.Name+".status") != fmt.Sprintln(s.Status) {
			t.Errorf("%s: got\n%swant status %d and\n%s", s.Name, outcome(b, s.Name), s.Status, s.Stdout)
		}
	}
}

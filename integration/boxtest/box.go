// Package boxtest runs real boxes, through the real binaries, for tests and
// benchmarks.
package boxtest

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

// PermitAll is a policy that permits every action of Box's.
const PermitAll = `@id("all") permit (principal, action, resource);` + "\n"

// A Box is an operator's home, with a project and a box in it:
//
//	Home/project     Workspace, "~/project" in a policy
//	Home/box         Config and Policy
//	Home/state       Dir, the box_dir
type Box struct {
	T                                    testing.TB
	Home, Workspace, Dir, Config, Policy string
	// Env is the operator's environment. Append to it.
	Env []string
}

// New makes a box whose agent is bash, so that Sh runs commands in the box's shell.
func New(t testing.TB, policy string) *Box {
	t.Helper()
	home := filepath.Join(TempDir(t), "home")
	b := &Box{
		T: t, Home: home, Workspace: filepath.Join(home, "project"), Dir: filepath.Join(home, "state"),
		Config: filepath.Join(home, "box", "box.toml"), Policy: filepath.Join(home, "box", "policy.dw"),
		Env: []string{"HOME=" + home, "PATH=" + os.Getenv("PATH"), "USER=tester", "TMPDIR=" + os.TempDir()},
	}
	Must(t, os.MkdirAll(b.Workspace, 0o755))
	b.SetPolicy(policy)
	b.Configure(`command = ["bash"]`)
	return b
}

// Configure writes box.toml. The text continues the [agent] table, after its
// workspace; it must give the command, and may go on to other tables. <HOME>
// and <WORKSPACE> are filled in.
func (b *Box) Configure(text string) {
	b.T.Helper()
	const head = "name = \"test\"\nbox_dir = \"<HOME>/state\"\npolicy = \"policy.dw\"\n\n[agent]\nworkspace = \"<WORKSPACE>\"\n"
	b.Write(b.Config, strings.NewReplacer("<HOME>", b.Home, "<WORKSPACE>", b.Workspace).Replace(head+text+"\n"))
}

// SetPolicy writes policy.dw.
func (b *Box) SetPolicy(text string) {
	b.T.Helper()
	b.Write(b.Policy, text)
}

// Path makes a path absolute: a relative one is in the workspace.
func (b *Box) Path(path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(b.Workspace, path)
}

// Write makes a file and its folders.
func (b *Box) Write(path, text string) {
	b.T.Helper()
	Must(b.T, os.MkdirAll(filepath.Dir(b.Path(path)), 0o755))
	Must(b.T, os.WriteFile(b.Path(path), []byte(text), 0o644))
}

// Read returns a file's text.
func (b *Box) Read(path string) string {
	b.T.Helper()
	data, err := os.ReadFile(b.Path(path))
	Must(b.T, err)
	return string(data)
}

// Exists reports whether there is anything at path.
func (b *Box) Exists(path string) bool {
	_, err := os.Lstat(b.Path(path))
	return err == nil
}

// Records returns the text of the OTLP records in their default place.
func (b *Box) Records() string {
	b.T.Helper()
	return b.Read(filepath.Join(b.Dir, "private", "telemetry", "records.jsonl"))
}

// Must fails the test on an error.
func Must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// TempDir is a short, resolved temporary folder, removed whatever modes the test leaves in it.
func TempDir(t testing.TB) string {
	t.Helper()
	dir, err := os.MkdirTemp("", "box")
	Must(t, err)
	t.Cleanup(func() {
		_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
			if err == nil && entry.IsDir() {
				_ = os.Chmod(path, 0o700)
			}
			return nil
		})
		_ = os.RemoveAll(dir)
	})
	resolved, err := filepath.EvalSymlinks(dir)
	Must(t, err)
	return resolved
}

// WriteProgram writes an executable file. No fork may hold it open meanwhile,
// or running it would fail as "text file busy".
func WriteProgram(t testing.TB, path string, data []byte) {
	t.Helper()
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	Must(t, os.WriteFile(path, data, 0o755))
}

package boxtest

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"
)

// Root is the top of the repository.
var Root = findRoot()

func findRoot() string {
	dir, _ := os.Getwd()
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "Procfile")); err == nil {
			break
		}
	}
	return dir
}

var binDir = sync.OnceValues(func() (string, error) {
	if dir := os.Getenv("BOXWOOD_BIN"); dir != "" {
		return dir, nil
	}
	if out, err := exec.Command("make", "-s", "-C", Root, "build").CombinedOutput(); err != nil {
		return "", fmt.Errorf("make build: %w\n%s", err, out)
	}
	return filepath.Join(Root, "bin"), nil
})

// Bin returns the path of one of Boxwood's programs: from $BOXWOOD_BIN, or else
// freshly built.
func Bin(t testing.TB, name string) string {
	t.Helper()
	dir, err := binDir()
	if err != nil {
		t.Fatal(err)
	}
	return filepath.Join(dir, name)
}

// Shared returns a path in the shared test data, or skips the test without it.
func Shared(t testing.TB, path string) string {
	t.Helper()
	dir := os.Getenv("BOXWOOD_SHARED")
	if dir == "" {
		t.Skip("BOXWOOD_SHARED is not set")
	}
	return filepath.Join(dir, path)
}

// Tool returns the resolved path of an outside program that .ci/install puts
// under $BOXWOOD_TOOLS: a name in its bin or node_modules/.bin, or a path in it.
// The test is skipped without that folder, and fails if the program is missing.
func Tool(t testing.TB, name string) string {
	t.Helper()
	dir := os.Getenv("BOXWOOD_TOOLS")
	if dir == "" {
		t.Skip("BOXWOOD_TOOLS is not set")
	}
	for _, folder := range []string{"bin", "node_modules/.bin", "."} {
		if path, err := filepath.EvalSymlinks(filepath.Join(dir, folder, name)); err == nil {
			return path
		}
	}
	t.Fatalf("%s is not in %s; run .ci/install", name, dir)
	return ""
}

// Program returns the path of a program on the PATH, or skips the test without it.
func Program(t testing.TB, name string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	if err != nil {
		t.Skipf("%s is not installed", name)
	}
	return path
}

// Self returns a copy of the running test program, in a folder of its own. With
// a TestMain that looks at os.Args, it serves as an agent, a tool or a daemon.
func Self(t testing.TB) string {
	t.Helper()
	self, err := os.Executable()
	Must(t, err)
	data, err := os.ReadFile(self)
	Must(t, err)
	path := filepath.Join(TempDir(t), "self")
	WriteProgram(t, path, data)
	return path
}

package bench_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"boxwood/integration/boxtest"
)

// driven is a box in which filedriver times native work.
type driven struct {
	*boxtest.Box
	b      *testing.B
	driver string
}

func newDriven(b *testing.B) *driven {
	d := &driven{boxtest.New(b, boxtest.PermitAll), b, filepath.Join(boxtest.TempDir(b), "filedriver")}
	d.host(boxtest.Root, "go", "build", "-o", d.driver, "./integration/bench/filedriver")
	return d
}

// newMediated has the driver as a tool on a mediated workspace. more continues its table.
func newMediated(b *testing.B, more string) *driven {
	boxtest.NeedGate(b)
	d := newDriven(b)
	d.Configure(fmt.Sprintf("command = [\"bash\"]\n[tool.driver]\ncommand = [%q]\nfilesystem.mediated = [\"<WORKSPACE>\"]\n%s", d.driver, more))
	return d
}

func (d *driven) host(dir string, argv ...string) string {
	command := exec.Command(argv[0], argv[1:]...)
	command.Dir = dir
	return strings.TrimSpace(boxtest.Start(d.b, command).Wait().Want(0).Stdout)
}

func (d *driven) number(text string) float64 {
	n, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
	boxtest.Must(d.b, err)
	return n
}

func (d *driven) outside(args ...string) float64 {
	return d.number(d.host(d.Workspace, append([]string{d.driver}, args...)...))
}

func (d *driven) inside(args ...string) float64 {
	return d.number(d.Run(append([]string{"-c", `"$@"`, "bash", d.driver}, args...)...).Want(0).Stdout)
}

func (d *driven) compare(count int, script string) {
	args := []string{"run", strconv.Itoa(count), "sh", "-c", script}
	native, boxed := d.outside(args...), d.inside(args...)
	d.b.ReportMetric(boxed, "ns/op")
	d.b.ReportMetric(boxed/native, "x-native")
}

func BenchmarkPythonStart(b *testing.B) {
	boxtest.Program(b, "python3")
	d := newDriven(b)
	real := strings.TrimSpace(d.Sh("python3 -c 'import sys; print(sys.executable)'").Want(0).Stdout)
	d.Configure(fmt.Sprintf("command = [%q]", d.driver))
	native := d.outside("run", "100", real, "-c", "pass")
	boxed := d.number(d.Run("run", "100", "python3", "-c", "pass").Want(0).Stdout)
	b.ReportMetric(boxed, "ns/op")
	b.ReportMetric(boxed/native, "x-cpython")
}

func BenchmarkMediatedOpen(b *testing.B) {
	d := newMediated(b, "")
	d.Write("f", "x")
	decision := float64(oneDecision(b))
	bare, boxed := d.outside("bare", "2000", d.Path("f")), d.inside("open", "2000", "f")
	b.ReportMetric(boxed, "ns/op")
	b.ReportMetric(bare, "bare-ns")
	b.ReportMetric(decision, "decision-ns")
	b.ReportMetric(boxed/(bare+decision), "x-bare+decision")
}

// BenchmarkMediatedGoBuild rebuilds one of this project's daemons after an edit.
func BenchmarkMediatedGoBuild(b *testing.B) {
	out, err := exec.Command("go", "env", "GOROOT", "GOCACHE", "GOMODCACHE").Output()
	boxtest.Must(b, err)
	env := strings.Fields(string(out))
	d := newMediated(b, fmt.Sprintf("filesystem.read = [%q, %q, %q]\nfilesystem.write = [%[2]q]", env[0], env[1], env[2]))
	d.host(boxtest.Root, "cp", "-r", "go.mod", "go.sum", "bus", "services", "pyd", d.Workspace)
	build := fmt.Sprintf("GOCACHE=%s GOMODCACHE=%s CGO_ENABLED=0 %s/bin/go build -trimpath -buildvcs=false -o out ./pyd", env[1], env[2], env[0])
	d.host(d.Workspace, "sh", "-c", build)
	d.compare(3, "echo \"var _ = $(date +%s%N) > 0\" >>pyd/main.go && "+build)
}

// BenchmarkMediatedNpmTest runs the tests that the package qs ships, tape under nyc, with node_modules mediated
// too. It leaves out the scripts before and after them, one of which asks the registry.
func BenchmarkMediatedNpmTest(b *testing.B) {
	boxtest.Program(b, "npm")
	modules := filepath.Join(os.Getenv("BOXWOOD_TOOLS"), "qs", "node_modules")
	if _, err := os.Stat(modules); err != nil {
		b.Skip("qs is not installed under BOXWOOD_TOOLS")
	}
	d := newMediated(b, "")
	for _, source := range []string{"qs/.", modules} {
		d.host(modules, "cp", "-a", source, d.Workspace)
	}
	// nyc writes in the home directory.
	d.Write(".home/.npmrc", "update-notifier=false\naudit=false\nfund=false\n")
	d.compare(3, `HOME="$PWD/.home" npm test --ignore-scripts`)
}

// BenchmarkMediatedTree works on 5,000 files in 100 folders.
func BenchmarkMediatedTree(b *testing.B) {
	boxtest.Program(b, "git")
	d := newMediated(b, "")
	for i := range 5000 {
		d.Write(fmt.Sprintf("src/%d/%d.txt", i%100, i), strings.Repeat(fmt.Sprintf("line of file %d\n", i), 100))
	}
	d.host(d.Workspace, "sh", "-c", `find src -type f -exec touch -t 202001010000 {} + && git init -q && git add src && tar cf src.tar src`)
	for _, work := range []struct {
		name, script string
		count        int
	}{
		{"git-status", "git status --short -uno", 5},
		{"grep-r", "! grep -r absent src", 3},
		{"tar-x", "tar xf src.tar -C $(mktemp -d -p .)", 1},
	} {
		b.Run(work.name, func(b *testing.B) {
			d.b = b
			d.compare(work.count, work.script)
		})
	}
}

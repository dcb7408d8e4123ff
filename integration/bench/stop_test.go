package bench_test

import (
	"fmt"
	"net/http"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"boxwood/integration/boxtest"
)

// stubbornAgent leaves 100 idle processes and one for each mediator's work. Each has
// a session of its own and ignores the polite signals.
const stubbornAgent = `use POSIX; $SIG{$_} = "IGNORE" for qw(TERM HUP INT QUIT);
my ($url, $self) = @ARGV;
sub child { return if fork; setsid; $_[0]->(); exit }
sub shell { my $script = shift; child(sub { exec "bash", "-c", "trap '' TERM HUP INT; $script" }) }
child(sub { sleep }) for 1 .. 100;
child(sub { open(my $file, ">", "native/busy") while 1 });
child(sub { exec $self, "mcp-time", 10000000, 10, "local" });
shell("while :; do echo x > shell; done");
shell("while :; do curl -s $url/quick && echo x > http; done");
shell("curl -s $url/endless > /dev/null");
shell("python3 -c 'import signal\nsignal.signal(15, signal.SIG_IGN)\nwhile True: open(\"python\", \"w\").close()'");
shell(q(perl -e '$SIG{TERM} = "IGNORE"; open(F, ">tool/busy"); 1 while 1'));
sleep;`

// BenchmarkStop times `box stop` on a box whose every mediator is busy, from the
// command's start. Each figure is the worst of five; the promise is a second.
func BenchmarkStop(b *testing.B) {
	var returned, gone, closed time.Duration
	var processes int
	for range 5 {
		box, hungUp := busyBox(b)
		run := box.Start()
		for _, file := range []string{"native/busy", "shell", "http", "python", "tool/busy", "endless"} {
			run.Until(file+" is written", func() bool { return box.Exists(file) })
		}
		run.Until("MCP is in use", func() bool {
			return box.CLI("log", "--action", "mcp:call", "--resource", "local", "-n", "1").Stdout != ""
		})
		pids := family(b, run.Process.Pid)
		processes = len(pids)

		start := time.Now()
		box.CLI("stop").Want(0)
		returned = max(returned, time.Since(start))
		boxtest.Eventually(b, "every process is gone", func() bool {
			return !slices.ContainsFunc(pids, func(pid int) bool { return syscall.Kill(pid, 0) == nil })
		})
		gone, closed = max(gone, time.Since(start)), max(closed, (<-hungUp).Sub(start))
		run.Wait().Want(137)
		box.CLI("verify").Want(0)
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(float64(processes), "processes")
	b.ReportMetric(float64(returned.Milliseconds()), "ms/returned")
	b.ReportMetric(float64(gone.Milliseconds()), "ms/processes-gone")
	b.ReportMetric(float64(closed.Milliseconds()), "ms/connection-closed")
}

// busyBox also returns when the server saw the endless download end.
func busyBox(b *testing.B) (*boxtest.Box, <-chan time.Time) {
	boxtest.Program(b, "python3")
	box, self, hungUp := boxtest.New(b, boxtest.PermitAll), boxtest.Self(b), make(chan time.Time, 1)
	box.Write("native/keep", "")
	box.Write("tool/keep", "")
	origin := box.Serve(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/endless" {
			return
		}
		box.Write("endless", "")
		for chunk := make([]byte, 32<<10); ; {
			if _, err := w.Write(chunk); err != nil {
				hungUp <- time.Now()
				return
			}
		}
	}))
	native := "write"
	if boxtest.HasGate() {
		native = "mediated"
	}
	box.Configure(fmt.Sprintf(`command = [%[1]q, "-e", %[2]q, %[3]q, %[4]q]
		filesystem = { %[5]s = ["./native"], exec = [%[6]q] }
		[tool.perl]
		command = [%[1]q]
		filesystem.write = ["./tool"]
		[mcp.local]
		type = "stdio"
		alias = "local"
		command = [%[4]q, "mcp-server", "<WORKSPACE>/tool"]
		filesystem.write = ["./tool"]`, boxtest.Program(b, "perl"), stubbornAgent, origin.URL, self, native, filepath.Dir(self)))
	return box, hungUp
}

// family lists a process and its descendants.
func family(b *testing.B, ancestor int) []int {
	table, err := exec.Command("ps", "-A", "-o", "pid=,ppid=").Output()
	boxtest.Must(b, err)
	children := map[int][]int{}
	for line := range strings.Lines(string(table)) {
		var pid, parent int
		_, err := fmt.Sscan(line, &pid, &parent)
		boxtest.Must(b, err)
		children[parent] = append(children[parent], pid)
	}
	pids := []int{ancestor}
	for i := 0; i < len(pids); i++ {
		pids = append(pids, children[pids[i]]...)
	}
	return pids
}

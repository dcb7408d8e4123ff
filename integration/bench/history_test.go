package bench

import (
	"os"
	"path/filepath"
	"runtime"
	"syscall"
	"testing"
	"time"

	"boxwood/integration/boxtest"
	"boxwood/services/history"
	"boxwood/services/history/historytest"
)

// BenchmarkMillionRecords times the operator's commands on a long history, and gives their peak memory.
func BenchmarkMillionRecords(b *testing.B) {
	box := boxtest.New(b, boxtest.PermitAll)
	// The entries below are added behind the box's back, which only a declared target may lack.
	box.Configure("command = [\"bash\"]\n[telemetry.unused]\nkind = \"file\"\ndestination = \"~/records.jsonl\"")
	box.Sh("true").Want(0)
	w := historytest.Open(b, history.In(box.Dir), history.Options{})
	w.Step = time.Microsecond
	w.Fill(1_000_000)
	w.Finish()
	for _, command := range []struct {
		name string
		args []string
	}{
		{"log", []string{"log"}},
		{"log-deny", []string{"log", "--deny"}},
		{"log-tail", []string{"log", "-n", "20"}},
		{"verify", []string{"verify"}},
		{"report", []string{"report", "-o", filepath.Join(box.Home, "report.html")}},
		{"export", []string{"export", "-o", os.DevNull}},
	} {
		b.Run(command.name, func(b *testing.B) {
			for b.Loop() {
				run := box.Command("box", append([]string{"--config", box.Config}, command.args...)...)
				boxtest.Must(b, run.Run())
				peak := float64(run.ProcessState.SysUsage().(*syscall.Rusage).Maxrss) / 1024
				if runtime.GOOS == "darwin" { // it counts bytes, where Linux counts KiB
					peak /= 1024
				}
				b.ReportMetric(peak, "peak-MiB")
			}
		})
	}
}

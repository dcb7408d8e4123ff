package soak_test

import (
	"flag"
	"maps"
	"slices"
	"syscall"
	"testing"
	"time"

	"boxwood/bus"
	"boxwood/integration/boxtest"
)

// The default is long enough for requests to be sent again. `make soak` outlasts bus.Patience.
var fault = flag.Duration("fault", 600*time.Millisecond, "how long each freeze or shortage lasts")

// serves lists the folders whose effects go through each mediator. The other processes serve all.
var serves = map[string][]string{
	"shelld": {"shell", "tool"}, "pyd": {"python"}, "fsd": {"native"}, "egressd": {"http", "remote"}, "mcpd": {"mcp", "remote"},
}

func TestAFrozenProcessHoldsUpItsOwnWorkAndNoMore(t *testing.T) {
	w := newWorkshop(t)
	run := w.begin()
	var longest time.Duration
	for name, pid := range w.pids(run) {
		began := time.Now()
		boxtest.Must(t, syscall.Kill(pid, syscall.SIGSTOP))
		boxtest.AwaitStopped(t, pid)
		held := serves[name]
		if held == nil {
			held = slices.Collect(maps.Keys(w.folders))
		}
		before := w.counts()
		time.Sleep(*fault)
		w.awaitProgress(run, held...)
		w.wantHeld(before, held, name+" was stopped")
		boxtest.Must(t, syscall.Kill(pid, syscall.SIGCONT))
		longest = max(longest, time.Since(began))
		w.awaitProgress(run)
	}
	if longest < bus.Patience/2 {
		w.finish(run)
	} else {
		w.finish(run, timeOuts...)
	}
}

// wantHeld allows each folder the one effect that its worker may have had a permit for already.
func (w *workshop) wantHeld(before map[string]int, folders []string, while string) {
	w.T.Helper()
	for folder, now := range w.counts() {
		if slices.Contains(folders, folder) && now > before[folder]+1 {
			w.T.Errorf("%s had %d effects while %s", folder, now-before[folder], while)
		}
	}
}

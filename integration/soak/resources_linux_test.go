package soak_test

import (
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"boxwood/integration/boxtest"
)

func TestRecoveryFromExhaustedDescriptors(t *testing.T) {
	w := newWorkshop(t)
	run := w.Start()
	w.awaitProgress(run)
	for name, pid := range w.pids(run) {
		var limit unix.Rlimit
		if unix.Prlimit(pid, unix.RLIMIT_NOFILE, nil, &limit) != nil {
			t.Logf("%s is out of this user's reach", name)
			continue
		}
		boxtest.Must(t, unix.Prlimit(pid, unix.RLIMIT_NOFILE, &unix.Rlimit{Cur: 3, Max: limit.Max}, nil))
		time.Sleep(300 * time.Millisecond)
		_ = unix.Prlimit(pid, unix.RLIMIT_NOFILE, &limit, nil) // it may have exited, to be restarted
		t.Log("starved", name)
		w.awaitProgress(run)
	}
	run.Wait().Want(0)
	w.audit()
}

func (w *workshop) pids(run *boxtest.Process) map[string]int {
	pids := map[string]int{"launcher": run.Process.Pid}
	for _, daemon := range []string{"policyd", "historyd", "shelld", "pyd", "egressd", "mcpd", "fsd"} {
		if pid := w.Pid(daemon); pid > 0 {
			pids[daemon] = pid
		}
	}
	return pids
}

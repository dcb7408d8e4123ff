package soak_test

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"boxwood/integration/boxtest"
)

var load = flag.Duration("load", 0, "how long to watch a busy box for growth")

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

// A usage is the least that a process held over a stretch of time. A goroutine's
// stack is part of its memory.
type usage struct{ kibibytes, descriptors int }

func leastUsage(t *testing.T, pids map[string]int, stretch time.Duration) map[string]usage {
	least := map[string]usage{}
	for end := time.Now().Add(stretch); time.Now().Before(end); time.Sleep(250 * time.Millisecond) {
		for name, pid := range pids {
			status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
			boxtest.Must(t, err)
			descriptors, err := os.ReadDir(fmt.Sprintf("/proc/%d/fd", pid))
			boxtest.Must(t, err)
			now := usage{descriptors: len(descriptors)}
			_, anonymous, _ := strings.Cut(string(status), "RssAnon:")
			_, err = fmt.Sscan(anonymous, &now.kibibytes)
			boxtest.Must(t, err)
			if before, ok := least[name]; ok {
				now = usage{min(before.kibibytes, now.kibibytes), min(before.descriptors, now.descriptors)}
			}
			least[name] = now
		}
	}
	return least
}

func TestNoGrowthUnderLoad(t *testing.T) {
	if *load == 0 {
		t.Skip("`make soak` sets -load")
	}
	w := newWorkshop(t)
	run := w.Start()
	w.awaitProgress(run)
	pids := w.pids(run)
	// The kernel holds on to each name in a mediated tree, so the effects must not pile up.
	sweeping := time.NewTicker(time.Second)
	defer sweeping.Stop()
	go func() {
		for range sweeping.C {
			for folder := range w.folders {
				entries, _ := os.ReadDir(w.Path(folder))
				for _, entry := range entries {
					_ = os.Remove(w.Path(folder + "/" + entry.Name()))
				}
			}
		}
	}()
	time.Sleep(*load / 4)
	early := leastUsage(t, pids, *load/8)
	time.Sleep(*load / 2)
	late := leastUsage(t, pids, *load/8)
	for name := range pids {
		t.Logf("%-9s %+v, then %+v", name, early[name], late[name])
		if late[name].kibibytes > early[name].kibibytes*5/4+2048 || late[name].descriptors > early[name].descriptors+8 {
			t.Errorf("%s grew", name)
		}
	}
	run.Wait().Want(0)
	w.CLI("verify").Want(0)
}

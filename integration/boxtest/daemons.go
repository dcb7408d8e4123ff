package boxtest

import (
	"bytes"
	"encoding/json"
	"iter"
	"os/exec"
	"strconv"
	"syscall"
	"testing"

	"boxwood/bus"
	"boxwood/services/history"
)

// Pid returns the host's number of a daemon's process, or 0 while it has none.
func (b *Box) Pid(daemon string) int {
	b.T.Helper()
	var status bus.Status
	Must(b.T, json.Unmarshal([]byte(b.CLI("status", "--json").Want(0).Stdout), &status))
	for _, d := range status.Daemons {
		if d.Name == daemon {
			return d.Pid
		}
	}
	return 0
}

// Signal signals a daemon of the running box, once it has a process, and returns that.
func (b *Box) Signal(daemon string, signal syscall.Signal) (pid int) {
	b.T.Helper()
	Eventually(b.T, daemon+" runs", func() bool {
		pid = b.Pid(daemon)
		return pid > 0 && syscall.Kill(pid, signal) == nil
	})
	if signal == syscall.SIGSTOP {
		AwaitStopped(b.T, pid)
	}
	return pid
}

// AwaitStopped waits until a SIGSTOP has taken hold, which it need not have when kill returns.
func AwaitStopped(t testing.TB, pid int) {
	t.Helper()
	Eventually(t, "the process is stopped", func() bool {
		state, _ := exec.Command(Program(t, "ps"), "-o", "stat=", "-p", strconv.Itoa(pid)).Output()
		return bytes.Contains(state, []byte("T"))
	})
}

// History yields the box's stored history.
func (b *Box) History() iter.Seq2[*bus.Entry, error] {
	return history.In(b.Dir).Entries(b.T.Context(), history.Range{})
}

// Entries returns the whole of History.
func (b *Box) Entries() []*bus.Entry {
	b.T.Helper()
	var entries []*bus.Entry
	for entry, err := range b.History() {
		Must(b.T, err)
		entries = append(entries, entry)
	}
	return entries
}

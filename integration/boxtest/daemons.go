package boxtest

import (
	"encoding/json"
	"fmt"
	"iter"
	"strings"
	"syscall"

	"boxwood/bus"
	"boxwood/services/history"
)

// Pid returns the host's number of a daemon's process, or 0 while it has none.
func (b *Box) Pid(daemon string) int {
	b.T.Helper()
	var status struct {
		Daemons []struct {
			Name string
			Pid  int
		}
	}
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
	return pid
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

// A Session is a running box whose agent gives each line of its input to a new
// shell, as real agents do.
type Session struct {
	*Process
	commands int
}

// relay runs in the host's real perl, which macOS and Debian both have.
const relay = `$| = 1; open(LINES, "<&STDIN"); open(STDIN, "</dev/null"); open(STDERR, ">&STDOUT"); print "ready\n"; while (<LINES>) { chomp; $n++; print "<$n>"; system("bash", "-c", $_); print "</$n ", $? >> 8, ">\n" }`

// Session configures the box, with more for the [agent] table and after it, and starts it.
func (b *Box) Session(more string) *Session {
	b.T.Helper()
	b.Configure(fmt.Sprintf("command = [%q, \"-e\", %q]\n%s", Program(b.T, "perl"), relay, more))
	s := &Session{Process: b.Start()}
	s.Await("ready\n")
	return s
}

// Begin starts a command of one line, and returns what waits for its end. Its
// stderr is in Stdout.
func (s *Session) Begin(command string) (wait func() Result) {
	s.t.Helper()
	s.commands++
	start, end := fmt.Sprintf("<%d>", s.commands), fmt.Sprintf("</%d ", s.commands)
	s.Send(command)
	return func() Result {
		s.t.Helper()
		s.Await(end)
		_, rest, _ := strings.Cut(s.Output().Stdout, start)
		output, status, _ := strings.Cut(rest, end)
		result := Result{t: s.t, Stdout: output}
		_, err := fmt.Sscanf(status, "%d>", &result.Status)
		Must(s.t, err)
		return result
	}
}

// Do runs a command of one line to its end.
func (s *Session) Do(command string) Result {
	s.t.Helper()
	return s.Begin(command)()
}

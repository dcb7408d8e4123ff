package boxtest

import (
	"fmt"
	"strings"
)

// A Session is a running box whose agent gives each line of its input to a new
// shell, as real agents do.
type Session struct {
	*Process
	commands int
}

// relay runs in the host's real perl, which macOS and Debian both have.
const relay = `$| = 1; open(LINES, "<&STDIN"); open(STDIN, "</dev/null"); open(STDERR, ">&STDOUT"); print "ready\n"; while (<LINES>) { chomp; $n++; print "<$n>"; system("bash", "-c", $_); print "</$n ", $? & 127 ? 128 + ($? & 127) : $? >> 8, ">\n" }`

// Session configures the box, with more for the [agent] table and after it, and starts it.
func (b *Box) Session(more string) *Session {
	b.T.Helper()
	b.Configure(fmt.Sprintf("command = [%q, \"-e\", %q]\n%s", Program(b.T, "perl"), relay, more))
	s := &Session{Process: b.Start()}
	s.Await("ready\n")
	return s
}

// Begin starts a command of one line, and returns what waits for its end. Its
// stderr is in Stdout, and its status is 128+n after signal n.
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

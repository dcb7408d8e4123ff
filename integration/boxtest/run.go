package boxtest

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"
)

// Deadline is how long a test waits for anything.
const Deadline = 2 * time.Minute

// Under nohup, or in a script's background, the programs of a test would inherit an ignored HUP or INT.
func init() {
	for _, ignorable := range []os.Signal{syscall.SIGHUP, syscall.SIGINT} {
		if signal.Ignored(ignorable) {
			signal.Notify(make(chan os.Signal, 1), ignorable)
		}
	}
}

// A Result is how a command ended.
type Result struct {
	t              testing.TB
	Stdout, Stderr string
	Status         int
}

func (r Result) String() string {
	return fmt.Sprintf("status %d\n--- stdout\n%s--- stderr\n%s", r.Status, r.Stdout, r.Stderr)
}

func (r Result) has(text string) bool {
	return strings.Contains(r.Stdout, text) || strings.Contains(r.Stderr, text)
}

// Want fails the test unless the command had this status, and each text is in
// its stdout or stderr.
func (r Result) Want(status int, texts ...string) Result {
	r.t.Helper()
	if r.Status != status {
		r.t.Fatalf("want status %d, got %v", status, r)
	}
	for _, text := range texts {
		if !r.has(text) {
			r.t.Fatalf("want %q, got %v", text, r)
		}
	}
	return r
}

// Command prepares one of Boxwood's programs, as the operator would run it in the workspace.
func (b *Box) Command(program string, args ...string) *exec.Cmd {
	b.T.Helper()
	command := exec.Command(Bin(b.T, program), args...)
	command.Dir, command.Env = b.Workspace, b.Env
	return command
}

// Run runs the box to its end, with args for the agent.
func (b *Box) Run(args ...string) Result {
	b.T.Helper()
	return b.Start(args...).Wait()
}

// Sh runs a box whose agent is bash, with one script.
func (b *Box) Sh(script string) Result {
	b.T.Helper()
	return b.Run("-c", script)
}

// CLI runs `box --config FILE ARGS`.
func (b *Box) CLI(args ...string) Result {
	b.T.Helper()
	return Start(b.T, b.Command("box", append([]string{"--config", b.Config}, args...)...)).Wait()
}

// Start starts the box, with args for the agent.
func (b *Box) Start(args ...string) *Process {
	b.T.Helper()
	return Start(b.T, b.Command("box-launch", append([]string{b.Config, "--"}, args...)...))
}

// A Process is a running command. It is killed when the test ends.
type Process struct {
	*exec.Cmd
	// Stdin is closed by Wait.
	Stdin          io.WriteCloser
	t              testing.TB
	stdout, stderr output
	ended          chan struct{}
}

// Start starts any command, and collects its output.
func Start(t testing.TB, command *exec.Cmd) *Process {
	t.Helper()
	p := &Process{Cmd: command, t: t, ended: make(chan struct{})}
	command.Stdout, command.Stderr, command.WaitDelay = &p.stdout, &p.stderr, 10*time.Second
	var err error
	p.Stdin, err = command.StdinPipe()
	Must(t, err)
	Must(t, command.Start())
	go func() {
		defer close(p.ended)
		_ = command.Wait() // the status is in the Result
	}()
	t.Cleanup(func() {
		_ = command.Process.Kill()
		<-p.ended
		WantNoRace(t, p.stdout.String()+p.stderr.String())
	})
	return p
}

// Output returns what the command has written so far.
func (p *Process) Output() Result {
	return Result{t: p.t, Stdout: p.stdout.String(), Stderr: p.stderr.String(), Status: -1}
}

// Send writes a line to the command's stdin.
func (p *Process) Send(line string) {
	p.t.Helper()
	_, err := io.WriteString(p.Stdin, line+"\n")
	Must(p.t, err)
}

// Await waits until the command has written text to stdout or stderr.
func (p *Process) Await(text string) {
	p.t.Helper()
	p.Until(fmt.Sprintf("it writes %q", text), func() bool { return p.Output().has(text) })
}

// Until waits until the condition holds, and fails the test if the command ends first.
func (p *Process) Until(what string, holds func() bool) {
	p.t.Helper()
	held := false
	poll(func() bool {
		ended := p.Ended() // first, so that its last words count
		held = holds()
		return held || ended
	})
	if !held {
		p.t.Fatalf("gave up waiting until %s: %v", what, p.Output())
	}
}

// Ended reports whether the command has exited.
func (p *Process) Ended() bool {
	select {
	case <-p.ended:
		return true
	default:
		return false
	}
}

// Wait closes the command's stdin and waits for its end.
func (p *Process) Wait() Result {
	p.t.Helper()
	p.Stdin.Close()
	select {
	case <-p.ended:
	case <-time.After(Deadline):
		p.t.Fatalf("%v did not end: %v", p.Args, p.Output())
	}
	result := p.Output()
	result.Status = p.ProcessState.ExitCode()
	return result
}

// Eventually waits until the condition holds.
func Eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	if !poll(holds) {
		t.Fatalf("gave up waiting until %s", what)
	}
}

func poll(holds func() bool) bool {
	for deadline := time.Now().Add(Deadline); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			return false
		}
	}
	return true
}

// WantNoRace fails the test if a program that was built with the race detector has reported a race in
// this output. The launcher's has its daemons'. Start checks what it collects.
func WantNoRace(t testing.TB, output string) {
	t.Helper()
	if _, report, found := strings.Cut(output, "WARNING: DATA RACE"); found {
		t.Errorf("a data race:%.20000s", report)
	}
}

type output struct {
	mu     sync.Mutex
	buffer strings.Builder
}

func (o *output) Write(data []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.buffer.Write(data)
}

func (o *output) String() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.buffer.String()
}

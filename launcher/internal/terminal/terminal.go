// Package terminal gives the agent a terminal of its own, and relays the operator's to it. The agent never
// holds the operator's terminal, so it cannot type into it, nor read from it once the box is suspended or over.
package terminal

import (
	"errors"
	"fmt"
	"os"
	"os/signal"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/charmbracelet/x/term"
	"github.com/creack/pty"
	"golang.org/x/sys/unix"
)

// A Terminal is the agent's standard streams.
type Terminal struct {
	// Files are the operator's streams, with the agent's terminal in place of each that is a terminal.
	Files map[int]*os.File
	// Number is the first of those, if there is one.
	Number *int

	outer, screen *os.File // the operator's terminal, and the same open for writing
	master, inner *os.File
	drained       chan struct{}
	progress      atomic.Uint64 // odd during each write to the screen
	resumed       chan os.Signal
	onNewline     func(string)

	mu     sync.Mutex
	cooked *unix.Termios // the operator's settings, while they are replaced
	closed bool
}

// Open makes a terminal like the operator's, if any standard stream is one.
func Open() (*Terminal, error) {
	t := &Terminal{Files: map[int]*os.File{0: os.Stdin, 1: os.Stdout, 2: os.Stderr}}
	for number := range len(t.Files) {
		settings, err := unix.IoctlGetTermios(number, getSettings)
		if err != nil {
			continue
		}
		if t.Number == nil {
			if t.master, t.inner, err = pty.Open(); err != nil {
				return nil, fmt.Errorf("making the agent's terminal: %w; check that /dev/pts is mounted", err)
			}
			if t.Number, t.outer = &number, t.Files[number]; !t.ownsScreen() {
				settings.Oflag &^= unix.OPOST // the operator's terminal still does it
			}
			if err := unix.IoctlSetTermios(int(t.inner.Fd()), setSettings, settings); err != nil {
				return nil, fmt.Errorf("setting up the agent's terminal: %w", err)
			}
			t.resize()
		}
		if t.screen == nil || t.screen == os.Stdin {
			t.screen = t.Files[number]
		}
		t.Files[number] = t.inner
	}
	return t, nil
}

// ownsScreen is false in a pipeline, whose other commands need the terminal's output processing.
func (t *Terminal) ownsScreen() bool { return t.outer == os.Stdin && term.IsTerminal(os.Stdout.Fd()) }

func (t *Terminal) resize() {
	_ = pty.InheritSize(t.outer, t.inner) // a terminal may have no size
}

// Relay starts copying. onNewline is told what ends a line on the operator's terminal, as that changes.
func (t *Terminal) Relay(onNewline func(string)) {
	if t.Number == nil {
		return
	}
	t.onNewline, t.drained, t.resumed = onNewline, make(chan struct{}), make(chan os.Signal, 1)
	t.takeKeys()
	changes := make(chan os.Signal, 4)
	signal.Notify(changes, syscall.SIGWINCH, syscall.SIGCONT)
	signal.Notify(t.resumed, syscall.SIGCONT)
	go func() {
		for range changes {
			t.takeKeys()
			t.resize()
		}
	}()
	go func() {
		defer close(t.drained)
		for output := make([]byte, 32<<10); ; {
			n, err := t.master.Read(output)
			if err != nil { // the agent's side is closed
				return
			}
			t.progress.Add(1)
			_, _ = t.screen.Write(output[:n]) // after a hang-up, the agent must still not block
			t.progress.Add(1)
		}
	}()
	if t.outer == os.Stdin {
		go t.relayKeys()
	}
}

// relayKeys reads only in the foreground: a read from the background would stop the launcher.
func (t *Terminal) relayKeys() {
	keys := make([]byte, 4096)
	for {
		if _, err := unix.Poll([]unix.PollFd{{Fd: 0, Events: unix.POLLIN}}, -1); err != nil {
			continue
		}
		if !t.takeKeys() {
			time.Sleep(100 * time.Millisecond)
			continue
		}
		n, err := os.Stdin.Read(keys)
		if _, failed := t.master.Write(keys[:n]); err != nil || failed != nil {
			return
		}
	}
}

// takeKeys puts the operator's terminal in raw mode if the box is in the foreground, and says whether it is.
func (t *Terminal) takeKeys() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	// A terminal that does not control the launcher has no foreground.
	if group, err := unix.IoctlGetInt(0, unix.TIOCGPGRP); t.closed || t.outer != os.Stdin || err == nil && int(int32(group)) != syscall.Getpgrp() {
		return false
	}
	if t.cooked != nil {
		return true
	}
	cooked, err := unix.IoctlGetTermios(0, getSettings)
	if err != nil {
		return true // the terminal has hung up, which the next read reports
	}
	raw := *cooked
	raw.Iflag &^= unix.IGNBRK | unix.BRKINT | unix.PARMRK | unix.ISTRIP | unix.INLCR | unix.IGNCR | unix.ICRNL | unix.IXON
	raw.Lflag &^= unix.ECHO | unix.ECHONL | unix.ICANON | unix.ISIG | unix.IEXTEN
	raw.Cc[unix.VMIN], raw.Cc[unix.VTIME] = 1, 0
	if t.ownsScreen() {
		raw.Oflag &^= unix.OPOST
		if term.IsTerminal(os.Stderr.Fd()) {
			t.onNewline("\r\n")
		}
	}
	if unix.IoctlSetTermios(0, setSettings, &raw) == nil {
		t.cooked = cooked
	}
	return true
}

// giveBack is called with the lock held.
func (t *Terminal) giveBack() {
	if t.cooked != nil {
		_ = unix.IoctlSetTermios(0, setSettings, t.cooked) // it may have hung up
		t.cooked = nil
		t.onNewline("\n")
	}
}

// Suspend stops the launcher's job as the agent has stopped, and returns true when the operator's shell has
// resumed it. With no terminal there is no such shell, and it returns false.
func (t *Terminal) Suspend() bool {
	if t.Number == nil {
		return false
	}
	time.Sleep(settle) // for the agent's last output
	t.mu.Lock()
	t.giveBack()
	select {
	case <-t.resumed:
	default:
	}
	_ = syscall.Kill(0, syscall.SIGTSTP)
	select {
	case <-t.resumed:
	case <-time.After(10 * settle): // the kernel does not stop a job that no shell could resume
	}
	t.mu.Unlock()
	t.takeKeys()
	t.resize()
	return true
}

const settle = 20 * time.Millisecond

// Close shows the agent's last output and restores the operator's terminal. The sandboxes have been killed.
func (t *Terminal) Close() {
	if t.Number == nil {
		return
	}
	t.inner.Close()
	// A slow screen is waited for, and a silent holder of the agent's side is not.
	for t.drained != nil {
		shown := t.progress.Load()
		select {
		case <-t.drained:
			t.drained = nil
		case <-time.After(25 * settle):
			if shown%2 == 0 && !t.outputWaits() && shown == t.progress.Load() {
				t.drained = nil
			}
		}
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	t.closed = true
	t.giveBack()
}

// outputWaits says that the copying has more to do, and has only not had its turn.
func (t *Terminal) outputWaits() (waits bool) {
	master, err := t.master.SyscallConn()
	return err == nil && master.Control(func(fd uintptr) {
		state := []unix.PollFd{{Fd: int32(fd), Events: unix.POLLIN}}
		_, err := unix.Poll(state, 0)
		waits = errors.Is(err, unix.EINTR) || state[0].Revents&(unix.POLLIN|unix.POLLHUP) != 0
	}) == nil && waits
}

package process

import (
	"context"
	"math/bits"
	"sync/atomic"
	"syscall"
	"time"
)

// orphanGrace is how long the foreground commands of a dead process have to
// end by themselves.
const orphanGrace = 2 * time.Second

// Disposition is what a process does with a signal.
type Disposition uint8

// The dispositions. A child inherits only Ignore.
const (
	Default Disposition = iota
	Ignore
	Catch
)

// MaxSignal is the highest signal number.
const MaxSignal = 64

// Process is a shell, a subshell, a utility or the stand-in for a tool.
type Process struct {
	PID, ParentPID int
	Group          *Group
	Started        time.Time

	life    atomic.Pointer[life]
	pending atomic.Uint64
	wake    chan struct{}
	done    chan struct{}
	status  int

	leader       int
	title        []string
	ownTitle     bool
	dispositions [MaxSignal + 1]Disposition
	relay        func(syscall.Signal)
	waiter       *Process
	foreground   map[*Process]struct{}
}

// life lasts until a fatal signal. An EXIT trap runs in a second one.
type life struct {
	ctx    context.Context
	cancel context.CancelFunc
	fatal  atomic.Int32
}

func (p *Process) renew() {
	l := &life{}
	l.ctx, l.cancel = context.WithCancel(context.Background())
	p.life.Store(l)
}

func (p *Process) lock() func() {
	p.Group.table.mu.Lock()
	return p.Group.table.mu.Unlock
}

// Fork starts a child. A foreground child gets the signal that ends p.
func (p *Process) Fork(foreground bool) (*Process, error) {
	defer p.lock()()
	if len(p.Group.members) >= MaxPerGroup {
		return nil, ErrTooMany
	}
	child := p.Group.add(p.title)
	child.ParentPID, child.leader, child.dispositions = p.PID, p.leader, p.dispositions
	child.uncatch()
	if foreground {
		if p.foreground == nil {
			p.foreground = map[*Process]struct{}{}
		}
		child.waiter, p.foreground[child] = p, struct{}{}
	}
	if p.Group.killed || foreground && p.Fatal() != 0 {
		child.deliver(syscall.SIGKILL, false)
	}
	return child, nil
}

func (p *Process) uncatch() {
	for sig, d := range p.dispositions {
		if d == Catch {
			p.dispositions[sig] = Default
		}
	}
}

// Exec makes p another program, which catches no signal.
func (p *Process) Exec(title []string) {
	defer p.lock()()
	p.title, p.ownTitle = title, true
	p.uncatch()
}

// Lead starts what the kernel calls a process group, which the children of p will join.
func (p *Process) Lead() {
	defer p.lock()()
	p.leader = p.PID
}

// Leader returns the number of that group: at first, that of the call's first process.
func (p *Process) Leader() int {
	defer p.lock()()
	return p.leader
}

// Title returns the arguments of the program that p runs.
func (p *Process) Title() []string {
	defer p.lock()()
	return p.title
}

// HasOwnTitle reports whether p has been through Exec, unlike a subshell.
func (p *Process) HasOwnTitle() bool {
	defer p.lock()()
	return p.ownTitle
}

// OnlyWaits reports whether p is waiting for a child or for a real process.
func (p *Process) OnlyWaits() bool {
	defer p.lock()()
	return p.relay != nil || len(p.foreground) > 0
}

// Exit records the status and frees the number.
func (p *Process) Exit(status int) {
	defer p.lock()()
	p.status, p.relay = status, nil
	delete(p.Group.table.live, p.PID)
	delete(p.Group.members, p)
	if p.waiter != nil {
		delete(p.waiter.foreground, p)
	}
	p.life.Load().cancel()
	close(p.done)
}

// Done closes at Exit.
func (p *Process) Done() <-chan struct{} { return p.done }

// Status returns the exit status, if p has ended.
func (p *Process) Status() (status int, ended bool) {
	select {
	case <-p.done:
		return p.status, true
	default:
		return 0, false
	}
}

// Context ends with the first fatal signal.
func (p *Process) Context() context.Context { return p.life.Load().ctx }

// Fatal returns the signal that ended Context, or 0.
func (p *Process) Fatal() syscall.Signal { return syscall.Signal(p.life.Load().fatal.Load()) }

// Revive gives p a new Context after a fatal signal, unless that was KILL.
func (p *Process) Revive() bool {
	defer p.lock()()
	if p.Fatal() == syscall.SIGKILL {
		return false
	}
	if p.Fatal() != 0 {
		p.renew()
	}
	return true
}

// Handle sets the disposition of a signal.
func (p *Process) Handle(sig syscall.Signal, d Disposition) {
	defer p.lock()()
	p.dispositions[sig] = d
}

// Relay hands every later signal to a real process. The function must not block.
func (p *Process) Relay(to func(syscall.Signal)) {
	defer p.lock()()
	p.relay = to
	if sig := p.Fatal(); sig != 0 && to != nil {
		to(sig)
	}
}

// Signal delivers a signal.
func (p *Process) Signal(sig syscall.Signal) {
	defer p.lock()()
	p.deliver(sig, true)
}

func (p *Process) deliver(sig syscall.Signal, toChildren bool) {
	if sig < 1 || sig > MaxSignal {
		return
	}
	disposition := p.dispositions[sig]
	if sig == syscall.SIGKILL {
		disposition = Default
	}
	switch {
	case disposition == Ignore:
	case p.relay != nil:
		p.relay(sig)
	case disposition == Catch:
		p.pending.Or(1 << (sig - 1))
		select {
		case p.wake <- struct{}{}:
		default:
		}
	case !harmless(sig):
		p.terminate(sig, toChildren)
	}
}

// harmless lists the signals that do not end a process. A goroutine cannot be
// stopped, so the stop signals are among them.
func harmless(sig syscall.Signal) bool {
	switch sig {
	case syscall.SIGCHLD, syscall.SIGURG, syscall.SIGWINCH, syscall.SIGCONT,
		syscall.SIGSTOP, syscall.SIGTSTP, syscall.SIGTTIN, syscall.SIGTTOU:
		return true
	}
	return false
}

func (p *Process) terminate(sig syscall.Signal, toChildren bool) {
	l := p.life.Load()
	if !l.fatal.CompareAndSwap(0, int32(sig)) && sig == syscall.SIGKILL {
		l.fatal.Store(int32(sig))
	}
	l.cancel()
	for child := range p.foreground {
		if toChildren {
			child.deliver(sig, true)
		}
		// After Ctrl-C, bash too waits for a command that carries on.
		if sig != syscall.SIGINT && sig != syscall.SIGKILL {
			time.AfterFunc(orphanGrace, func() { child.Signal(syscall.SIGKILL) })
		}
	}
}

// Caught returns the lowest caught signal that waits for its trap, or 0.
func (p *Process) Caught() syscall.Signal {
	pending := p.pending.Load()
	if pending == 0 {
		return 0
	}
	return syscall.Signal(bits.TrailingZeros64(pending) + 1)
}

// Clear marks a caught signal as handled.
func (p *Process) Clear(sig syscall.Signal) { p.pending.And(^(1 << (sig - 1))) }

// Wake receives after a signal is caught, and sometimes when none waits.
func (p *Process) Wake() <-chan struct{} { return p.wake }

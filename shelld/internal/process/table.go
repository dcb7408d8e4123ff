// Package process gives goroutines what bash expects of processes: numbers,
// groups, signals and exit statuses. A background job keeps its number after
// the call that started it, so a later call can kill it.
package process

import (
	"errors"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"syscall"
	"time"
)

const (
	// firstPID lies above every number that a kernel hands out.
	firstPID = 5_000_000
	// MaxPerGroup bounds the live processes of one call.
	MaxPerGroup = 10_000
)

// ErrTooMany is the error of a start past MaxPerGroup.
var ErrTooMany = errors.New("too many processes")

// Table holds the live processes. The zero Table is ready for use.
type Table struct {
	// mu guards every group and process of the table too.
	mu      sync.Mutex
	live    map[int]*Process
	started int
}

// Group is the processes of one call.
type Group struct {
	table   *Table
	members map[*Process]struct{}
	killed  bool
	reason  string
	// Charge counts the bytes that the group has taken in, as a guide to which
	// group holds the daemon's memory.
	Charge atomic.Int64
}

// NewGroup returns a group and its first process.
func (t *Table) NewGroup(title []string) (*Group, *Process) {
	t.mu.Lock()
	defer t.mu.Unlock()
	g := &Group{table: t, members: map[*Process]struct{}{}}
	first := g.add(title)
	first.leader = first.PID
	return g, first
}

func (g *Group) add(title []string) *Process {
	t := g.table
	p := &Process{PID: firstPID + t.started, Group: g, Started: time.Now(), title: title, wake: make(chan struct{}, 1), done: make(chan struct{})}
	p.renew()
	if t.live == nil {
		t.live = map[int]*Process{}
	}
	t.started++
	t.live[p.PID], g.members[p] = p, struct{}{}
	return p
}

// Find returns a live process, or nil.
func (t *Table) Find(pid int) *Process {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.live[pid]
}

// Len counts the live processes.
func (t *Table) Len() int {
	t.mu.Lock()
	defer t.mu.Unlock()
	return len(t.live)
}

// List returns the live processes, oldest first.
func (t *Table) List() []*Process {
	t.mu.Lock()
	defer t.mu.Unlock()
	return slices.SortedFunc(maps.Values(t.live), func(a, b *Process) int { return a.PID - b.PID })
}

// SignalLed delivers a signal to every process of a leader, as a terminal does, and reports whether there was one.
func (t *Table) SignalLed(leader int, sig syscall.Signal) (found bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, p := range t.live {
		if p.leader == leader {
			p.deliver(sig, false)
			found = true
		}
	}
	return found
}

// Kill ends every member, and any that starts later. The first reason is kept.
func (g *Group) Kill(reason string) {
	g.table.mu.Lock()
	defer g.table.mu.Unlock()
	if g.killed {
		return
	}
	g.killed, g.reason = true, reason
	for p := range g.members {
		p.deliver(syscall.SIGKILL, false)
	}
}

// Killed reports whether Kill was called, and why.
func (g *Group) Killed() (reason string, killed bool) {
	g.table.mu.Lock()
	defer g.table.mu.Unlock()
	return g.reason, g.killed
}

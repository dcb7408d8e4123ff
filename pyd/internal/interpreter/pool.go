// Package interpreter keeps confined CPython processes forked ahead of time. Programs share a sandbox with
// the process that forks them, so nothing that it says is trusted beyond the fate of those programs.
package interpreter

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"boxwood/bus"
	"boxwood/services/link"
)

const (
	// spares is how many interpreters wait for a command.
	spares = 2
	// MaxRunning is how many commands may run at once.
	MaxRunning = 128
	// MaxMemory bounds the data of one process, on Linux.
	MaxMemory = 4 << 30
)

// ErrMissing matches the error of a host that has no Python.
var ErrMissing = errors.New("python3: command not found")

// Pool hands out interpreters.
type Pool struct {
	setup *bus.PydSetup
	dial  func() (*link.Conn, error)

	mu     sync.Mutex
	zygote *zygote
}

// NewPool returns a pool that starts the first interpreter through the service that dial reaches.
func NewPool(setup *bus.PydSetup, dial func() (*link.Conn, error)) *Pool {
	return &Pool{setup: setup, dial: dial}
}

// Take returns an interpreter that has run nothing.
func (p *Pool) Take(ctx context.Context) (*Process, error) {
	if p.setup.Missing != "" {
		return nil, fmt.Errorf("%w: %s", ErrMissing, p.setup.Missing)
	}
	p.mu.Lock()
	if p.zygote == nil || p.zygote.life.Err() != nil {
		p.zygote = start(p.setup, p.dial)
	}
	z := p.zygote
	p.mu.Unlock()
	return z.take(ctx)
}

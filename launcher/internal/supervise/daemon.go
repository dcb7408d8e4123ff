package supervise

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"boxwood/bus"
	"boxwood/launcher/internal/daemons"
)

// The pause before a restart doubles from the first to the last, and is reset by a steady life.
const (
	firstPause = 25 * time.Millisecond
	lastPause  = 5 * time.Second
	steadyLife = 5 * time.Second
)

// killWithin is how long a killed daemon is waited for: one that waits on a disk can take longer.
const killWithin = 500 * time.Millisecond

type daemon struct {
	*Supervisor
	*daemons.Daemon
	name    bus.Identity
	command Command

	needed        chan struct{}
	ending, ended chan struct{}
	endOnce       sync.Once

	mu      sync.Mutex
	changed chan struct{} // closed and replaced at each change
	current *process
	starts  int // tried so far
	// settled is the last start that is ready or has failed, and failure its reason.
	settled int
	failure error
	idle    bool
}

func (d *daemon) update(change func()) {
	d.mu.Lock()
	defer d.mu.Unlock()
	change()
	close(d.changed)
	d.changed = make(chan struct{})
}

// await waits until holds, which is called under the lock, is true.
func (d *daemon) await(ctx context.Context, holds func() bool) error {
	for {
		d.mu.Lock()
		done, changed := holds(), d.changed
		d.mu.Unlock()
		if done {
			return nil
		}
		select {
		case <-changed:
		case <-d.ending:
			return errEnded
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

// awaitStart returns the outcome of the first start after the given number of them.
func (d *daemon) awaitStart(ctx context.Context, after int) error {
	var failure error
	if err := d.await(ctx, func() bool { failure = d.failure; return d.settled > after }); err != nil {
		return err
	}
	return failure
}

func (d *daemon) need() {
	select {
	case d.needed <- struct{}{}:
	default:
	}
}

// reach returns the daemon's process, once there is one. It need not be ready: policyd and historyd
// get ready by talking to each other.
func (d *daemon) reach() (current *process, err error) {
	d.need()
	ctx, cancel := context.WithTimeoutCause(context.Background(), bus.Patience, fmt.Errorf("%s is not running; see `box status`", d.name))
	defer cancel()
	err = d.await(ctx, func() bool { current = d.current; return current != nil })
	return current, err
}

func (d *daemon) supervise() {
	defer close(d.ended)
	listeners := slices.Collect(maps.Values(d.Listeners))
	wanted, pause := d.Eager || d.command.Swapped, firstPause
	for {
		if !wanted && !d.awaitUse() {
			return
		}
		began := time.Now()
		p, err := d.live()
		select {
		case <-d.ending:
			return
		default:
		}
		if d.Eager && d.starts == 1 && !p.ready {
			return // Start reports it
		}
		if !p.ready {
			turnAway(listeners)
		}
		if wanted = d.Eager || p.ready; p.asked && p.ready {
			continue
		}
		if time.Since(began) > steadyLife {
			pause = firstPause
		}
		d.Warn("%v", err)
		select {
		case <-time.After(pause):
		case <-d.ending:
			return
		}
		pause = min(2*pause, lastPause)
	}
}

// awaitUse returns false if the run ends first.
func (d *daemon) awaitUse() bool {
	d.update(func() { d.idle = true })
	defer d.update(func() { d.idle = false })
	for _, listener := range d.Listeners {
		defer whenDialled(listener, d.need)()
	}
	select {
	case <-d.needed:
		return true
	case <-d.ending:
		return false
	}
}

func (d *daemon) end(grace time.Duration) {
	d.endOnce.Do(func() { close(d.ending) })
	d.mu.Lock()
	current := d.current
	d.mu.Unlock()
	if current != nil {
		current.end(grace)
		select {
		case <-d.ended:
		case <-current.finished:
		case <-time.After(grace + killWithin):
		}
	}
}

func (d *daemon) status() bus.DaemonStatus {
	d.mu.Lock()
	defer d.mu.Unlock()
	status := bus.DaemonStatus{Name: string(d.name), State: bus.DaemonRestarting, Restarts: max(d.starts-1, 0), Program: d.command.Args[0]}
	switch {
	case d.current != nil && d.current.ready:
		status.State, status.Pid = bus.DaemonRunning, d.current.Pid
	case d.current != nil:
		status.State, status.Pid = bus.DaemonStarting, d.current.Pid
	case d.idle:
		status.State = bus.DaemonIdle
	case d.starts <= 1 && d.settled == 0:
		status.State = bus.DaemonStarting
	}
	return status
}

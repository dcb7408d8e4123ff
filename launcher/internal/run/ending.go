package run

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	"boxwood/bus"
)

// How long each daemon has to finish up. A stop must be over within a second.
const (
	mediatorGrace = 2 * time.Second
	stopGrace     = 300 * time.Millisecond
	fleetGrace    = 4 * time.Second
	historyGrace  = 10 * time.Second
	// deafGrace is what is left for the records after policyd has not heard a stop.
	deafGrace = 2 * time.Second
)

// finish ends the run in the order that loses no record: the sandboxes, the mediators, and then those
// that decide and remember.
func (r *run) finish(status int, begun bool) {
	r.killJobs()
	grace, finish := mediatorGrace, bus.Finish{Status: status}
	if stop, stopped := errors.AsType[stopError](context.Cause(r.ctx)); stopped {
		grace, finish.Reason = stopGrace, stop.Error()
	}
	s := r.supervisor
	s.End(grace, bus.Routes[bus.VerbAsk].From...)
	ctx, cancel := context.WithCancelCause(context.Background())
	defer cancel(nil)
	var answered atomic.Bool
	go func() {
		<-r.deaf.Done()
		if time.Sleep(deafGrace); !answered.Load() {
			cancel(errors.New("policyd or historyd does not answer"))
			s.End(0, bus.Fleetd, bus.Policyd, bus.Historyd)
		}
	}()
	if begun || s.Running(bus.Policyd) {
		go func() {
			r.space.AwaitEnd()
			cancel(errors.New("box-init was killed, and every process with it"))
		}()
		err := s.Conn.Call(ctx, bus.VerbFinish, finish, nil)
		if answered.Store(err == nil); err != nil {
			r.Warn("the end of the run is not on record: %v", err)
		}
	}
	s.End(fleetGrace, bus.Fleetd)
	s.End(historyGrace, bus.Policyd, bus.Historyd)
}

// stopError is the cause of a run that was stopped, and names by whom.
type stopError string

func (by stopError) Error() string { return "stopped by " + string(by) }

// Stop implements daemons.Launcher. When it returns, nothing more is permitted.
func (r *run) Stop(by string) {
	r.cancel(stopError(by))
	r.killJobs()
	ctx, cancel := context.WithTimeout(context.Background(), stopGrace)
	defer cancel()
	if err := r.supervisor.Conn.Call(ctx, bus.VerbHalt, bus.Halt{Stopped: true, By: by}, nil); err != nil {
		// policyd cannot be told, so there must be nobody to act on its permits.
		r.deafen()
		r.supervisor.End(0, bus.Routes[bus.VerbAsk].From...)
	}
}

package shell

import (
	"context"
	"syscall"

	"boxwood/shelld/internal/process"
)

// The traps that are not signals. A signal's trap goes by its name.
const (
	exitTrap   = "EXIT"
	errorTrap  = "ERR"
	debugTrap  = "DEBUG"
	returnTrap = "RETURN"
)

// passesOn reports whether a function or a subshell keeps one of those traps.
func (s *shell) passesOn(trap string) bool {
	return trap == errorTrap && s.options[errtrace] || (trap == debugTrap || trap == returnTrap) && s.options[functrace]
}

func (s *shell) inheritedTraps() map[string]string {
	traps := map[string]string{}
	for name, action := range s.traps {
		if action == "" || s.passesOn(name) {
			traps[name] = action
		}
	}
	return traps
}

func (s *shell) checkAlive() {
	if sig := s.proc.Fatal(); sig != 0 {
		s.exit(statusSignal + int(sig))
	}
}

// checkSignals ends a shell that has been killed, and runs the traps that are due.
func (s *shell) checkSignals() {
	s.checkAlive()
	for sig := s.proc.Caught(); sig != 0; sig = s.proc.Caught() {
		name := process.SignalName(sig)
		if name == s.runningTrap {
			return
		}
		s.proc.Clear(sig)
		if action, trapped := s.traps[name]; trapped {
			s.runTrap(name, action)
		} else if s.interactive && sig == syscall.SIGINT {
			s.warn("\n")
			panic(aborting{interrupted: true})
		}
	}
}

func (s *shell) runTrap(name, action string) {
	defer s.descend()()
	before := *s
	defer func() {
		s.runningTrap, s.trapStatus, s.lineBase, s.line = before.runningTrap, before.trapStatus, before.lineBase, before.line
		s.current, s.trapCommand, s.last = before.current, before.trapCommand, before.last
	}()
	s.runningTrap, s.trapStatus, s.trapCommand, s.lineBase, s.flow = name, s.status, s.current, max(0, s.line-1), flow{}
	if name == exitTrap {
		s.lineBase = 0
	}
	if s.runText(action, "trap", false); !s.flow.active() {
		s.status, s.pipeStatus, s.flow = before.status, before.pipeStatus, before.flow
	}
}

func (s *shell) debugTrap() {
	if len(s.traps) > 0 && s.runningTrap == "" && s.traps[debugTrap] != "" {
		s.runTrap(debugTrap, s.traps[debugTrap])
	}
}

// untilSignal returns a context that also ends when a signal is caught.
func (s *shell) untilSignal() (context.Context, func()) {
	ctx, cancel := context.WithCancel(s.ctx())
	watched := make(chan struct{})
	go func() {
		defer close(watched)
		defer cancel()
		for s.proc.Caught() == 0 && ctx.Err() == nil {
			select {
			case <-s.proc.Wake():
			case <-ctx.Done():
			}
		}
	}()
	return ctx, func() {
		cancel()
		<-watched
	}
}

package shell

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"boxwood/shelld/internal/escape"
	"boxwood/shelld/internal/process"
)

// namedSignals is how many signals have a name on both systems.
const namedSignals = 31

func trapNamed(text string) (name string, sig syscall.Signal, ok bool) {
	if name = strings.ToUpper(text); slices.Contains([]string{exitTrap, errorTrap, debugTrap, returnTrap}, name) {
		return name, 0, true
	}
	if sig, ok = process.ParseSignal(text); ok && sig == 0 {
		return exitTrap, 0, true
	}
	return process.SignalName(sig), sig, ok
}

func (s *shell) trap(args []string) (result int) {
	given, operands, ok := s.parseFlags(args, "lp")
	switch {
	case !ok:
		return statusUsage
	case given.has('l'):
		return s.listSignals(nil)
	case given.has('p') || len(operands) == 0:
		return s.listTraps(operands)
	}
	action := "-"
	if _, err := strconv.ParseUint(operands[0], 10, 8); err != nil && len(operands) > 1 {
		action, operands = operands[0], operands[1:]
	}
	s.parentTraps = nil
	for _, operand := range operands {
		name, sig, ok := trapNamed(operand)
		if !ok {
			result = s.complain("trap: %s: invalid signal specification", operand)
			continue
		}
		disposition := process.Catch
		switch s.traps[name] = action; action {
		case "-":
			delete(s.traps, name)
			disposition = process.Default
		case "":
			disposition = process.Ignore
		}
		if sig != 0 {
			s.proc.Handle(sig, disposition)
		}
	}
	return result
}

func (s *shell) listTraps(wanted []string) (result int) {
	if len(wanted) == 0 {
		for n := range process.MaxSignal + 1 {
			wanted = append(wanted, strconv.Itoa(n))
		}
		wanted = append(wanted, debugTrap, errorTrap, returnTrap)
	}
	traps := s.traps
	if s.parentTraps != nil {
		traps = s.parentTraps
	}
	var out strings.Builder
	for _, text := range wanted {
		name, sig, ok := trapNamed(text)
		if action, set := traps[name]; !ok {
			result = s.complain("trap: %s: invalid signal specification", text)
		} else if set {
			if sig != 0 {
				name = "SIG" + name
			}
			fmt.Fprintf(&out, "trap -- %s %s\n", escape.Single(action), name)
		}
	}
	return max(result, s.print(out.String()))
}

func (s *shell) listSignals(wanted []string) (result int) {
	var out strings.Builder
	for sig := syscall.Signal(1); len(wanted) == 0 && sig <= namedSignals; sig++ {
		end := "\t"
		if sig%5 == 0 || sig == namedSignals {
			end = "\n"
		}
		fmt.Fprintf(&out, "%2d) SIG%s%s", int(sig), process.SignalName(sig), end)
	}
	for _, text := range wanted {
		n, err := strconv.Atoi(text)
		if err == nil && n > statusSignal {
			text = strconv.Itoa(n - statusSignal)
		}
		switch name, sig, ok := trapNamed(text); {
		case !ok:
			result = s.complain("kill: %s: invalid signal specification", text)
		case err == nil:
			fmt.Fprintln(&out, name)
		default:
			fmt.Fprintln(&out, int(sig))
		}
	}
	return max(result, s.print(out.String()))
}

func (s *shell) kill(args []string) (result int) {
	name, targets := "TERM", args[1:]
	switch {
	case len(targets) > 0 && (targets[0] == "-l" || targets[0] == "-L"):
		return s.listSignals(targets[1:])
	case len(targets) > 1 && (targets[0] == "-s" || targets[0] == "-n"):
		name, targets = targets[1], targets[2:]
	case len(targets) > 0 && strings.HasPrefix(targets[0], "-") && targets[0] != "--":
		name, targets = targets[0][1:], targets[1:]
	}
	if len(targets) > 0 && targets[0] == "--" {
		targets = targets[1:]
	}
	sig, ok := process.ParseSignal(name)
	if !ok {
		return s.complain("kill: %s: invalid signal specification", name)
	}
	if len(targets) == 0 {
		s.warn("kill: usage: kill [-s sigspec | -n signum | -sigspec] pid | jobspec ... or kill -l [sigspec]\n")
		return statusUsage
	}
	signalled := false
	for _, target := range targets {
		if err := s.signalTarget(target, sig); err != nil {
			s.complain("kill: %v", err)
		} else {
			signalled = true
		}
	}
	return status(signalled)
}

// signalTarget takes -PID to be that process alone, if it leads no group.
func (s *shell) signalTarget(target string, sig syscall.Signal) error {
	pid, err := strconv.Atoi(target)
	if strings.HasPrefix(target, "%") {
		j := s.findJob(target)
		if j == nil {
			return fmt.Errorf("%s: no such job", target)
		}
		pid = -j.proc.PID
	} else if err != nil {
		return fmt.Errorf("%s: arguments must be process or job IDs", target)
	}
	switch proc := s.call.Processes.Find(max(pid, -pid)); {
	case pid == 0:
		s.call.Processes.SignalLed(s.proc.Leader(), sig)
	case pid < 0 && s.call.Processes.SignalLed(-pid, sig):
	case proc == nil:
		return fmt.Errorf("(%s) - No such process", target)
	default:
		proc.Signal(sig)
	}
	return nil
}

package shell

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"boxwood/services/filegate"
	"boxwood/shelld/internal/variable"
)

func (s *shell) leaveLoops(args []string) int {
	if s.loops == 0 {
		s.complain("%s: only meaningful in a `for', `while', or `until' loop", args[0])
		return 0
	}
	n, ok := s.count(args, 1)
	if !ok {
		s.exit(statusSignal)
	}
	if n < 1 {
		s.flow = flow{loops: s.loops}
		return s.complain("%s: %d: loop count out of range", args[0], n)
	}
	s.flow = flow{loops: min(n, s.loops), resumes: args[0] == "continue"}
	return 0
}

func (s *shell) returnBuiltin(args []string) int {
	if len(s.frames) == 0 || len(s.frames) == 1 && s.frames[0].isScript {
		s.complain("return: can only `return' from a function or sourced script")
		return statusUsage
	}
	n, _ := s.count(args, s.status)
	s.flow = flow{returning: true}
	return n & 0xff
}

func (s *shell) exitBuiltin(args []string) int {
	fallback := s.status
	if s.runningTrap != "" {
		fallback = s.trapStatus
	}
	n, _ := s.count(args, fallback)
	s.exit(n)
	return n
}

func (s *shell) logout(args []string) int {
	if !s.options[loginShell] {
		return s.complain("logout: not login shell: use `exit'")
	}
	return s.exitBuiltin(args)
}

func (s *shell) shift(args []string) int {
	n, ok := s.count(args, 1)
	if n < 0 {
		return s.complain("shift: %d: shift count out of range", n)
	}
	if !ok || n > len(s.params) {
		return 1
	}
	s.params = s.params[n:]
	return 0
}

func (s *shell) eval(args []string) int {
	return s.evaluate(strings.Join(afterDashes(args), " "), "eval")
}

func (s *shell) evaluate(text, origin string) int {
	defer s.descend()()
	defer func(base, line int) { s.lineBase, s.line = base, line }(s.lineBase, s.line)
	s.lineBase = max(0, s.line-1)
	s.traceDepth++
	defer func() { s.traceDepth-- }()
	s.runText(text, origin, false)
	return s.status
}

func (s *shell) sourceBuiltin(args []string) int {
	operands := afterDashes(args)
	if len(operands) == 0 {
		s.complain("%s: filename argument required", args[0])
		return statusUsage
	}
	name := operands[0]
	text, err := s.readScript(name)
	if errors.Is(err, fs.ErrNotExist) && !strings.Contains(name, "/") {
		for folder := range strings.SplitSeq(s.get("PATH"), ":") {
			if found, missing := s.readScript(filegate.Join(folder, name)); missing == nil {
				name, text, err = filegate.Join(folder, name), found, nil
				break
			}
		}
	}
	if err != nil {
		return s.complain("%s: %s", name, filegate.Reason(err))
	}
	if len(operands) > 1 {
		defer func(params []string, sets int) {
			if s.paramSets == sets || s.function().level > 0 {
				s.params = params
			}
		}(s.params, s.paramSets)
		s.params = operands[1:]
	}
	s.traceDepth++
	defer func() { s.traceDepth-- }()
	s.enter(frame{name: "source", source: name}, 0, func() { s.runText(text, "", false) })
	return s.status
}

func (s *shell) exec(args []string) int {
	given, operands, ok := s.parseFlags(args, "cla:")
	if !ok {
		return statusUsage
	}
	if s.redirections.keep(); len(operands) == 0 {
		return 0
	}
	if given.has('c') {
		for _, name := range s.vars.Names() {
			s.vars.Edit(name).Attributes &^= variable.Exported
		}
	}
	clear(s.traps)
	s.exit(s.runProgram(operands, true))
	return 0
}

func (s *shell) builtin(args []string) int {
	operands := afterDashes(args)
	if len(operands) == 0 {
		return 0
	}
	if builtins[operands[0]] == nil {
		return s.complain("builtin: %s: not a shell builtin", operands[0])
	}
	defer s.descend()()
	return s.runCommand(operands, false)
}

func (s *shell) command(args []string) int {
	given, operands, ok := s.parseFlags(args, "pvV")
	switch {
	case !ok:
		return statusUsage
	case len(operands) == 0:
		return 0
	case given.has('v'), given.has('V'):
		return s.identify(operands, given.has('V'))
	}
	defer s.descend()()
	return s.runCommand(operands, false)
}

func (s *shell) caller(args []string) int {
	n, ok := s.count(args, 0)
	frames := slices.Clone(s.frames)
	slices.Reverse(frames)
	switch {
	case !ok:
		return statusUsage
	case len(args) == 1 && len(frames) > 0:
		frames = append(frames, frame{})
		return s.print(fmt.Sprintf("%d %s\n", frames[0].calledAt, cmp.Or(frames[1].source, "NULL")))
	case n < 0 || n >= len(frames)-1:
		return 1
	}
	return s.print(fmt.Sprintf("%d %s %s\n", frames[n].calledAt, frames[n+1].name, cmp.Or(frames[n+1].source, "environment")))
}

func (s *shell) let(args []string) int {
	operands := afterDashes(args)
	if len(operands) == 0 {
		return s.complain("let: expression expected")
	}
	var n int64
	for _, text := range operands {
		var err error
		if n, err = s.arithmetic(text); err != nil {
			return s.complain("let: %v", err)
		}
	}
	return status(n != 0)
}

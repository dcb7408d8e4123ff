package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"boxwood/shelld/internal/script"
	"boxwood/shelld/internal/variable"
)

type function struct {
	body       *syntax.Stmt
	source     string
	lineBase   int
	linesRead  int
	attributes variable.Attributes
}

// frame is a running function, sourced file or main script.
type frame struct {
	name, source string
	// calledAt is a line of the frame before.
	calledAt int
	// level is the scope of a function's locals, and 0 for the others.
	level int
	// linesRead is the shell's count when the function was defined.
	linesRead int
	isScript  bool
	// options are those to restore, after `local -`.
	options *options
}

func (s *shell) define(c *syntax.FuncDecl) {
	if c.Name == nil {
		s.complain("syntax error: a function needs one name")
		s.exit(statusUsage)
	}
	name := c.Name.Value
	var attributes variable.Attributes
	if old := s.functions[name]; old != nil {
		attributes = old.attributes
	}
	if attributes&variable.ReadOnly != 0 {
		s.status = s.complain("%s: readonly function", name)
		return
	}
	s.functions[name] = &function{
		body: c.Body, source: s.source, lineBase: s.lineBase, linesRead: s.linesRead,
		attributes: attributes,
	}
	s.status = 0
}

// importFunction defines what `export -f` put in the environment, and runs nothing.
func (s *shell) importFunction(name, text string) {
	lines, err := script.Parse("f "+text, true)
	if err != nil || len(lines) != 1 || len(lines[0]) != 1 || strings.Contains(name, "/") {
		return
	}
	if c, ok := lines[0][0].Cmd.(*syntax.FuncDecl); ok {
		s.functions[name] = &function{body: c.Body, source: "environment", attributes: variable.Exported}
	}
}

// function returns the innermost running function's frame, or the zero frame.
func (s *shell) function() frame {
	for _, f := range slices.Backward(s.frames) {
		if f.level > 0 {
			return f
		}
	}
	return frame{}
}

// enter runs body in a new frame, which a return leaves.
func (s *shell) enter(f frame, lineBase int, body func()) {
	defer s.descend()()
	outer, source, base, line := s.frames, s.source, s.lineBase, s.line
	f.calledAt = line
	s.frames, s.source, s.lineBase = append(s.frames, f), f.source, lineBase
	defer func() {
		if saved := s.frames[len(outer)].options; saved != nil {
			s.options = *saved
		}
		s.frames, s.source, s.lineBase, s.line = outer, source, base, line
	}()
	body()
	s.flow.returning = false
	if action := s.traps[returnTrap]; action != "" && s.runningTrap == "" {
		s.runTrap(returnTrap, action)
	}
}

func (s *shell) callFunction(f *function, args []string) int {
	if limit := s.integer("FUNCNEST"); limit > 0 && len(s.frames) >= limit {
		s.abort("%s: maximum function nesting level exceeded (%d)", args[0], limit)
	}
	params, loops := s.params, s.loops
	s.params, s.loops = args[1:], 0
	level := s.vars.Push()
	hidden := s.hideTraps()
	defer func() {
		for name, action := range hidden {
			if _, replaced := s.traps[name]; !replaced {
				s.traps[name] = action
			}
		}
		s.leaveScope()
		s.params, s.loops = params, loops
	}()
	s.enter(frame{name: args[0], source: f.source, level: level, linesRead: f.linesRead}, f.lineBase, func() { s.statement(f.body) })
	return s.status
}

func (s *shell) hideTraps() (hidden map[string]string) {
	for _, name := range []string{errorTrap, debugTrap, returnTrap} {
		if action, set := s.traps[name]; set && !s.passesOn(name) {
			if hidden == nil {
				hidden = map[string]string{}
			}
			hidden[name] = action
			delete(s.traps, name)
		}
	}
	return hidden
}

func (s *shell) saveOptions() { s.frames[len(s.frames)-1].options = new(s.options) }

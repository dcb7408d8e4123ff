package shell

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"boxwood/shelld/internal/script"
	"boxwood/shelld/internal/variable"
)

const notFoundHandler = "command_not_found_handle"

type alias struct {
	text      string
	linesRead int
}

func (s *shell) simple(statement *syntax.Stmt) int {
	var assignments []*syntax.Assign
	var args []string
	s.substitutionStatus = 0
	switch c := statement.Cmd.(type) {
	case *syntax.CallExpr:
		if name, ok := s.aliasFor(c); ok {
			return s.runAlias(name, c, statement)
		}
		assignments, args = c.Assigns, s.expandWords(c.Args)
	case *syntax.DeclClause:
		defer func(outer map[string][]element) { s.literals = outer }(s.literals)
		args, s.literals = s.expandDeclaration(c)
	case *syntax.LetClause:
		args = []string{"let"}
		for _, x := range c.Exprs {
			args = append(args, s.arithmeticText(x))
		}
	}
	if len(args) == 0 {
		for _, a := range assignments {
			s.assign(a)
		}
		s.lastArgument = ""
	}
	var undo *redirections
	if len(statement.Redirs) > 0 {
		undo = s.undoFor(statement)
		defer s.restore(undo)
	}
	var exports []export
	if len(args) > 0 {
		exports = s.expandExports(assignments)
		s.traceCommand(args, statement.Cmd)
	}
	if !s.redirect(statement.Redirs, undo) {
		return 1
	}
	if len(args) == 0 {
		return s.substitutionStatus
	}
	if len(exports) > 0 {
		level := s.vars.Push()
		defer s.leaveScope()
		for _, e := range exports {
			s.export(e, level)
		}
	}
	s.redirections, s.written = undo, s.writtenWords(statement.Cmd)
	defer func() { s.lastArgument = args[len(args)-1] }()
	if f := s.functions[args[0]]; f != nil {
		return s.decided(args, func() int { return s.callFunction(f, args) })
	}
	return s.runCommand(args, s.last == statement && len(s.traps) == 0)
}

// export is an assignment that stands before a command, and lasts as long as it.
type export struct{ name, value string }

func (s *shell) export(e export, level int) {
	v := s.vars.EditAt(e.name, level)
	v.Attributes |= variable.Exported
	v.Set(first, e.value)
}

// expandExports lets each see those before it, which the redirections do not.
func (s *shell) expandExports(assignments []*syntax.Assign) (exports []export) {
	if len(assignments) == 0 {
		return nil
	}
	level := s.vars.Push()
	defer s.vars.Pop()
	for _, a := range assignments {
		outer := s.vars.Get(a.Name.Value)
		if outer.Is(variable.ReadOnly) {
			s.complain("%s: readonly variable", a.Name.Value)
			continue
		}
		e := export{a.Name.Value, s.expandValue(a.Value)}
		if a.Append {
			e.value = outer.String() + e.value
		}
		s.traceAssignment(e.name+"=", e.value)
		s.export(e, level)
		exports = append(exports, e)
	}
	return exports
}

// leaveScope keeps the variables of a shell that is exiting, for its EXIT trap.
func (s *shell) leaveScope() {
	if !s.ending {
		s.vars.Pop()
	}
}

// runCommand runs a builtin or a program. One that replaces the shell gets its
// process, and with it the signals that are sent to $!.
func (s *shell) runCommand(args []string, replaces bool) int {
	if builtin := builtins[args[0]]; builtin != nil {
		return s.decided(args, func() int { return builtin(s, args) })
	}
	if handler := s.functions[notFoundHandler]; handler != nil {
		if _, err := s.resolve(args[0]); errors.Is(err, errNotFound) {
			child, args := s.fork(awaited), append([]string{notFoundHandler}, args...)
			delete(child.functions, notFoundHandler)
			return child.live(func() { child.status = child.decided(args, func() int { return child.callFunction(handler, args) }) })
		}
	}
	return s.runProgram(args, replaces)
}

// decided is the one way in which a command that the shell implements runs.
func (s *shell) decided(args []string, run func() int) int {
	done, err := s.call.Host.Permit(s.ctx(), Command{args, s.written, s.dir})
	if err != nil {
		return s.refused(err)
	}
	s.program = args[0]
	return s.reported(done, run)
}

// reported gives done the status, however the command ends.
func (s *shell) reported(done func(int) error, run func() int) (result int) {
	returned := false
	defer func() {
		if !returned {
			result = 1
			if s.ending {
				result = s.exitStatus
			}
		} else if sig := s.proc.Fatal(); sig != 0 {
			result = statusSignal + int(sig)
		}
		if err := done(result); err != nil {
			result = s.refused(err)
		}
	}()
	result = run()
	returned = true
	return result
}

func (s *shell) refused(err error) int {
	if sig := s.proc.Fatal(); sig != 0 {
		return statusSignal + int(sig)
	}
	s.complain("%v", err)
	if _, ok := errors.AsType[*Refusal](err); ok {
		return statusRefused
	}
	return statusFault
}

func (s *shell) aliasFor(c *syntax.CallExpr) (string, bool) {
	if len(s.aliases) == 0 || !s.options[expandAliases] || len(c.Args) == 0 {
		return "", false
	}
	read := s.linesRead
	if f := s.function(); f.level > 0 {
		read = f.linesRead
	}
	name := c.Args[0].Lit()
	a, ok := s.aliases[name]
	return name, ok && a.linesRead < read
}

// runAlias parses the command again with the alias in place of its name.
func (s *shell) runAlias(name string, c *syntax.CallExpr, statement *syntax.Stmt) int {
	defer s.descend()()
	respelled := *c
	respelled.Args = slices.Clone(c.Args)
	for i, word := range c.Args {
		a, ok := s.aliases[word.Lit()]
		if ok {
			respelled.Args[i] = literalWord(a.text)
		}
		// An alias that ends in a blank lets the next word be one too.
		if !strings.HasSuffix(a.text, " ") {
			break
		}
	}
	text := script.Text(&syntax.Stmt{Cmd: &respelled, Redirs: statement.Redirs})
	hidden := map[string]alias{name: s.aliases[name]}
	delete(s.aliases, name)
	defer func() {
		maps.Copy(hidden, s.aliases)
		s.aliases = hidden
	}()
	return s.evaluate(text, "alias")
}

func (s *shell) writtenWords(command syntax.Command) (written []string) {
	c, ok := command.(*syntax.CallExpr)
	if !ok {
		return nil
	}
	for _, word := range c.Args {
		if isConstant(word.Parts) {
			written = append(written, s.expandAs(word, plain))
		}
	}
	return written
}

func isConstant(parts []syntax.WordPart) bool {
	return !slices.ContainsFunc(parts, func(part syntax.WordPart) bool {
		switch part := part.(type) {
		case *syntax.Lit, *syntax.SglQuoted:
			return false
		case *syntax.DblQuoted:
			return !isConstant(part.Parts)
		}
		return true
	})
}

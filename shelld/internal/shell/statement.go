package shell

import (
	"fmt"
	"strings"
	"time"

	"mvdan.cc/sh/v3/syntax"

	"boxwood/shelld/internal/script"
)

// flow is a break, continue or return on its way out.
type flow struct {
	// loops counts the loops still to leave; the last resumes after a continue.
	loops     int
	resumes   bool
	returning bool
}

func (f flow) active() bool { return f.loops > 0 || f.returning }

func (s *shell) statements(list []*syntax.Stmt) {
	for _, statement := range list {
		if s.flow.active() {
			return
		}
		s.statement(statement)
	}
}

// finish runs a list after which the shell exits.
func (s *shell) finish(list []*syntax.Stmt) int {
	return s.live(func() {
		if len(list) == 0 {
			s.status = 0
			return
		}
		s.last = list[len(list)-1]
		s.statements(list)
	})
}

// test runs a list whose failure is looked at.
func (s *shell) test(list ...*syntax.Stmt) bool {
	s.tested++
	s.statements(list)
	s.tested--
	return s.status == 0
}

func (s *shell) statement(statement *syntax.Stmt) {
	s.checkSignals()
	if s.options[noexec] {
		return
	}
	s.nest()
	defer s.unnest()
	switch {
	case statement.Background:
		s.background(statement)
	case statement.Negated:
		s.tested++
		s.last = nil
		s.execute(statement)
		s.tested--
		if !s.flow.returning {
			s.status = status(s.status != 0)
		}
	default:
		if s.execute(statement) && s.status != 0 && s.tested == 0 && !s.flow.active() {
			s.failed()
		}
	}
	s.checkSignals()
}

func (s *shell) failed() {
	s.checkSignals()
	if action := s.traps[errorTrap]; action != "" && s.runningTrap != errorTrap {
		s.runTrap(errorTrap, action)
	}
	if s.options[errexit] {
		s.exit(s.status)
	}
}

// execute reports whether the status is the command's own, rather than that of
// a command inside it, which has already answered to set -e.
func (s *shell) execute(statement *syntax.Stmt) (own bool) {
	s.line = s.lineBase + int(statement.Pos().Line())
	defer s.closeSubstitutions(len(s.substitutions))
	if list, ok := s.negatedSubshell(statement.Cmd); ok {
		s.evaluate(script.Text(&syntax.Stmt{Cmd: list, Redirs: statement.Redirs}), "")
		return false
	}
	switch c := statement.Cmd.(type) {
	case nil, *syntax.CallExpr, *syntax.DeclClause, *syntax.LetClause:
		s.current = statement
		s.debugTrap()
		s.conclude(s.simple(statement))
		return true
	case *syntax.Subshell:
		s.current = statement
		s.conclude(s.subshell(statement, c.Stmts))
		return true
	}
	if len(statement.Redirs) > 0 {
		undo := s.undoFor(statement)
		defer s.restore(undo)
		if !s.redirect(statement.Redirs, undo) {
			s.conclude(1)
			return true
		}
	}
	return s.compound(statement)
}

// negatedSubshell respells `!(list)`, which the parser always takes for a pattern.
func (s *shell) negatedSubshell(command syntax.Command) (syntax.Command, bool) {
	c, ok := command.(*syntax.CallExpr)
	if !ok || len(c.Args) != 1 || len(c.Assigns) > 0 || len(c.Args[0].Parts) != 1 || s.options[extglob] {
		return nil, false
	}
	group, ok := c.Args[0].Parts[0].(*syntax.ExtGlob)
	if !ok || group.Op != syntax.GlobExcept {
		return nil, false
	}
	return &syntax.CallExpr{Args: []*syntax.Word{literalWord("! (" + group.Pattern.Value + ")")}}, true
}

func literalWord(text string) *syntax.Word {
	return &syntax.Word{Parts: []syntax.WordPart{&syntax.Lit{Value: text}}}
}

func (s *shell) subshell(statement *syntax.Stmt, list []*syntax.Stmt) int {
	child := s
	body := func() {
		if child.loops = 0; !child.redirect(statement.Redirs, nil) {
			child.exit(1)
		}
		child.last = list[len(list)-1]
		child.statements(list)
	}
	// In `(trap ... TERM; ...) &` the subshell is the job, and gets its signals.
	if s.last == statement && s.subshells > 0 && len(s.traps) == 0 {
		body()
		s.exit(s.status)
	}
	child = s.fork(awaited)
	return child.live(body)
}

func (s *shell) conclude(status int) { s.status, s.pipeStatus = status, []int{status} }

func (s *shell) compound(statement *syntax.Stmt) (own bool) {
	switch c := statement.Cmd.(type) {
	case *syntax.BinaryCmd:
		if c.Op == syntax.Pipe || c.Op == syntax.PipeAll {
			s.pipeline(c)
			return true
		}
		last := s.last == statement
		if s.test(c.X) == (c.Op == syntax.AndStmt) && !s.flow.active() {
			if last {
				s.last = c.Y
			}
			s.statement(c.Y)
		}
	case *syntax.TestClause:
		s.current = statement
		s.debugTrap()
		s.conclude(s.condition(c.X))
		return true
	case *syntax.ArithmCmd:
		s.current = statement
		s.debugTrap()
		n, ok := s.arithmeticCommand(s.arithmeticText(c.X))
		s.conclude(status(ok && n != 0))
		return true
	case *syntax.Block:
		s.statements(c.Stmts)
	case *syntax.IfClause:
		s.conditional(c)
	case *syntax.WhileClause:
		s.loop(func() bool { return s.test(c.Cond...) != c.Until }, c.Do)
	case *syntax.ForClause:
		s.forLoop(c)
	case *syntax.CaseClause:
		s.caseClause(c)
	case *syntax.FuncDecl:
		s.define(c)
	case *syntax.TimeClause:
		s.timed(c)
	case *syntax.CoprocClause:
		s.coprocess(c)
	default:
		s.abort("unsupported command")
	}
	return false
}

func (s *shell) conditional(c *syntax.IfClause) {
	for ; c != nil; c = c.Else {
		if len(c.Cond) == 0 || s.test(c.Cond...) || s.flow.active() {
			s.statements(c.Then)
			return
		}
	}
	s.status = 0
}

func (s *shell) caseClause(c *syntax.CaseClause) {
	if s.options[xtrace] {
		s.trace("case " + script.Text(c.Word) + " in")
	}
	subject := s.expandString(c.Word)
	ran, falling := false, false
	for _, item := range c.Items {
		matched := falling
		for _, word := range item.Patterns {
			matched = matched || s.expandPattern(word, s.patterns(s.options[nocasematch])).Match(subject)
		}
		if !matched {
			continue
		}
		ran = len(item.Stmts) > 0
		s.statements(item.Stmts)
		if falling = item.Op == syntax.Fallthrough; item.Op == syntax.Break || s.flow.active() {
			break
		}
	}
	if !ran {
		s.status = 0
	}
}

// timed reports no processor time, which a goroutine does not have to itself.
func (s *shell) timed(c *syntax.TimeClause) {
	start := time.Now()
	if s.status = 0; c.Stmt != nil {
		s.statement(c.Stmt)
	}
	format := "\nreal\t%3lR\nuser\t%3lU\nsys\t%3lS"
	if c.PosixFormat {
		format = "real %2R\nuser %2U\nsys %2S"
	} else if v := s.vars.Get("TIMEFORMAT"); v != nil {
		format = v.String()
	}
	pairs := []string{"%%", "%", "%P", "0.00"}
	for letter, seconds := range map[string]float64{"R": time.Since(start).Seconds(), "U": 0, "S": 0} {
		for prefix, digits := range map[string]int{"%": 3, "%0": 0, "%1": 1, "%2": 2, "%3": 3} {
			minutes := int(seconds) / 60
			pairs = append(pairs, prefix+letter, fmt.Sprintf("%.*f", digits, seconds),
				prefix+"l"+letter, fmt.Sprintf("%dm%.*fs", minutes, digits, seconds-float64(60*minutes)))
		}
	}
	if format != "" {
		s.warn(strings.NewReplacer(pairs...).Replace(format) + "\n")
	}
}

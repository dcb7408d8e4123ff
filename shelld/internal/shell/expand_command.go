package shell

import (
	"io"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"boxwood/services/filegate"
	"boxwood/shelld/internal/stream"
)

func (s *shell) substituteCommand(c *syntax.CmdSubst) string {
	var output string
	if only := c.Stmts; len(only) == 1 && only[0].Cmd == nil && len(only[0].Redirs) == 1 && only[0].Redirs[0].Op == syntax.RdrIn {
		output, s.substitutionStatus = s.substituteFile(only[0].Redirs)
	} else {
		output, s.substitutionStatus = s.capture(c.Stmts)
	}
	s.status = s.substitutionStatus
	s.checkAlive()
	if strings.Contains(output, "\x00") {
		s.complain("warning: command substitution: ignored null byte in input")
		output = strings.ReplaceAll(output, "\x00", "")
	}
	return strings.TrimRight(output, "\n")
}

func (s *shell) readAll(file *stream.File) (string, error) {
	text, err := io.ReadAll(io.LimitReader(handle{s.proc, file}, MaxValue+1))
	s.checkSize(len(text))
	return string(text), err
}

// substituteFile is $(<file).
func (s *shell) substituteFile(redirects []*syntax.Redirect) (string, int) {
	undo := &redirections{}
	defer s.restore(undo)
	if !s.redirect(redirects, undo) {
		return "", 1
	}
	text, err := s.readAll(s.fds[0])
	if err != nil {
		return "", s.complain("%s", filegate.Reason(err))
	}
	return text, 0
}

func (s *shell) capture(list []*syntax.Stmt) (output string, status int) {
	child := s.fork(awaited)
	child.options[errexit] = s.options[errexit] && (s.options[inheritErrexit] || s.options[posix])
	child.traceDepth++
	r, w := stream.Pipe()
	child.fds.Set(1, w)
	go child.finish(list)
	defer func() {
		r.Release()
		<-child.proc.Done()
		status, _ = child.proc.Status()
	}()
	// A pipe fails only when this shell has been killed.
	output, _ = s.readAll(r)
	return output, 0
}

func (s *shell) substituteProcess(c *syntax.ProcSubst) string {
	child := s.fork(detached)
	ours, theirs := stream.Pipe()
	descriptor := 1
	if c.Op == syntax.CmdOut {
		ours, theirs, descriptor = theirs, ours, 0
	}
	child.fds.Set(descriptor, theirs)
	for _, n := range s.substitutions {
		child.fds.Set(n, nil)
	}
	s.launch(child, c.Stmts, nil)
	n := s.adoptHigh(ours)
	s.substitutions = append(s.substitutions, n)
	return "/dev/fd/" + strconv.Itoa(n)
}

func (s *shell) closeSubstitutions(keep int) {
	for _, n := range s.substitutions[keep:] {
		s.fds.Set(n, nil)
	}
	s.substitutions = s.substitutions[:keep]
}

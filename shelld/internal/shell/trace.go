package shell

import (
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"boxwood/shelld/internal/escape"
)

// trace writes a line of set -x.
func (s *shell) trace(text string) {
	if !s.options[xtrace] {
		return
	}
	s.options[xtrace] = false
	defer func(status, substitution int) {
		s.options[xtrace], s.status, s.substitutionStatus = true, status, substitution
	}(s.status, s.substitutionStatus)
	prefix := s.expandText(s.get("PS4"))
	if prefix != "" {
		prefix = strings.Repeat(prefix[:1], s.traceDepth) + prefix
	}
	descriptor, err := strconv.Atoi(s.get("BASH_XTRACEFD"))
	if err != nil || s.fds[descriptor] == nil {
		descriptor = 2
	}
	_, _ = s.stream(descriptor).Write([]byte(prefix + text + "\n")) // there is nowhere to report a failure
}

// traceAssignment takes the target with its = or +=.
func (s *shell) traceAssignment(target, value string) {
	if !s.options[xtrace] {
		return
	}
	if value != "" {
		target += escape.Traced(value)
	}
	s.trace(target)
}

// traceCommand shows the arrays among a declaration's arguments first, each on a line.
func (s *shell) traceCommand(args []string, command syntax.Command) {
	if !s.options[xtrace] {
		return
	}
	_, declares := command.(*syntax.DeclClause)
	words := make([]string, len(args))
	for i, arg := range args {
		words[i] = escape.Traced(arg)
		if elements, ok := s.literals[arg]; ok && declares {
			target, _, _ := strings.Cut(arg, "=")
			items := make([]string, len(elements))
			for j, e := range elements {
				if items[j] = escape.Single(e.value); e.keyed {
					items[j] = "[" + escape.Single(e.subscript) + "]=" + items[j]
				}
			}
			s.trace(target + "=(" + strings.Join(items, " ") + ")")
			words[i] = strings.TrimSuffix(target, "+")
		}
	}
	s.trace(strings.Join(words, " "))
}

package shell

import (
	"path"
	"strings"
	"syscall"

	"boxwood/shelld/internal/process"
	"boxwood/shelld/internal/script"
)

// runInput runs standard input. It reads no further than the line that it runs,
// since that line's commands may read the rest.
func (s *shell) runInput() {
	if s.interactive {
		s.options[expandAliases] = true
		s.proc.Handle(syscall.SIGINT, process.Catch)
		s.proc.Handle(syscall.SIGQUIT, process.Ignore)
	}
	var pending []byte
	var tried int
	for final := false; !final; {
		s.prompt(len(pending) > 0)
		line, err := s.readInputLine()
		if s.interactive && s.proc.Caught() == syscall.SIGINT {
			s.proc.Clear(syscall.SIGINT)
			pending, s.status = nil, statusInterrupted
			s.warn("\n")
			continue
		}
		pending, final = append(pending, line...), err != nil
		// A long compound command is parsed again only as it grows by half, or
		// as input pauses, so that the work stays linear.
		waiting := tried > 4096 && len(pending) < tried+tried/2 && s.fds[0] != nil && s.fds[0].Ready()
		if !final && len(pending) <= script.MaxSize && (waiting || continued(line)) {
			continue
		}
		tried = len(pending)
		lines, problem := script.Parse(string(pending), final)
		if problem != nil && problem.Incomplete && !final {
			continue
		}
		for _, line := range lines {
			s.runLine(line)
		}
		if problem != nil {
			s.syntaxError("", problem)
			final = final || !s.interactive
		}
		s.lineBase += strings.Count(string(pending), "\n")
		pending, tried = nil, 0
	}
}

// continued reports whether a line ends in a backslash that joins it to the next.
func continued(line []byte) bool {
	text := strings.TrimSuffix(string(line), "\n")
	return (len(text)-len(strings.TrimRight(text, `\`)))%2 == 1
}

func (s *shell) readInputLine() ([]byte, error) {
	ctx := s.ctx()
	if s.interactive {
		var stop func()
		ctx, stop = s.untilSignal()
		defer stop()
	}
	input := s.newInput(ctx, 0)
	defer input.giveBack()
	return input.until('\n')
}

func (s *shell) prompt(continuing bool) {
	if !s.interactive {
		return
	}
	name, text := "PS1", `\w\$ `
	if continuing {
		name, text = "PS2", "> "
	}
	if v := s.vars.Get(name); v != nil {
		text = v.String()
	}
	s.warn(s.expandPrompt(text))
}

func (s *shell) expandPrompt(text string) string {
	return strings.NewReplacer(`\w`, s.abbreviate(s.logicalDir), `\W`, path.Base(s.logicalDir), `\u`, s.get("USER"),
		`\h`, s.get("HOSTNAME"), `\$`, "$", `\n`, "\n", `\e`, "\x1b", `\033`, "\x1b", `\[`, "", `\]`, "", `\\`, `\`).Replace(s.expandText(text))
}

package shell

import (
	"slices"
	"strconv"
	"syscall"

	"boxwood/shelld/internal/process"
)

// processPrograms are the programs that work on the shell's own table of
// processes, which no real one could see.
var processPrograms map[string]implementation

var wrapperOptions = map[string]string{"nice": "n:", "stdbuf": "i:o:e:", "setsid": "fw"}

// wrap is nohup, setsid, nice and stdbuf. The options of the last two change nothing that a script can see.
func (s *shell) wrap(args []string) int {
	if len(args) > 1 && args[0] == "nice" && len(args[1]) > 1 && args[1][0] == '-' {
		if _, err := strconv.Atoi(args[1][1:]); err == nil {
			args = slices.Concat(args[:1], args[2:])
		}
	}
	given, operands, ok := s.parseFlags(args, wrapperOptions[args[0]])
	if !ok || len(operands) == 0 {
		s.warn("usage: " + args[0] + " [OPTION]... COMMAND [ARG]...\n")
		return statusFault
	}
	defer s.descend()()
	switch {
	case args[0] == "nohup":
		s.proc.Handle(syscall.SIGHUP, process.Ignore)
	case given.has('f') && !given.has('w'):
		child := s.fork(detached)
		child.proc.Lead()
		go child.live(func() { child.status = child.runProgram(operands, true) })
		return 0
	case args[0] == "setsid":
		s.proc.Lead()
	}
	return s.runProgram(operands, true)
}

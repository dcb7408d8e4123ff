package shell

import (
	"cmp"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"boxwood/shelld/internal/process"
)

// takeSignal removes pkill's -SIGNAL or --signal SIGNAL, wherever it stands.
func takeSignal(args []string) (syscall.Signal, []string) {
	for i, arg := range args {
		name, isOption := strings.CutPrefix(arg, "-")
		end := i + 1
		if arg == "--signal" && end < len(args) {
			name, end = args[end], end+1
		}
		if sig, ok := process.ParseSignal(strings.TrimPrefix(name, "-signal=")); ok && isOption {
			return sig, slices.Concat(args[:i], args[end:])
		}
	}
	return syscall.SIGTERM, args
}

// pgrep is pkill too.
func (s *shell) pgrep(args []string) int {
	var sig syscall.Signal
	kills := args[0] == "pkill"
	if kills {
		sig, args = takeSignal(args)
	}
	given, operands, ok := s.parseFlags(args, "acd:fg:ilnoP:u:x")
	if !ok || len(operands) > 1 || len(operands) == 0 && !given.has('P') && !given.has('g') && !given.has('u') {
		s.warn("usage: " + args[0] + " [-acfilnox] [-d DELIMITER] [-g GROUP] [-P PARENT] [-u USER] PATTERN\n")
		return statusUsage
	}
	source := strings.Join(operands, "")
	if given.has('x') {
		source = "^(?:" + source + ")$"
	}
	if given.has('i') {
		source = "(?i)" + source
	}
	re, err := regexp.Compile(source)
	if err != nil {
		s.warn(args[0] + ": " + err.Error() + "\n")
		return statusUsage
	}
	fits := func(letter byte, values ...string) bool {
		return !given.has(letter) || slices.Contains(values, given[letter])
	}
	found := slices.DeleteFunc(s.otherProcesses(), func(p *process.Process) bool {
		named := re.MatchString(s.psValue(p, "comm")) || given.has('f') && re.MatchString(s.psValue(p, "args"))
		return !named || !fits('P', s.psValue(p, "ppid")) || !fits('g', s.psValue(p, "pgid")) || !fits('u', s.userName(), strconv.Itoa(os.Geteuid()))
	})
	if len(found) > 1 && given.has('n') {
		found = found[len(found)-1:]
	} else if len(found) > 1 && given.has('o') {
		found = found[:1]
	}
	lines := make([]string, len(found))
	for i, p := range found {
		switch lines[i] = strconv.Itoa(p.PID); {
		case kills:
			p.Signal(sig)
		case given.has('a'):
			lines[i] += " " + s.psValue(p, "args")
		case given.has('l'):
			lines[i] += " " + s.psValue(p, "comm")
		}
	}
	if given.has('c') {
		s.print(fmt.Sprintln(len(found)))
	} else if !kills && len(found) > 0 {
		s.print(strings.Join(lines, cmp.Or(given['d'], "\n")) + "\n")
	}
	return status(len(found) > 0)
}

package shell

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"boxwood/shelld/internal/process"
)

// processPrograms are the programs that work on the shell's own table of
// processes, which no real one could see.
var processPrograms map[string]implementation

// nohup stands for setsid too. The command's output stays where it is.
func (s *shell) nohup(args []string) int {
	_, operands, ok := s.parseFlags(args, "")
	if !ok || len(operands) == 0 {
		s.warn("usage: " + args[0] + " COMMAND [ARG]...\n")
		return statusFault
	}
	defer s.descend()()
	s.proc.Handle(syscall.SIGHUP, process.Ignore)
	return s.runProgram(operands, true)
}

var hintOptions = map[string]string{"nice": "n:", "stdbuf": "i:o:e:"}

// hint is nice and stdbuf, whose options change nothing that a script can see.
func (s *shell) hint(args []string) int {
	if len(args) > 1 && args[0] == "nice" && len(args[1]) > 1 && args[1][0] == '-' {
		if _, err := strconv.Atoi(args[1][1:]); err == nil {
			args = slices.Concat(args[:1], args[2:])
		}
	}
	_, operands, ok := s.parseFlags(args, hintOptions[args[0]])
	if !ok || len(operands) == 0 {
		s.warn("usage: " + args[0] + " [OPTION]... COMMAND [ARG]...\n")
		return statusFault
	}
	defer s.descend()()
	return s.runProgram(operands, true)
}

// otherProcesses leaves out the shells that this command runs in, whose
// arguments hold whatever it looks for.
func (s *shell) otherProcesses() []*process.Process {
	own := map[int]bool{}
	for p := s.proc; p != nil; p = s.call.Processes.Find(p.ParentPID) {
		own[p.PID] = true
	}
	return slices.DeleteFunc(s.call.Processes.List(), func(p *process.Process) bool { return own[p.PID] || !p.HasOwnTitle() })
}

// ps lists every process, or those after -p, in one layout: that of `ps aux`
// and `ps -ef` has the number second too.
func (s *shell) ps(args []string) int {
	list := s.otherProcesses()
	for i := 1; i < len(args); i++ {
		if args[i] == "-p" && i+1 < len(args) {
			i++
			list = nil
			for number := range strings.SplitSeq(args[i], ",") {
				pid, _ := strconv.Atoi(number)
				if p := s.call.Processes.Find(pid); p != nil {
					list = append(list, p)
				}
			}
			if len(list) == 0 {
				return 1
			}
		} else if strings.Trim(strings.TrimPrefix(args[i], "-"), "Aaefuwx") != "" {
			s.warn("ps: " + args[i] + ": not supported; the box's ps takes aux, -ef and -p PID\n")
			return 1
		}
	}
	var out strings.Builder
	const row = "%-8s %8v %8v %s\n"
	fmt.Fprintf(&out, row, "USER", "PID", "PPID", "COMMAND")
	for _, p := range list {
		fmt.Fprintf(&out, row, cmp.Or(s.get("USER"), "agent"), p.PID, p.ParentPID, strings.ReplaceAll(strings.Join(p.Title(), " "), "\n", " "))
	}
	return s.print(out.String())
}

func (s *shell) pgrep(args []string) int {
	sig, kills := syscall.SIGTERM, args[0] == "pkill"
	if kills && len(args) > 2 && strings.HasPrefix(args[1], "-") {
		if named, ok := process.ParseSignal(args[1][1:]); ok {
			sig, args = named, slices.Delete(slices.Clone(args), 1, 2)
		}
	}
	given, operands, ok := s.parseFlags(args, "acfilxP:")
	if !ok || len(operands) > 1 || len(operands) == 0 && !given.has('P') {
		s.warn("usage: " + args[0] + " [-acfilx] [-P PARENT] PATTERN\n")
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
	var lines []string
	for _, p := range s.otherProcesses() {
		title := p.Title()
		name, full, line := path.Base(title[0]), strings.Join(title, " "), strconv.Itoa(p.PID)
		if !re.MatchString(name) && !(given.has('f') && re.MatchString(full)) || given.has('P') && given['P'] != strconv.Itoa(p.ParentPID) {
			continue
		}
		switch {
		case kills:
			p.Signal(sig)
		case given.has('a'):
			line += " " + full
		case given.has('l'):
			line += " " + name
		}
		lines = append(lines, line+"\n")
	}
	if given.has('c') {
		s.print(fmt.Sprintln(len(lines)))
	} else if !kills {
		s.print(strings.Join(lines, ""))
	}
	return status(len(lines) > 0)
}

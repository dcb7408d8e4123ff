package shell

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"strconv"
	"strings"

	"boxwood/services/call"
	"boxwood/services/filegate"
	"boxwood/shelld/internal/script"
)

const versionBanner = "GNU bash, version " + version + " (Boxwood's own shell, compatible with it)\n"

func isShellName(name string) bool {
	switch strings.TrimPrefix(path.Base(name), "-") {
	case "sh", "bash", "zsh", "dash":
		return true
	}
	return false
}

// start is bash's main. No start-up file is read, with or without -l.
func (s *shell) start(args []string) {
	defer s.descend()()
	s.name = args[0]
	s.initializeVariables()
	// In sh and zsh, on Debian and on macOS alike, aliases work and echo reads escapes.
	other := !strings.HasSuffix(args[0], "bash")
	s.options[expandAliases], s.options[xpgEcho] = other, other
	args, ok := s.longOptions(args[1:])
	if !ok {
		return
	}
	var own string
	if args, own, _, ok = s.applyOptions(args, "cilsO"); !ok {
		s.exit(statusUsage)
	}
	s.options[loginShell] = s.options[loginShell] || strings.Contains(own, "l")
	switch {
	case strings.Contains(own, "c"):
		if len(args) == 0 {
			s.complain("-c: option requires an argument")
			s.exit(statusUsage)
		}
		if len(args) > 1 {
			s.name, s.params = args[1], args[2:]
		}
		s.inputFlag = "c"
		s.setGlobal("BASH_EXECUTION_STRING", args[0])
		s.runText(args[0], "-c", true)
	case len(args) == 0 || strings.Contains(own, "s"):
		s.params, s.inputFlag = args, "s"
		s.interactive = strings.Contains(own, "i") || s.stream(0).IsTerminal() && s.stream(2).IsTerminal()
		s.runInput()
	default:
		s.runFile(args[0], args[1:])
	}
}

func (s *shell) longOptions(args []string) (rest []string, proceed bool) {
	for ; len(args) > 0 && len(args[0]) > 2 && strings.HasPrefix(args[0], "--"); args = args[1:] {
		switch args[0] {
		case "--version":
			s.status = s.print(versionBanner)
			return nil, false
		case "--login":
			s.options[loginShell] = true
		case "--posix":
			s.options[posix] = true
		case "--noprofile", "--norc", "--noediting":
		default:
			s.complain("%s: invalid option", args[0])
			s.exit(statusUsage)
		}
	}
	return args, true
}

func (s *shell) runFile(name string, params []string) {
	from := name
	if s.proc == s.call.Process && s.callDepth == 1 && s.fds[call.ScriptDescriptor] != nil {
		from = "/dev/fd/" + strconv.Itoa(call.ScriptDescriptor)
	}
	text, err := s.readScript(from)
	if from != name {
		s.fds.Set(call.ScriptDescriptor, nil)
	}
	if err != nil {
		s.complain("%s: %s", name, filegate.Reason(err))
		if errors.Is(err, fs.ErrNotExist) {
			s.exit(statusNotFound)
		}
		s.exit(statusRefused)
	}
	s.name, s.source, s.params = name, name, params
	s.frames = []frame{{name: "main", source: name, isScript: true}}
	s.runText(text, "", true)
}

func (s *shell) readScript(name string) (string, error) {
	file, err := s.open(name, os.O_RDONLY, 0)
	if err != nil {
		return "", err
	}
	defer file.Release()
	text, err := io.ReadAll(io.LimitReader(handle{s.proc, file}, script.MaxSize+1))
	if first, _, _ := strings.Cut(string(text[:min(len(text), 80)]), "\n"); strings.Contains(first, "\x00") {
		return "", errors.New("cannot execute binary file")
	}
	if len(text) > script.MaxSize {
		return "", fmt.Errorf("the script is over the limit of %d MiB", script.MaxSize>>20)
	}
	return script.FromFile(string(text)), err
}

// runText runs a script. Ends says that the shell exits after it.
func (s *shell) runText(text, origin string, ends bool) (parsed bool) {
	lines, err := script.Parse(text, true)
	if len(lines) == 0 {
		s.status = 0
	}
	for i, line := range lines {
		if ends && err == nil && i == len(lines)-1 {
			s.last = line[len(line)-1]
		}
		if s.runLine(line); s.flow.active() {
			return true
		}
	}
	if err != nil {
		s.syntaxError(origin, err)
	}
	return err == nil
}

func (s *shell) syntaxError(origin string, err *script.Error) {
	if origin != "" {
		origin += ": "
	}
	s.line = 0
	s.complain("%sline %d: %v", origin, s.lineBase+err.Line, err)
	s.status = statusUsage
}

func (s *shell) runLine(line script.Line) {
	if s.subshells == 0 {
		defer s.recoverAbort(s.tested)
	}
	s.linesRead++
	s.statements(line)
}

func (s *shell) recoverAbort(tested int) {
	switch cause := recover().(type) {
	case nil:
	case aborting:
		s.status, s.tested, s.flow = 1, tested, flow{}
		if cause.interrupted {
			s.status = statusInterrupted
		}
	default:
		panic(cause)
	}
}

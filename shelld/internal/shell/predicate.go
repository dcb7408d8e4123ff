package shell

import (
	"cmp"
	"io/fs"
	"os"
	"path"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"

	"boxwood/services/filegate"
	"boxwood/shelld/internal/variable"
)

func isUnaryTest(op string) bool {
	return len(op) == 2 && op[0] == '-' && strings.ContainsAny(op[1:], "abcdefghknoprstuvwxzGLNORS")
}

func (s *shell) unaryTest(op, operand string) bool {
	switch op {
	case "-n":
		return operand != ""
	case "-z":
		return operand == ""
	case "-o":
		o, known := optionNamed(operand, false)
		return known && s.options[o]
	case "-t":
		descriptor, err := strconv.Atoi(operand)
		return err == nil && s.stream(descriptor).IsTerminal()
	case "-R":
		return s.vars.Get(operand).Is(variable.NameRef)
	case "-v":
		if p, special := s.specialParameter(operand); special {
			return len(p.items) > 0
		}
		at, err := s.resolveReference(operand)
		return err == nil && len(s.parameterAt(at, nil).items) > 0
	}
	return operand != "" && s.fileTest(op, operand)
}

var modeTests = map[string]fs.FileMode{
	"-d": fs.ModeDir, "-c": fs.ModeCharDevice, "-p": fs.ModeNamedPipe, "-S": fs.ModeSocket,
	"-g": fs.ModeSetgid, "-u": fs.ModeSetuid, "-k": fs.ModeSticky,
}

func (s *shell) fileTest(op, name string) bool {
	if folder, base := path.Split(name); isSystemFolder(folder) && strings.Contains("-a-e-f-x", op) {
		// `[ -x /bin/bash ]` must agree with `command -v`.
		if run, _ := s.implemented(base); run != nil || len(s.call.Host.Tool(base)) > 0 && s.lookPath(base) == name {
			return true
		}
	}
	if op == "-x" && s.isClaudeCode(name) {
		return false
	}
	_, isDescriptor := descriptorNamed(name)
	if mode, ok := map[string]uint32{"-r": filegate.Readable, "-w": filegate.Writable, "-x": filegate.Executable}[op]; ok && !isDescriptor {
		return s.files().Access(name, mode) == nil
	}
	if op == "-L" || op == "-h" {
		info, err := s.files().Lstat(name)
		return err == nil && info.Mode()&fs.ModeSymlink != 0
	}
	info, err := s.stat(name)
	if err != nil {
		return false
	}
	if mode, ok := modeTests[op]; ok {
		return info.Mode()&mode != 0
	}
	stat, _ := info.Sys().(*unix.Stat_t)
	switch op {
	case "-f":
		return info.Mode().IsRegular()
	case "-b":
		return info.Mode().Type() == fs.ModeDevice
	case "-s":
		return info.Size() > 0
	case "-O":
		return stat == nil || int(stat.Uid) == os.Geteuid()
	case "-G":
		return stat == nil || int(stat.Gid) == os.Getegid()
	case "-N":
		return stat != nil && stat.Mtim.Nano() > stat.Atim.Nano()
	}
	return op != "-x"
}

// isClaudeCode reports whether a name is one under which Claude Code looks for
// itself. If it can execute itself, its grep and find functions do, and search
// outside the gate with only the agent's direct grants. Otherwise they call ours.
func (s *shell) isClaudeCode(name string) bool {
	return s.get("CLAUDECODE") != "" && (name == s.get("CLAUDE_CODE_EXECPATH") || name == s.get("HOME")+"/.local/bin/claude")
}

func isBinaryTest(op string) bool {
	switch op {
	case "=", "==", "!=", "<", ">", "-nt", "-ot", "-ef", "-eq", "-ne", "-lt", "-le", "-gt", "-ge":
		return true
	}
	return false
}

func (s *shell) binaryTest(left, op, right string, number func(string) (int64, error)) (bool, error) {
	switch op {
	case "=", "==", "!=":
		return (left == right) == (op != "!="), nil
	case "<":
		return left < right, nil
	case ">":
		return left > right, nil
	case "-ot":
		return s.binaryTest(right, "-nt", left, number)
	case "-nt", "-ef":
		a, missingA := s.stat(left)
		b, missingB := s.stat(right)
		if op == "-ef" {
			return missingA == nil && missingB == nil && filegate.SameFile(a, b), nil
		}
		return missingA == nil && (missingB != nil || a.ModTime().After(b.ModTime())), nil
	}
	a, err := number(left)
	if err != nil {
		return false, err
	}
	b, err := number(right)
	holding := [...]string{"-ne-lt-le", "-eq-le-ge", "-ne-gt-ge"}[cmp.Compare(a, b)+1]
	return strings.Contains(holding, op), err
}

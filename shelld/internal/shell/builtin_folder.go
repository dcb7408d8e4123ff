package shell

import (
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"boxwood/services/filegate"
)

func (s *shell) absolute(name string) string {
	if path.IsAbs(name) {
		return path.Clean(name)
	}
	return path.Join(s.logicalDir, name)
}

func (s *shell) abbreviate(dir string) string {
	if rest, ok := strings.CutPrefix(dir, s.get("HOME")); ok && len(s.get("HOME")) > 1 && (rest == "" || rest[0] == '/') {
		return "~" + rest
	}
	return dir
}

// changeDir takes .. as a step back along the way that cd came, unless told to be physical.
func (s *shell) changeDir(builtin, name string, isPhysical bool) bool {
	logical := s.absolute(name)
	target := logical
	if isPhysical || s.logicalDir == s.dir && !strings.HasPrefix(path.Clean(name), "..") && !strings.Contains(name, "/..") {
		target = name
	}
	dir, err := s.files().Chdir(target)
	if err != nil {
		s.complain("%s: %s: %s", builtin, name, filegate.Reason(err))
		return false
	}
	if isPhysical {
		logical = dir
	}
	s.setGlobal("OLDPWD", s.logicalDir)
	s.setGlobal("PWD", logical)
	s.dir, s.logicalDir = dir, logical
	return true
}

func (s *shell) cd(args []string) int {
	given, operands, ok := s.parseFlags(args, "LPe")
	if !ok {
		return statusUsage
	}
	if len(operands) > 1 {
		return s.complain("cd: too many arguments")
	}
	var name string
	announces := len(operands) == 1 && operands[0] == "-"
	if len(operands) == 0 || announces {
		source := map[bool]string{false: "HOME", true: "OLDPWD"}[announces]
		if name, ok = s.vars.Get(source).Get(first); !ok {
			return s.complain("cd: %s not set", source)
		}
	} else {
		name, announces = s.alongCDPATH(operands[0])
	}
	if name != "" && !s.changeDir("cd", name, given.has('P') || s.options[physical] && !given.has('L')) {
		return 1
	}
	if announces {
		return s.print(s.logicalDir + "\n")
	}
	return 0
}

func (s *shell) alongCDPATH(name string) (string, bool) {
	head, _, _ := strings.Cut(name, "/")
	if s.get("CDPATH") == "" || head == "" || head == "." || head == ".." {
		return name, false
	}
	for folder := range strings.SplitSeq(s.get("CDPATH"), ":") {
		if info, err := s.stat(path.Join(folder, name)); err == nil && info.IsDir() {
			return path.Join(folder, name), folder != ""
		}
	}
	return name, false
}

func (s *shell) pwd(args []string) int {
	given, _, ok := s.parseFlags(args, "LP")
	if !ok {
		return statusUsage
	}
	if given.has('P') || s.options[physical] && !given.has('L') {
		return s.print(s.dir + "\n")
	}
	return s.print(s.logicalDir + "\n")
}

// directories is the stack, with the current folder on top.
func (s *shell) directories() []string { return append([]string{s.logicalDir}, s.dirStack...) }

// stackIndex reads +N or -N, and gives -1 for one that is out of range.
func (s *shell) stackIndex(args []string) (int, bool) {
	if len(args) != 2 || len(args[1]) < 2 || !strings.ContainsAny(args[1][:1], "+-") {
		return 0, false
	}
	n, err := strconv.ParseUint(args[1][1:], 10, 31)
	switch {
	case int(n) > len(s.dirStack):
		return -1, true
	case args[1][0] == '-':
		return len(s.dirStack) - int(n), err == nil
	}
	return int(n), err == nil
}

func (s *shell) restack(builtin string, stack []string, enters bool) int {
	if enters && !s.changeDir(builtin, stack[0], s.options[physical]) {
		return 1
	}
	s.dirStack = stack[1:]
	return s.dirs([]string{"dirs"})
}

func (s *shell) pushd(args []string) int {
	stack := s.directories()
	if n, ok := s.stackIndex(args); ok && n < 0 {
		return s.complain("pushd: %s: directory stack index out of range", args[1])
	} else if ok {
		return s.restack("pushd", slices.Concat(stack[n:], stack[:n]), true)
	}
	given, operands, ok := s.parseFlags(args, "n")
	switch {
	case !ok:
		return statusUsage
	case len(operands) > 1:
		return s.complain("pushd: too many arguments")
	case len(operands) == 1 && given.has('n'):
		return s.restack("pushd", slices.Insert(stack, 1, operands[0]), false)
	case len(operands) == 1:
		return s.restack("pushd", slices.Insert(stack, 0, operands[0]), true)
	case len(stack) < 2:
		return s.complain("pushd: no other directory")
	}
	stack[0], stack[1] = stack[1], stack[0]
	return s.restack("pushd", stack, true)
}

func (s *shell) popd(args []string) int {
	n, indexed := s.stackIndex(args)
	if !indexed {
		given, _, ok := s.parseFlags(args, "n")
		if !ok {
			return statusUsage
		}
		n = len(given)
	}
	if len(s.dirStack) == 0 {
		return s.complain("popd: directory stack empty")
	} else if n < 0 {
		return s.complain("popd: %s: directory stack index out of range", args[1])
	}
	return s.restack("popd", slices.Delete(s.directories(), n, n+1), n == 0)
}

func (s *shell) dirs(args []string) int {
	stack := s.directories()
	if n, ok := s.stackIndex(args); ok && n < 0 {
		return s.complain("dirs: %s: directory stack index out of range", args[1])
	} else if ok {
		return s.print(s.abbreviate(stack[n]) + "\n")
	}
	given, _, ok := s.parseFlags(args, "clpv")
	if !ok {
		return statusUsage
	}
	if given.has('c') {
		s.dirStack = nil
		return 0
	}
	for i := range stack {
		if !given.has('l') {
			stack[i] = s.abbreviate(stack[i])
		}
		if given.has('v') {
			stack[i] = fmt.Sprintf("%2d  %s", i, stack[i])
		}
	}
	if given.has('p') || given.has('v') {
		return s.print(strings.Join(stack, "\n") + "\n")
	}
	return s.print(strings.Join(stack, " ") + "\n")
}

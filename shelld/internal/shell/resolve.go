package shell

import (
	"cmp"
	"errors"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"boxwood/services/filegate"
)

// systemFolder is where a program that the shell implements appears to be.
const systemFolder = "/usr/bin/"

// implementation runs a program that the shell implements, as a process of its own.
type implementation func(s *shell, args []string) int

// resolution is what a program's name means: an implementation, or a file.
type resolution struct {
	run     implementation
	program Program
}

var errNotFound = errors.New("command not found")

func isPython(name string) bool {
	version, ok := strings.CutPrefix(name, "python")
	return ok && (version == "" || version == "3" || strings.HasPrefix(version, "3.") && strings.Trim(version[2:], "0123456789") == "")
}

// implemented returns the shell's own program of a name, and whether it comes
// before a tool table of that name, as those do that Strands Box has too.
func (s *shell) implemented(name string) (run implementation, first bool) {
	if utility, ok := s.call.Utilities[name]; ok {
		return func(s *shell, args []string) int { return s.runUtility(utility.Run, args) }, utility.InBox
	}
	switch name {
	case "echo", "printf", "test", "[", "true", "false", "pwd", "kill":
		return builtins[name], true
	}
	switch {
	case isPython(name):
		return (*shell).runPython, !strings.Contains(name, ".")
	case isShellName(name) && name[0] != '-':
		return (*shell).runShell, true
	}
	return processPrograms[name], false
}

// locate needs no look at the disk for a tool, whose file was resolved at start-up.
func (s *shell) locate(name string) (Program, error) {
	found := name
	if !path.IsAbs(name) {
		found = filegate.Join(s.dir, strings.TrimPrefix(name, "./"))
	}
	for _, tool := range s.call.Host.Tool(path.Base(name)) {
		if tool.Found == found {
			return tool, nil
		}
	}
	resolved, err := s.files().Program(name)
	return Program{Found: found, Resolved: resolved}, err
}

func isSystemFolder(folder string) bool {
	return slices.Contains([]string{"/bin", "/usr/bin", "/usr/local/bin"}, strings.TrimSuffix(folder, "/"))
}

func (s *shell) resolve(name string) (resolution, error) {
	folder, base := path.Split(name)
	run, first := s.implemented(base)
	if folder != "" {
		own := run != nil && (isSystemFolder(folder) || folder == s.call.Forwarders+"/")
		if own && first {
			return resolution{run: run}, nil
		}
		program, err := s.locate(name)
		if own && (err != nil || !s.call.Host.Covers(program)) {
			return resolution{run: run}, nil
		}
		return resolution{program: program}, err
	}
	if isPython(name) {
		if program, ok := s.activatedPython(name); ok {
			return resolution{program: program}, nil
		}
	}
	tools := s.call.Host.Tool(name)
	if run == nil && len(tools) == 0 && slices.Contains(s.call.Aliases, name) {
		return resolution{run: (*shell).runServer}, nil
	}
	switch {
	case run != nil && (first || len(tools) == 0):
		return resolution{run: run}, nil
	case len(tools) == 1:
		return resolution{program: tools[0]}, nil
	}
	// Among tool tables of one name, PATH only chooses.
	for _, folder := range append(filepath.SplitList(s.get("PATH")), s.call.Host.SearchPath()...) {
		program, err := s.locate(filegate.Join(cmp.Or(folder, "."), name))
		if err == nil && (len(tools) == 0 || slices.Contains(tools, program)) {
			return resolution{program: program}, nil
		}
	}
	if len(tools) > 0 {
		return resolution{program: tools[0]}, nil
	}
	return resolution{}, errNotFound
}

// activatedPython finds a Python that PATH has been pointed at, as a virtual
// environment's `activate` does, and that has a sandbox to run in.
func (s *shell) activatedPython(name string) (Program, bool) {
	tools := slices.Concat(s.call.Host.Tool(name), s.call.Host.Tool("python3"), s.call.Host.Tool("python"))
	for folder := range strings.SplitSeq(s.get("PATH"), ":") {
		if isSystemFolder(folder) || folder == s.call.Forwarders {
			break
		}
		if at := slices.IndexFunc(tools, func(tool Program) bool { return path.Dir(tool.Found) == s.absolute(folder) }); at >= 0 {
			return tools[at], true
		}
		if venv := s.get("VIRTUAL_ENV"); venv != "" && folder == venv+"/bin" {
			program, err := s.locate(folder + "/" + name)
			return program, err == nil && s.call.Host.Covers(program)
		}
	}
	return Program{}, false
}

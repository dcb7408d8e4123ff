package shell

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"boxwood/services/filegate"
	"boxwood/shelld/internal/process"
	"boxwood/shelld/internal/script"
)

// runProgram runs what execvp would: no function and no builtin.
func (s *shell) runProgram(args []string, replaces bool) int {
	r, err := s.resolve(args[0])
	if err != nil {
		s.complain("%s: %s", args[0], filegate.Reason(err))
		return statusOfMissing(err)
	}
	if r.run == nil && !s.call.Host.Covers(r.program) {
		if interpreter := s.interpreter(r.program); interpreter != nil {
			return s.runScript(interpreter, r.program, args, replaces)
		}
	}
	return s.inProcess(args, replaces, func() int {
		if r.run == nil {
			return s.runOutside(args, true, func(launch Launch) (int, error) { return s.call.Host.Spawn(s.ctx(), r.program, launch) })
		}
		args = append([]string{path.Base(args[0])}, args[1:]...)
		return s.decided(args, func() int { return r.run(s, args) })
	})
}

func statusOfMissing(err error) int {
	if errors.Is(err, errNotFound) || errors.Is(err, fs.ErrNotExist) {
		return statusNotFound
	}
	return statusRefused
}

// inProcess gives a program a process, which the shell stands in for meanwhile.
func (s *shell) inProcess(title []string, replaces bool, run func() int) (result int) {
	if !replaces {
		own := s.proc
		s.proc = s.forkProcess(true)
		defer func() {
			s.proc.Exit(result)
			s.proc = own
		}()
	}
	s.proc.Exec(title)
	return run()
}

// interpreter reads the #! line of a script that no sandbox covers, and which is
// therefore run as `INTERPRETER script` would be. Only a file that the shell may
// read counts: anything else is left to shell:spawn.
func (s *shell) interpreter(program Program) []string {
	if isSystemFolder(path.Dir(program.Resolved)) {
		return nil
	}
	file, err := s.open(program.Resolved, os.O_RDONLY, 0)
	if err != nil {
		return nil
	}
	defer file.Release()
	head, _ := io.ReadAll(io.LimitReader(handle{s.proc, file}, 256))
	first, _, _ := strings.Cut(script.FromFile(string(head)), "\n")
	line, hasInterpreter := strings.CutPrefix(first, "#!")
	if strings.Contains(first, "\x00") {
		return nil
	}
	if line = strings.TrimSpace(line); !hasInterpreter || line == "" {
		return []string{"bash"}
	}
	if at := strings.IndexAny(line, " \t"); at >= 0 {
		return []string{line[:at], strings.TrimSpace(line[at:])}
	}
	return []string{line}
}

// runScript meets the rules on running the script, and then those on its interpreter.
func (s *shell) runScript(interpreter []string, program Program, args []string, replaces bool) int {
	defer s.descend()()
	if err := s.files().Access(program.Resolved, filegate.Executable); err != nil {
		s.complain("%s: %s", args[0], filegate.Reason(err))
		return statusRefused
	}
	done, err := s.call.Host.PermitScript(s.ctx(), program, Command{args, s.written, s.dir})
	if err != nil {
		return s.refused(err)
	}
	name := program.Found
	if strings.Contains(args[0], "/") {
		name = args[0]
	}
	return s.reported(done, func() int { return s.runProgram(slices.Concat(interpreter, []string{name}, args[1:]), replaces) })
}

// runShell starts a new shell in the process that runProgram made for it.
func (s *shell) runShell(args []string) int {
	child := s.newChild(s.proc, s.dir, s.environment())
	return child.serve(func() { child.start(args) })
}

// newChild returns a shell that has only what a new program inherits.
func (s *shell) newChild(proc *process.Process, dir string, env []string) *shell {
	child := newShell(s.call, proc, s.fds.Clone(), dir, env)
	child.umask, child.callDepth, child.nesting, child.written = s.umask, s.callDepth+1, s.nesting, s.written
	if dir == s.dir {
		child.logicalDir = s.logicalDir
	}
	return child
}

func (s *shell) runPython(args []string) int {
	return s.runOutside(args, false, func(launch Launch) (int, error) { return s.call.Host.Python(s.ctx(), launch) })
}

func (s *shell) runServer(args []string) int {
	return s.runOutside(args, false, func(launch Launch) (int, error) { return s.call.Host.Alias(s.ctx(), launch) })
}

// runOutside runs a real process, which gets the signals sent to this one.
func (s *shell) runOutside(args []string, changesModes bool, start func(Launch) (int, error)) int {
	loan := &loan{s: s, changesModes: changesModes}
	defer s.proc.Relay(nil)
	result, err := start(Launch{
		Command: Command{args, s.written, s.dir}, Env: s.environment(), Umask: s.umask, Files: loan.files,
		Relay: s.proc.Relay, Stderr: s.warn,
	})
	if lost := loan.end(); lost != nil {
		result = max(result, s.complain("%s: write error: %s", args[0], filegate.Reason(lost)))
	}
	if err != nil {
		return s.refused(err)
	}
	return result
}

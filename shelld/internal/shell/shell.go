package shell

import (
	"context"
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"slices"
	"time"

	"mvdan.cc/sh/v3/syntax"

	"boxwood/services/filegate"
	"boxwood/shelld/internal/process"
	"boxwood/shelld/internal/stream"
	"boxwood/shelld/internal/utility/regex"
	"boxwood/shelld/internal/variable"
)

// shell is the state of one bash process. A subshell is a copy.
type shell struct {
	call *Call
	proc *process.Process
	fds  stream.Table
	// input is the standard input that the shell started with.
	input *stream.File

	vars      *variable.Table
	functions map[string]*function
	aliases   map[string]alias
	traps     map[string]string
	// parentTraps are what `trap` lists in a subshell that has set none.
	parentTraps map[string]string
	options     options

	// dir is physical, and logicalDir is the way that cd took to it.
	dir, logicalDir string
	dirStack        []string
	umask           fs.FileMode

	name         string
	params       []string
	pid          int
	status       int
	pipeStatus   []int
	lastArgument string
	lastJobPID   int
	started      time.Time
	random       *rand.Rand
	expressions  map[expression]*regex.Regexp
	// paramSets counts the runs of `set ARGS`, which outlast `source FILE ARGS`.
	paramSets int
	// optionOffset is how far getopts has read into the current argument.
	optionOffset int

	// source and line say where the running command was written.
	source   string
	line     int
	lineBase int
	current  syntax.Node
	program  string
	frames   []frame
	// linesRead counts top-level lines, since an alias starts with the next one.
	linesRead int
	// inputFlag is the letter of $- for where the commands come from.
	inputFlag   string
	interactive bool

	flow flow
	// last is a statement after which the shell only exits.
	last *syntax.Stmt
	// tested is positive where a failure is looked at, so set -e ignores it.
	tested                    int
	loops, nesting, callDepth int
	subshells, traceDepth     int
	subscripts                int
	// ending is set while the runner unwinds to exit with exitStatus.
	ending     bool
	exitStatus int

	// The trap that is running, and $? and $BASH_COMMAND from before it.
	runningTrap string
	trapStatus  int
	trapCommand syntax.Node

	// These belong to the running command: the status of its last $(...), the
	// descriptors of its <(...), its redirections, the words that
	// needed no expansion, and the arrays in its arguments.
	substitutionStatus int
	substitutions      []int
	redirections       *redirections
	written            []string
	literals           map[string][]element

	jobs []*job
	// jobEnded receives when any job has ended.
	jobEnded chan struct{}
}

// exiting and aborting are panics that unwind the runner: out of the shell, and
// to its next top-level line.
type (
	exiting  struct{}
	aborting struct{ interrupted bool }
)

func newShell(call *Call, proc *process.Process, fds stream.Table, dir string, env []string) *shell {
	s := &shell{
		call: call, proc: proc, fds: fds, input: fds[0], vars: variable.NewTable(), options: defaultOptions,
		functions: map[string]*function{}, aliases: map[string]alias{}, traps: map[string]string{},
		dir: dir, logicalDir: dir, name: "bash", pid: proc.PID, started: time.Now(),
	}
	s.importEnvironment(env)
	return s
}

func (s *shell) ctx() context.Context { return s.proc.Context() }

func (s *shell) files() *filegate.Gate {
	return s.call.Files.WithContext(s.ctx()).In(s.dir).WithUmask(s.umask)
}

func (s *shell) forkProcess(foreground bool) *process.Process {
	child, err := s.proc.Fork(foreground)
	if err != nil {
		s.runaway("%s", processLimitReason)
	}
	return child
}

// forking says how a subshell relates to its parent.
type forking uint8

const (
	// awaited: the parent does nothing until the subshell ends.
	awaited forking = iota
	// alongside: both run, and they die together.
	alongside
	detached
)

func (s *shell) fork(how forking) *shell {
	child := *s
	child.proc = s.forkProcess(how != detached)
	child.fds, child.vars = s.fds.Clone(), s.vars.Fork(how == awaited)
	child.functions, child.aliases = maps.Clone(s.functions), maps.Clone(s.aliases)
	child.dirStack, child.frames, child.jobs = slices.Clone(s.dirStack), slices.Clone(s.frames), nil
	child.traps = s.inheritedTraps()
	child.random, child.jobEnded, child.last, child.redirections, child.substitutions = nil, nil, nil, nil, nil
	child.interactive, child.expressions = false, nil
	child.subshells++
	if how == awaited {
		child.parentTraps = maps.Clone(s.traps)
		// $(jobs -p) lists the parent's jobs.
		for _, j := range s.jobs {
			if j.id != 0 {
				child.jobs = append(child.jobs, &job{id: j.id, proc: j.proc, statement: j.statement, foreign: true})
			}
		}
	}
	return &child
}

// live runs the body as the whole life of the shell and of its process.
func (s *shell) live(body func()) int {
	status := s.serve(body)
	s.proc.Exit(status)
	return status
}

// serve runs the body and then the EXIT trap.
func (s *shell) serve(body func()) int {
	status := s.contain(body)
	if action := s.traps[exitTrap]; action != "" && s.proc.Revive() {
		delete(s.traps, exitTrap)
		s.status, s.flow, s.last, s.tested = status, flow{}, nil, 0
		status = s.contain(func() { s.runTrap(exitTrap, action) })
	}
	s.fds.Close()
	return status
}

func (s *shell) contain(body func()) (status int) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case exiting:
			status, s.ending = s.exitStatus, false
		case aborting:
			status = 1
		default:
			s.proc.Group.Kill(fmt.Sprintf("internal error: %v", cause))
			status = statusFault
		}
	}()
	body()
	return s.status
}

func (s *shell) exit(status int) {
	s.ending, s.exitStatus = true, status&0xff
	panic(exiting{})
}

// abort reports an error, and drops the rest of the top-level line.
func (s *shell) abort(format string, args ...any) {
	s.complain(format, args...)
	panic(aborting{})
}

// die reports an error that ends a shell unless it is interactive.
func (s *shell) die(format string, args ...any) {
	if s.interactive {
		s.abort(format, args...)
	}
	s.complain(format, args...)
	if s.inputFlag == "c" && s.subshells == 0 && !s.options[errexit] {
		s.exit(statusNotFound)
	}
	s.exit(1)
}

// complain writes an error as bash does, and returns 1.
func (s *shell) complain(format string, args ...any) int {
	place := s.name
	if s.source != "" {
		place = s.source
	}
	if s.line > 0 && !s.interactive {
		place = fmt.Sprintf("%s: line %d", place, s.line)
	}
	s.warn(place + ": " + fmt.Sprintf(format, args...) + "\n")
	return 1
}

// warn writes to standard error, where a failure has nowhere to be reported.
func (s *shell) warn(text string) { _, _ = s.stream(2).Write([]byte(text)) }

// print writes a builtin's output and returns its status.
func (s *shell) print(text string) int {
	if _, err := s.stream(1).Write([]byte(text)); err != nil {
		return s.complain("%s: write error: %s", s.program, filegate.Reason(err))
	}
	return 0
}

func status(success bool) int {
	if success {
		return 0
	}
	return 1
}

// Package shell runs bash's language. Every command is put to the Host before
// it runs, every file goes through the gate, and nothing is ever executed here:
// subshells and utilities are goroutines, and the Host starts real programs.
package shell

import (
	"context"
	"io/fs"
	"net/http"
	"os"
	"syscall"

	"boxwood/services/call"
	"boxwood/services/filegate"
	"boxwood/shelld/internal/command"
	"boxwood/shelld/internal/process"
	"boxwood/shelld/internal/stream"
)

// Host is the rest of the box, as one call sees it.
type Host interface {
	// Permit raises shell:exec. The outcome is reported through done.
	Permit(ctx context.Context, command Command) (done func(status int) error, err error)
	// Tool gives the programs of the tool tables that answer to a bare name, best first.
	Tool(name string) []Program
	// Covers reports whether a tool table or an exec entry covers a program.
	Covers(program Program) bool
	// Spawn raises shell:spawn and runs the program in its sandbox.
	Spawn(ctx context.Context, program Program, launch Launch) (status int, err error)
	// PermitScript raises shell:spawn for a script that no sandbox covers, and that its interpreter runs.
	PermitScript(ctx context.Context, script Program, command Command) (done func(status int) error, err error)
	// Python runs the box's Python, whose shell:exec has been permitted.
	Python(ctx context.Context, launch Launch) (status int, err error)
	// Alias has the MCP broker start a server, which it decides.
	Alias(ctx context.Context, launch Launch) (status int, err error)
	// SearchPath lists the folders in which the operator finds programs.
	SearchPath() []string
	Transport() *http.Transport
}

// Program is an executable file: as it was found, and with every link resolved.
type Program struct{ Found, Resolved string }

// Command is what is decided.
type Command struct {
	Args []string
	// Written are the words that stood in the script as they are. The others may
	// hold a variable's value, which the records leave out.
	Written []string
	Dir     string
}

// Launch is what a real process starts with.
type Launch struct {
	Command
	Env   []string
	Umask fs.FileMode
	// Files gives the descriptors, which may take decisions of their own.
	Files func() (map[int]Lent, error)
	// Relay diverts the command's signals, which until then end the context, to
	// a function that must not block.
	Relay func(to func(syscall.Signal))
	// Stderr takes what the box has to say about the process.
	Stderr func(text string)
}

// Lent is a descriptor for a real process.
type Lent struct {
	File *os.File
	// Name is its entry in the request's Names.
	Name string
}

// Refusal is an error that gives its command status 126. Any other error from
// the Host means that the box failed, which is 125.
type Refusal struct{ Text string }

func (r *Refusal) Error() string { return r.Text }

// Statuses that are the shell's own.
const (
	statusUsage    = 2
	statusFault    = call.Failed
	statusRefused  = call.Refused
	statusNotFound = call.NotFound
	statusSignal   = 128

	statusInterrupted = statusSignal + int(syscall.SIGINT)
)

// Call is one run of the forwarder.
type Call struct {
	Host      Host
	Files     *filegate.Gate
	Utilities map[string]command.Utility
	// Process is the first of its group, and ends with Run.
	Process   *process.Process
	Processes *process.Table
	// Args starts with a shell's name, or else is run as execvp would.
	Args, Env []string
	// Found, if set, is called before the program runs. If there is no such
	// program, Run then returns the error rather than print it.
	Found func()
	// Dir has had its links resolved.
	Dir   string
	Umask fs.FileMode
	// Forwarders is the folder of the agent's sh, bash and python3.
	Forwarders string
	// Aliases are the names of the stdio MCP servers. A tool table of the same name comes first.
	Aliases []string
	// Descriptors become the shell's.
	Descriptors stream.Table
}

// Run returns when the shell ends. Its background jobs go on.
func Run(call Call) (status int, missing error) {
	s := newShell(&call, call.Process, call.Descriptors, call.Dir, call.Env)
	s.umask = call.Umask
	status = s.live(func() {
		if call.Found != nil {
			if _, missing = s.resolve(call.Args[0]); missing != nil {
				s.exit(statusOfMissing(missing))
			}
			call.Found()
		}
		if isShellName(call.Args[0]) {
			s.start(call.Args)
		} else {
			s.status = s.runProgram(call.Args, true)
		}
	})
	return status, missing
}

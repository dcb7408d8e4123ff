// Package command is the contract between the shell and its utilities. A
// utility runs inside shelld, beside thousands of others, so it touches no
// state of the process: its folder, environment and streams are in its Call.
package command

import (
	"context"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"strings"

	"boxwood/services/filegate"
)

// Func runs a utility and returns its exit status.
type Func func(c *Call) int

// Utility is one entry of the table of utilities.
type Utility struct {
	Run Func
	// InBox says that Strands Box has this utility too. A tool table wins
	// over a utility that Box lacks.
	InBox bool
}

// Call is one run of a utility. Its shell:exec has been permitted already.
type Call struct {
	// Context ends when the command is killed, its caller has gone or a write
	// finds no reader. From then on the streams fail, what is written to
	// Stderr is dropped and the shell sets the status (141 for no reader).
	// So a utility returns at its first failed write, and looks at Context
	// only in loops that neither read nor write.
	Context context.Context
	// Args holds the name and then the arguments.
	Args []string
	// Dir is the working folder, absolute and with no link in it.
	Dir string
	// Env holds the exported variables, as NAME=value.
	Env   []string
	Umask fs.FileMode
	// Files is the file gate, bound to Context, Dir and Umask.
	Files *filegate.Gate
	// The streams are not buffered, and the utility does not close them.
	Stdin, Stdout, Stderr Stream
	Shell
}

// Stream is an open file, pipe, device or terminal. Seek fails with ESPIPE
// where the kernel's would.
type Stream interface {
	io.ReadWriteSeeker
	io.Closer
	Stat() (fs.FileInfo, error)
	IsTerminal() bool
}

// Shell is what a utility may ask of the shell that runs it. Every method is
// safe for concurrent use.
type Shell interface {
	// Open opens a name as os.OpenFile does, relative to Dir and under Umask.
	// It serves /dev/stdin, /dev/stdout, /dev/stderr and /dev/fd/N (so process
	// substitutions too) itself, and takes every other name to the file gate.
	// It gives "-" no meaning.
	Open(name string, flag int, perm fs.FileMode) (Stream, error)
	// Device describes one of the names that Open serves itself.
	Device(name string) (info fs.FileInfo, ok bool)
	// Run runs a command, with the decisions of one typed at the shell, and
	// waits for it. Like execvp it sees no function or alias. It reports its
	// own failures on the child's stderr, with status 126 or 127.
	Run(ctx context.Context, child Child) int
	// LookPath lists what Run could start under this name, best first. A
	// built-in utility is reported as /usr/bin/NAME, which Run accepts.
	LookPath(name string) []string
	// Transport reaches the network through the gateway and trusts its CA;
	// localhost is the box's own loopback. It never decompresses a reply.
	Transport() *http.Transport
}

// Child is a command that a utility runs. A shell line is
// Args: {"sh", "-c", line}.
type Child struct {
	Args []string
	// Dir, if set, is absolute or relative to the utility's own.
	Dir string
	// Env, if not nil, replaces the utility's own.
	Env []string
	// A nil stream is the utility's own.
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	// Signals delivers signal numbers to the child, which may trap them.
	// Ending the context of Run kills it outright.
	Signals <-chan int
}

// Getenv returns an exported variable, or "".
func (c *Call) Getenv(name string) string {
	for _, pair := range c.Env {
		if key, value, _ := strings.Cut(pair, "="); key == name {
			return value
		}
	}
	return ""
}

// Errorf writes "NAME: message" and a newline to Stderr.
func (c *Call) Errorf(format string, args ...any) {
	_, _ = fmt.Fprintf(c.Stderr, "%s: %s\n", c.Args[0], fmt.Sprintf(format, args...))
}

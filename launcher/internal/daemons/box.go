package daemons

import (
	"os"
	"syscall"

	"boxwood/bus"
	"boxwood/services/config"
	"boxwood/services/filegate"
	"boxwood/services/link"
	"boxwood/services/sandbox"
	"boxwood/services/tooltable"
)

// Box is one run, as the daemons' declarations see it. The box's directory exists and is locked, and
// has its folders bin, run, trust and private.
type Box struct {
	Config *config.Config
	// Policy is the text of the policy file, read once; empty when there is none.
	Policy  []byte
	RunID   string
	Observe bool
	Labels  map[string]string
	// Grants are the direct grants, as printed at start-up.
	Grants []string

	// Binaries is the folder of Boxwood's own programs.
	Binaries string
	// Scratch is where a profile with SharedScratch sees that folder, and TempDir, in it, is TMPDIR.
	Scratch, TempDir string
	// Tables choose the sandbox of a spawned program.
	Tables tooltable.Tables

	Launcher
}

// Floors are the paths that no grant opens unless it names them.
func (b *Box) Floors() []filegate.Floor { return floorsOf(b, &b.Config.Agent) }

// Launcher is what a declaration may ask of the launcher. A Maker itself calls only Listen.
type Launcher interface {
	// Listen makes a TCP listener on 127.0.0.1 of the box's loopback. Port 0 picks a free one.
	Listen(port int) (listener *os.File, bound int, err error)
	// Dial connects to a daemon's service as bus.Launcher, which starts that daemon.
	Dial(service bus.Service) (*link.Conn, error)
	// Sandbox returns what the agent, a tool or a server would start with, furnished by every daemon.
	Sandbox(process *config.Process) (*Sandbox, error)
	// Start runs a program in a new sandbox.
	Start(job Job) (Process, error)
	// Stop ends the run as `box stop` does.
	Stop(by string)
	// Warn tells the operator something, on one line.
	Warn(format string, args ...any)
}

// Job is a program to start.
type Job struct {
	Profile sandbox.Profile
	// Caller is whose operations the profile's served trees raise.
	Caller string
	// Path is executed, and may be so whatever the profile says. Args begin with the program's name.
	Path      string
	Args, Env []string
	Dir       string
	// Files are the program's descriptors, by number. The caller keeps its own copies.
	Files map[int]*os.File
	// Umask replaces the operator's, if set.
	Umask *int
}

// Process is a program in a sandbox.
type Process interface {
	// Signal signals the program's process group.
	Signal(signal syscall.Signal)
	// Kill ends everything in the sandbox.
	Kill()
	// Wait returns the program's status: 128+n after signal n.
	Wait() int
}

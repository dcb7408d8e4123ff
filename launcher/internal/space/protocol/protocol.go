// Package protocol is what the launcher and box-init say to each other.
//
// One box-init is the keeper of the whole run: when its link to the launcher ends, so does every
// process. For a sandbox it forks another box-init, which confines a thread and starts the program from
// it. A daemon on Linux needs no parent in its sandbox, so the keeper does that itself.
package protocol

import (
	"syscall"
	"time"

	"boxwood/services/call"
	"boxwood/services/sandbox"
	"boxwood/services/sandbox/jail"
)

// LinkDescriptor is box-init's link to the launcher.
const LinkDescriptor = 3

// The roles of box-init, as its one argument.
const (
	Keeper  = "keeper"
	Sandbox = "sandbox"
)

// Environ tunes a role's Go runtime. A thread that waits in the kernel holds one of GOMAXPROCS, and the
// keeper has several such.
func Environ(role string) []string {
	threads := "GOMAXPROCS=1"
	if role == Keeper {
		threads = "GOMAXPROCS=4"
	}
	return []string{threads, "GODEBUG=decoratemappings=0"}
}

// A Request goes to the keeper with one socket, on which the Reply comes. One field is set.
type Request struct {
	// Open comes first. On Linux its reply carries the box's network namespace.
	Open *Open `json:",omitempty"`
	// Fork hands the socket to a new box-init, and reports that process's exit on it.
	Fork bool `json:",omitempty"`
	// Direct has the keeper itself take a Start from the socket, and report the program's exit on it.
	Direct bool `json:",omitempty"`
	// Listen is answered with a listener on this port of the box's loopback.
	Listen *int `json:",omitempty"`
	// Socket is answered with an unconnected TCP socket of this family, in the box's network.
	Socket int `json:",omitempty"`
	// Fuse is answered with the device of a new mount at this path.
	Fuse string `json:",omitempty"`
}

// Open prepares the run.
type Open struct {
	// Dir is an empty folder for the run's own files, of which nothing outlives the run.
	Dir string
	// Reserved are the entries of the host's /tmp under which some sandbox has a grant, and TempDir is
	// TMPDIR. No process can rename or remove them in the scratch folder.
	Reserved []string
	TempDir  string
}

// ScratchName is the shared scratch folder's name in Open.Dir.
const ScratchName = "tmp"

// A Start is the first message to a sandbox's box-init. It comes with the program's descriptors, and on
// Linux then the box's network namespace.
type Start struct {
	Jail     jail.Spec
	Seatbelt string `json:",omitempty"`

	Path, Dir call.Word
	Args, Env call.Words
	Numbers   []int // of the descriptors
	Umask     *int  `json:",omitempty"`
	// Terminal is the number of the descriptor that becomes the controlling terminal.
	Terminal *int `json:",omitempty"`
	// TimerSlack is how late Linux may wake the program from a sleep.
	TimerSlack time.Duration `json:",omitempty"`
}

// An Order is each later message. The first, whatever it holds, lets the program run.
type Order struct {
	Signal syscall.Signal `json:",omitempty"`
	Group  bool           `json:",omitempty"`
	// Remount gives the served trees their new mounts.
	Remount []sandbox.Served `json:",omitempty"`
}

// A Reply comes from either role.
type Reply struct {
	Error string `json:",omitempty"`
	// Pid, as the launcher sees it, is that of the process whose end is the sandbox's end.
	Pid     int  `json:",omitempty"`
	Stopped bool `json:",omitempty"`
	Status  *int `json:",omitempty"` // 128+n after signal n
}

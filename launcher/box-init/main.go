// Command box-init holds a box's processes for box-launch. It is small because it starts once for the run,
// as its keeper, and once more for each sandbox.
package main

import (
	"fmt"
	"os"
	"runtime"
	"syscall"

	"boxwood/launcher/internal/space/protocol"
	"boxwood/services/link"
)

// The main thread is kept from the goroutines that confine theirs, since it cannot exit.
func init() { runtime.LockOSThread() }

func main() {
	roles := map[string]func(*link.Conn){protocol.Keeper: keep, protocol.Sandbox: runSandbox}
	launcher, err := link.FromFile(os.NewFile(protocol.LinkDescriptor, "link"))
	if err != nil || len(os.Args) != 2 || roles[os.Args[1]] == nil {
		fmt.Fprintln(os.Stderr, "box-init: box-launch starts this program; run `box-launch box.toml`.")
		os.Exit(2)
	}
	roles[os.Args[1]](launcher)
}

// reply answers the launcher, which may be gone.
func reply(conn *link.Conn, err error, files ...*os.File) {
	if err != nil {
		_ = conn.Send(protocol.Reply{Error: err.Error()})
		return
	}
	_ = conn.Send(protocol.Reply{}, files...)
}

func reportExit(conn *link.Conn, wait syscall.WaitStatus) {
	status := wait.ExitStatus()
	if wait.Signaled() {
		status = 128 + int(wait.Signal())
	}
	_ = conn.Send(protocol.Reply{Status: &status}) // the launcher may be gone
}

package space

import (
	"fmt"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"boxwood/launcher/internal/space/protocol"
	"boxwood/services/link"
	"boxwood/services/sandbox"
	"boxwood/services/sandbox/seatbelt"
)

// Place makes the run's own folder, which the keeper removes, and returns the scratch folder in it. Its
// path is short enough for sockets, wherever box_dir is.
func Place(string) (dir, scratch string, err error) {
	dir, err = os.MkdirTemp("/private/tmp", "box-")
	return dir, filepath.Join(dir, protocol.ScratchName), err
}

// SocketDir returns the host's folder for the sockets that the agent reaches.
func SocketDir(_, dir string) string { return dir }

func keeperAttributes() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }

// needsInit is always true: each program needs its watchdog.
func needsInit(*sandbox.Profile) bool { return true }

func slackenTimers() time.Duration { return 0 }

func refusedNamespaces(err error) error { return fmt.Errorf("starting box-init: %w", err) }

func render(start *protocol.Start) (err error) {
	spec := &start.Jail
	start.Seatbelt, err = seatbelt.Render(&spec.Profile, seatbelt.Run{Scratch: spec.ScratchSource, Terminal: spec.Console, Folders: spec.Folders})
	return err
}

// A leader is a sandbox's watchdog, which acts when its link ends.
type leader struct{}

func findLeader(int) *leader { return &leader{} }

func (*leader) kill(conn *link.Conn) {
	_ = conn.CloseWrite() // it may have ended
}

func (*leader) release() {}

package main

import (
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"syscall"

	"boxwood/launcher/internal/space/protocol"
)

// platform knows the run's folder. macOS has no namespaces: the box shares the host's loopback, and each
// sandbox's box-init is its watchdog.
type platform struct{ dir string }

func ownProgram() string {
	program, _ := os.Executable() // starting a sandbox then fails
	return program
}

func sandboxAttributes() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }

// begin keeps the descriptors that the operator's shell left open from going further.
func (p *platform) begin() {
	entries, _ := os.ReadDir("/dev/fd")
	for _, entry := range entries {
		if fd, _ := strconv.Atoi(entry.Name()); fd > 2 {
			syscall.CloseOnExec(fd)
		}
	}
}

func (p *platform) end() {
	if p.dir != "" {
		_ = os.RemoveAll(p.dir) // there is nobody left to tell
	}
}

func (p *platform) socket(family int) (*os.File, error) { return tcpSocket(family) }

func (p *platform) open(open *protocol.Open) ([]*os.File, error) {
	p.dir = open.Dir
	return nil, os.Mkdir(filepath.Join(open.Dir, protocol.ScratchName), 0o700)
}

func mountFuse(string) (*os.File, error) { return nil, errors.New("macOS has no file gate") }

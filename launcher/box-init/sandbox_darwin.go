package main

import (
	"os"
	"slices"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"boxwood/services/sandbox"
)

type jailed struct{}

// confine leaves the confinement to sandbox-exec, which applies the profile or runs nothing.
func (p *program) confine() error { return nil }

// leader is the program's watchdog.
func (p *program) leader() int { return os.Getpid() }

func (p *program) execute() (int, error) {
	const launcher = "/usr/bin/sandbox-exec"
	return p.fork(launcher, slices.Concat([]string{launcher, "-p", p.Seatbelt, string(p.Path)}, p.Args[1:]), syscall.SysProcAttr{})
}

// remount is never ordered: macOS has no file gate.
func (p *program) remount([]sandbox.Served) {}

// guard has nothing to do: the profile lets the program signal only its own sandbox.
func guard() error { return nil }

// awaitOrphans keeps the watchdog alive while the program's process group is.
func awaitOrphans(group int) {
	for syscall.Kill(-group, 0) == nil {
		time.Sleep(100 * time.Millisecond)
	}
}

// endAll kills the program's process group and every descendant that can still be traced to it. One that
// has left both survives, and stays confined.
func endAll(group int) {
	processes, _ := unix.SysctlKinfoProcSlice("kern.proc.uid", os.Getuid()) // the group is killed regardless
	doomed := map[int]bool{group: true}
	for grew := true; grew; {
		grew = false
		for _, process := range processes {
			pid := int(process.Proc.P_pid)
			if !doomed[pid] && (doomed[int(process.Eproc.Ppid)] || doomed[int(process.Eproc.Pgid)]) {
				doomed[pid], grew = true, true
			}
		}
	}
	_ = syscall.Kill(-group, syscall.SIGKILL)
	for pid := range doomed {
		_ = syscall.Kill(pid, syscall.SIGKILL)
	}
}

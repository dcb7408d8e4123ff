package main

import (
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"strconv"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"

	"boxwood/services/sandbox"
	"boxwood/services/sandbox/jail"
)

type jailed struct {
	mounts int // the program's mount namespace
	pidfd  int // of a program that has a PID namespace to itself
}

// confine confines the thread.
func (p *program) confine() (err error) {
	fds := make([]int, len(p.files))
	for i, file := range p.files {
		fds[i] = int(file.Fd())
	}
	_ = unix.Prctl(unix.PR_SET_TIMERSLACK, uintptr(p.TimerSlack), 0, 0, 0) // it is a matter of speed alone
	p.mounts, err = jail.Enter(&p.Jail, fds[len(p.Numbers)], fds[:len(p.Numbers)])
	return err
}

// execute gives a program that may have no children a PID namespace of its own, so that it cannot name its parent.
func (p *program) execute() (int, error) {
	var system syscall.SysProcAttr
	if !p.Jail.Fork {
		system.Cloneflags, system.PidFD = unix.CLONE_NEWPID, &p.pidfd
	}
	return p.fork(string(p.Path), p.Args, system)
}

// leader returns the pid, outside the box, of the first process of the program's PID namespace; 0 if it has ended.
func (p *program) leader() (pid int) {
	if p.Jail.Fork {
		self, _ := os.Readlink("/proc/self")
		pid, _ = strconv.Atoi(self)
		return pid
	}
	defer unix.Close(p.pidfd)
	info, _ := os.ReadFile("/proc/self/fdinfo/" + strconv.Itoa(p.pidfd))
	_, field, _ := strings.Cut(string(info), "\nPid:")
	_, _ = fmt.Sscan(field, &pid)
	return max(pid, 0)
}

func (p *program) remount(trees []sandbox.Served) {
	runtime.LockOSThread()
	if err := jail.Remount(p.mounts, trees); err != nil {
		fmt.Fprintf(os.Stderr, "box: %q; restart the box to give the agent its files back\n", err)
	}
}

// guard keeps the program from tracing the unconfined threads, and the signals that it sends to every
// process, or to its parent, from ending the sandbox.
func guard() error {
	signal.Notify(make(chan os.Signal, 1), syscall.SIGHUP, syscall.SIGINT, syscall.SIGQUIT, syscall.SIGTERM)
	return unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0)
}

// The first process of a PID namespace inherits its orphans, and takes them with it when it exits.
func awaitOrphans(int) {}
func endAll(int)       {}

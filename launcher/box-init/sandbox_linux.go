package main

import (
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"strconv"
	"syscall"

	"golang.org/x/sys/unix"

	"boxwood/launcher/internal/space/protocol"
	"boxwood/services/sandbox"
	"boxwood/services/sandbox/jail"
)

// confine confines the thread, and returns this process's pid outside the box.
func (p *program) confine() (int, error) {
	self, err := os.Readlink("/proc/self")
	if err != nil {
		return 0, fmt.Errorf("%w; mount /proc", err)
	}
	fds := make([]int, len(p.files))
	for i, file := range p.files {
		fds[i] = int(file.Fd())
	}
	if p.mounts, err = jail.Enter(&p.Jail, fds[len(p.Numbers)], fds[:len(p.Numbers)]); err != nil {
		return 0, err
	}
	// The unconfined threads share their memory with this one, so the program must not trace it.
	if err := unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0); err != nil {
		return 0, err
	}
	return strconv.Atoi(self)
}

// replacesInit is true of a program that may have no children, and so needs no parent in its sandbox.
func (p *program) replacesInit() bool { return !p.Jail.Fork }

func (p *program) execute(leader int) (int, error) {
	if !p.replacesInit() {
		return p.fork(string(p.Path), p.Args)
	}
	for i, number := range p.Numbers {
		if number >= protocol.LinkDescriptor {
			return 0, fmt.Errorf("a program that may not fork has descriptors below %d only", protocol.LinkDescriptor)
		}
		if err := unix.Dup3(int(p.files[i].Fd()), number, 0); err != nil {
			return 0, err
		}
	}
	if err := unix.Access(string(p.Path), unix.X_OK); err != nil {
		return 0, err
	}
	if err := p.launcher.Send(protocol.Reply{Pid: leader}); err != nil {
		return 0, err
	}
	err := syscall.Exec(string(p.Path), p.Args, p.Env)
	fmt.Fprintf(os.Stderr, "running %s: %v%s\n", p.Path, err, hints[err])
	return 0, err
}

func (p *program) remount(trees []sandbox.Served) {
	runtime.LockOSThread()
	if err := jail.Remount(p.mounts, trees); err != nil {
		fmt.Fprintf(os.Stderr, "box: %q; restart the box to give the agent its files back\n", err)
	}
}

// guard keeps the signals that a program sends to every process, or to its parent, from ending the sandbox.
func guard() {
	signal.Notify(make(chan os.Signal, 1), syscall.SIGHUP, syscall.SIGINT, syscall.SIGQUIT, syscall.SIGTERM)
}

// The first process of a PID namespace inherits its orphans, and takes them with it when it exits.
func awaitOrphans(int) {}
func endAll(int)       {}

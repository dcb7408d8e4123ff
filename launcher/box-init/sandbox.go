package main

import (
	"fmt"
	"math"
	"os"
	"runtime"
	"slices"
	"syscall"

	"golang.org/x/sys/unix"

	"boxwood/launcher/internal/space/protocol"
	"boxwood/services/link"
)

// A program is what one sandbox runs.
type program struct {
	protocol.Start
	launcher *link.Conn
	files    []*os.File
	jailed
}

// runSandbox is the parent of one sandbox's program, which passes on signals and waits.
func runSandbox(launcher *link.Conn) {
	for number := range protocol.LinkDescriptor {
		syscall.CloseOnExec(number)
	}
	if err := guard(); err != nil {
		reply(launcher, err)
	} else if p, pid := launch(launcher); pid != 0 {
		go p.obey(pid)
		p.wait(pid)
	}
}

// launch starts the program that the launcher names, on a thread that is confined for it and then ends.
// It tells the launcher how that went. After a failure, pid is 0.
func launch(launcher *link.Conn) (p *program, pid int) {
	p = &program{launcher: launcher}
	var err error
	if p.files, err = launcher.Receive(&p.Start); err != nil {
		return p, 0
	}
	done := make(chan struct{})
	go func() {
		defer close(done)
		runtime.LockOSThread()
		pid, err = p.start()
	}()
	<-done
	link.CloseAll(p.files)
	if err != nil {
		reply(launcher, err)
		return p, 0
	}
	_ = launcher.Send(protocol.Reply{Pid: p.leader()}) // if the launcher is gone, so is the box
	return p, pid
}

func (p *program) start() (int, error) {
	if err := p.confine(); err != nil {
		return 0, err
	}
	if p.Umask != nil {
		syscall.Umask(*p.Umask)
	}
	if _, err := p.launcher.Receive(&protocol.Order{}); err != nil {
		return 0, err
	}
	if err := syscall.Chdir(string(p.Dir)); err != nil {
		return 0, fmt.Errorf("entering %s: %w", p.Dir, err)
	}
	pid, err := p.execute()
	if err != nil {
		return 0, fmt.Errorf("running %s: %w%s", p.Path, err, hints[err])
	}
	return pid, nil
}

var hints = map[error]string{
	syscall.ENOENT: "; it, its interpreter or its loader is outside the sandbox, so add that folder to its filesystem lists",
	syscall.EACCES: "; it or its interpreter may not be executed here, so check its mode and its filesystem lists",
}

// fork starts the program in a process group of its own.
func (p *program) fork(path string, args []string, system syscall.SysProcAttr) (int, error) {
	system.Setpgid = true
	attr := &syscall.ProcAttr{Env: p.Env, Sys: &system}
	const closed = math.MaxUint
	attr.Files = slices.Repeat([]uintptr{closed}, slices.Max(append(p.Numbers, 2))+1)
	for i, number := range p.Numbers {
		attr.Files[number] = p.files[i].Fd()
	}
	if p.Terminal != nil {
		attr.Sys.Foreground, attr.Sys.Ctty = true, int(attr.Files[*p.Terminal])
		if err := unix.IoctlSetInt(attr.Sys.Ctty, unix.TIOCSCTTY, 0); err != nil {
			return 0, fmt.Errorf("taking the terminal: %w", err)
		}
	}
	return syscall.ForkExec(path, args, attr)
}

// obey passes on signals, and ends the sandbox when the launcher lets go of it.
func (p *program) obey(pid int) {
	for {
		var order protocol.Order
		if _, err := p.launcher.Receive(&order); err != nil {
			endAll(pid)
			os.Exit(128 + int(syscall.SIGKILL))
		}
		if order.Remount != nil {
			go p.remount(order.Remount)
			continue
		}
		target := pid
		if order.Group {
			target = -pid
		}
		_ = syscall.Kill(target, order.Signal) // it may have ended
	}
}

// wait reports on the program, and returns when the children that it left have ended too.
func (p *program) wait(program int) {
	for {
		var status syscall.WaitStatus
		pid, err := syscall.Wait4(-1, &status, syscall.WUNTRACED, nil)
		switch {
		case err == syscall.ECHILD:
			awaitOrphans(program)
			return
		case pid != program:
		case status.Stopped():
			_ = p.launcher.Send(protocol.Reply{Stopped: true}) // obey sees a broken link
		default:
			reportExit(p.launcher, status)
		}
	}
}

package shell

import (
	"context"
	"io"
	"io/fs"
	"net/http"
	"sync"
	"syscall"

	"boxwood/services/filegate"
	"boxwood/shelld/internal/command"
	"boxwood/shelld/internal/process"
	"boxwood/shelld/internal/stream"
	"boxwood/shelld/internal/variable"
)

func (s *shell) runUtility(run command.Func, args []string) int {
	// The utility's goroutines get a copy, which outlives any change to s.
	view := *s
	view.vars, view.fds = variable.NewTable(), s.fds.Clone()
	view.setGlobal("PATH", s.get("PATH"))
	u := &utilityShell{s: &view, env: s.environment()}
	defer u.end()
	return run(&command.Call{
		Context: s.ctx(), Args: args, Dir: s.dir, Env: u.env, Umask: s.umask, Files: s.files(),
		Stdin: s.stream(0), Stdout: s.stream(1), Stderr: s.stream(2), Shell: u,
	})
}

// utilityShell is the command.Shell of one utility.
type utilityShell struct {
	s   *shell
	env []string
	// mu is held to read s, and to end it.
	mu    sync.RWMutex
	ended bool
	pipes sync.Map
}

func (u *utilityShell) end() {
	u.mu.Lock()
	defer u.mu.Unlock()
	u.ended = true
	u.s.fds.Close()
	for h := range u.pipes.Range {
		h.(*ownedHandle).Close()
	}
}

func (u *utilityShell) Open(name string, flag int, perm fs.FileMode) (command.Stream, error) {
	if _, ok := descriptorNamed(name); ok {
		u.mu.RLock()
		defer u.mu.RUnlock()
	}
	file, err := u.s.open(name, flag, perm)
	if err != nil {
		return nil, err
	}
	h := &ownedHandle{handle: handle{u.s.proc, file}}
	if !file.IsRegular() {
		// A pipe that is left open would keep its other end waiting.
		u.pipes.Store(h, nil)
	}
	return h, nil
}

func (u *utilityShell) Device(name string) (fs.FileInfo, bool) {
	if _, ok := descriptorNamed(name); !ok {
		return nil, false
	}
	u.mu.RLock()
	defer u.mu.RUnlock()
	info, err := u.s.stat(name)
	return info, err == nil
}

func (u *utilityShell) LookPath(name string) []string {
	if found := u.s.lookPath(name); found != "" {
		return []string{found}
	}
	return nil
}

func (u *utilityShell) Transport() *http.Transport { return u.s.call.Host.Transport() }

func (u *utilityShell) fork(child command.Child) *shell {
	u.mu.RLock()
	defer u.mu.RUnlock()
	if u.ended {
		return nil
	}
	proc, err := u.s.proc.Fork(true)
	if err != nil {
		u.s.proc.Group.Kill(processLimitReason)
		return nil
	}
	if child.Env == nil {
		child.Env = u.env
	}
	return u.s.newChild(proc, u.s.dir, child.Env)
}

func (u *utilityShell) Run(ctx context.Context, child command.Child) int {
	s := u.fork(child)
	if s == nil {
		return statusFault
	}
	var draining sync.WaitGroup
	defer draining.Wait()
	s.connect(child, &draining)
	go forward(ctx, child.Signals, u.s.proc, s.proc)
	return s.live(func() {
		defer s.descend()()
		s.name = u.s.proc.Title()[0]
		if child.Dir != "" {
			dir, err := s.files().Chdir(child.Dir)
			if err != nil {
				s.complain("cannot change directory to '%s': %s", child.Dir, filegate.Reason(err))
				s.exit(statusFault)
			}
			s.dir, s.logicalDir = dir, dir
		}
		s.status = s.runProgram(child.Args, true)
	})
}

// forward passes on a utility's signals. When the utility itself has been
// signalled, its child has had that signal too, and gets time to act on it.
func forward(ctx context.Context, signals <-chan int, parent, child *process.Process) {
	for {
		select {
		case sig, open := <-signals:
			if child.Signal(syscall.Signal(sig)); !open {
				signals = nil
			}
		case <-ctx.Done():
			if parent.Fatal() == 0 {
				child.Signal(syscall.SIGKILL)
			}
			return
		case <-child.Done():
			return
		}
	}
}

func (s *shell) connect(child command.Child, draining *sync.WaitGroup) {
	if file := fileOf(child.Stdin); file != nil {
		s.fds.Set(0, file.Hold())
	} else if child.Stdin != nil {
		r, w := stream.Pipe()
		s.fds.Set(0, r)
		go func() {
			defer w.Release()
			// A child need not read all of its input.
			_, _ = io.Copy(stream.Blocking{File: w}, child.Stdin)
		}()
	}
	for descriptor, writer := range []io.Writer{1: child.Stdout, 2: child.Stderr} {
		switch file := fileOf(writer); {
		case file != nil:
			s.fds.Set(descriptor, file.Hold())
		case descriptor == 2 && writer != nil && writer == child.Stdout:
			s.fds.Set(2, s.fds[1].Hold())
		case writer != nil:
			r, w := stream.Pipe()
			s.fds.Set(descriptor, w)
			draining.Go(func() {
				defer r.Release()
				// The child learns of a failure as a broken pipe.
				_, _ = io.Copy(writer, stream.Blocking{File: r})
			})
		}
	}
}

func fileOf(end any) *stream.File {
	switch h := end.(type) {
	case handle:
		return h.file
	case *ownedHandle:
		return h.file
	}
	return nil
}

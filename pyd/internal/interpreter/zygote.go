package interpreter

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"
	"sync"
	"syscall"
	"time"

	"boxwood/bus"
	"boxwood/pyd/internal/shim"
	"boxwood/pyd/internal/wire"
	"boxwood/services/call"
	"boxwood/services/link"
)

// forkTimeout is how long the zygote may take over a fork before it is replaced: a program can stop it.
const forkTimeout = 30 * time.Second

// zygote is the interpreter that forks the others. Ending its life ends its whole sandbox.
type zygote struct {
	life    context.Context
	end     context.CancelCauseFunc
	control *link.Conn
	ready   chan *Process

	mu       sync.Mutex
	children map[int]*Process
}

// Process is one forked interpreter.
type Process struct {
	// Lobby carries its command, and then the channels on which it calls.
	Lobby *link.Conn
	Pid   int

	zygote *zygote
	ended  chan struct{}
	status int
}

func start(setup *bus.PydSetup, dial func() (*link.Conn, error)) *zygote {
	z := &zygote{ready: make(chan *Process, MaxRunning+spares), children: map[int]*Process{}}
	z.life, z.end = context.WithCancelCause(context.Background())
	if err := z.launch(setup, dial); err != nil {
		z.end(fmt.Errorf("the box could not start Python: %w", err))
		return z
	}
	go z.listen()
	z.send(shim.Modules()...)
	for range spares {
		z.send("fork")
	}
	return z
}

func (z *zygote) launch(setup *bus.PydSetup, dial func() (*link.Conn, error)) error {
	control, far, err := link.Pair()
	if err != nil {
		return err
	}
	defer far.Close()
	z.control = control
	context.AfterFunc(z.life, func() { control.Close() })
	messages, stderr, err := link.Pair()
	if err != nil {
		return err
	}
	defer stderr.Close()
	context.AfterFunc(z.life, func() { messages.Close() })
	launcher, err := dial()
	if err != nil {
		return err
	}
	argv := []string{"-c", shim.Boot, "3", "zygote", strconv.Itoa(MaxMemory), setup.Private + "/", setup.UserSite}
	if err := launcher.Send(call.Request{Argv: append(argv, setup.Library...)}, stderr, stderr, stderr, far); err != nil {
		launcher.Close()
		return err
	}
	go func() {
		status, err := call.Wait(z.life, launcher, nil)
		if err == nil {
			_ = messages.SetReadDeadline(time.Now().Add(time.Second)) // a program may hold the other end
			text, _ := io.ReadAll(io.LimitReader(messages, 4096))
			err = fmt.Errorf("status %d: %s", status, bytes.TrimSpace(text))
		}
		z.end(fmt.Errorf("the box's Python has stopped; try the command again (%w)", err))
	}()
	return nil
}

// send ignores a broken link: the launcher's word on why it broke follows.
func (z *zygote) send(fields ...string) {
	_ = z.control.SetWriteDeadline(time.Now().Add(forkTimeout))
	_ = wire.Send(z.control, fields)
}

func (z *zygote) listen() {
	for {
		message, files, err := wire.Receive(z.control)
		if err != nil {
			// No child's end will be heard any more. If the zygote has died, the launcher's word on why comes first.
			time.AfterFunc(2*time.Second, func() { z.end(fmt.Errorf("the box lost its Python; try the command again (%w)", err)) })
			return
		}
		switch verb, pid := message.Text(), message.Int(); {
		case verb == "forked" && len(files) == 1:
			z.forked(pid, files[0])
		case verb == "ended":
			z.ended(pid, message.Int())
		}
		link.CloseAll(files)
	}
}

func (z *zygote) forked(pid int, socket *os.File) {
	lobby, err := link.FromFile(socket)
	if err != nil {
		z.end(err)
		return
	}
	process := &Process{Lobby: lobby, Pid: pid, zygote: z, ended: make(chan struct{})}
	z.mu.Lock()
	z.children[pid] = process
	z.mu.Unlock()
	select {
	case z.ready <- process:
	default:
		lobby.Close()
		z.end(errors.New("the box's Python forked unasked; try the command again"))
	}
}

func (z *zygote) ended(pid, code int) {
	z.mu.Lock()
	defer z.mu.Unlock()
	if process := z.children[pid]; process != nil {
		delete(z.children, pid)
		if process.status = code; code < 0 {
			process.status = 128 - code
		}
		close(process.ended)
	}
}

func (z *zygote) take(ctx context.Context) (*Process, error) {
	timeout := time.NewTimer(forkTimeout)
	defer timeout.Stop()
	for {
		select {
		case process := <-z.ready:
			select {
			case <-process.ended:
				process.Lobby.Close()
				process.Replace()
			default:
				return process, nil
			}
		case <-timeout.C:
			z.end(errors.New("the box's Python does not answer; try the command again"))
		case <-z.life.Done():
			return nil, context.Cause(z.life)
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

// Replace has another interpreter forked in this one's place. It is called once.
func (p *Process) Replace() { p.zygote.send("fork") }

// Signal signals the process, and with a signal that a terminal sends, its group.
func (p *Process) Signal(signal syscall.Signal) {
	p.zygote.send("signal", strconv.Itoa(p.Pid), strconv.Itoa(int(signal)))
}

// Ended is closed when Status is known.
func (p *Process) Ended() <-chan struct{} { return p.ended }

// Status is 128+n after signal n.
func (p *Process) Status() int { return p.status }

// Sandbox ends with the process's sandbox, and its cause says why.
func (p *Process) Sandbox() context.Context { return p.zygote.life }

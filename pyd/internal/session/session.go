// Package session runs one Python command and serves its calls. Every message comes from the agent's code.
package session

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"time"

	"boxwood/pyd/internal/interpreter"
	"boxwood/pyd/internal/shim"
	"boxwood/pyd/internal/wire"
	"boxwood/services/call"
	"boxwood/services/filegate"
	"boxwood/services/link"
	"boxwood/services/vocabulary"
)

// maxChannels bounds one command's threads and processes that are in a call at once.
const maxChannels = 512

var errTooManyCalls = fmt.Errorf("%w: %d threads and processes are in a file call, which is the limit", syscall.EUSERS, maxChannels)

// Server runs commands.
type Server struct {
	Gate  *filegate.Gate
	Pool  *interpreter.Pool
	Shell func() (*link.Conn, error)

	running atomic.Int32
}

// Run is the handler of a call.
func (s *Server) Run(ctx context.Context, c *call.Call) (exit call.Exit) {
	defer s.running.Add(-1)
	if s.running.Add(1) > interpreter.MaxRunning {
		return failed(fmt.Errorf("%d Python commands are running, which is the limit; end some of them", interpreter.MaxRunning))
	}
	if len(c.Argv) == 0 || slices.ContainsFunc(c.Files, isDirectory) {
		return failed(errors.New("python3 needs a name, and takes no directory as a descriptor"))
	}
	streams, signalled := inherit(c), false
	files, relays, err := relaySockets(c.Files)
	defer func() { relays.finish(ctx, signalled && exit.Status > 128, c.Signals) }()
	if err != nil {
		return failed(err)
	}
	process, err := s.Pool.Take(ctx)
	if err != nil {
		return failed(err)
	}
	err = wire.Send(process.Lobby, command(c), files...)
	link.CloseAll(c.Files)
	process.Replace()
	if err != nil {
		process.Lobby.Close()
		return failed(fmt.Errorf("the box's Python has stopped; try the command again (%w)", err))
	}

	exited := make(chan int, 1)
	go s.serve(process, c.Traceparent(), streams, exited)
	for {
		select {
		case signal := <-c.Signals:
			signalled = true
			process.Signal(signal)
		case status := <-exited:
			return call.Exit{Status: status}
		case <-process.Ended():
			return call.Exit{Status: process.Status()}
		case <-process.Sandbox().Done():
			return failed(context.Cause(process.Sandbox()))
		case <-ctx.Done():
			process.Signal(syscall.SIGKILL)
			return failed(ctx.Err())
		}
	}
}

func failed(err error) call.Exit {
	if errors.Is(err, interpreter.ErrMissing) {
		return call.Exit{Status: call.NotFound, Error: err.Error()}
	}
	return call.Exit{Status: call.Failed, Error: err.Error()}
}

func isDirectory(file *os.File) bool {
	info, err := file.Stat()
	return err != nil || info.IsDir()
}

func command(c *call.Call) []string {
	dir, _, _ := strings.Cut(string(c.Dir), "\x00")
	return slices.Concat([]string{dir}, wire.Ints(c.Umask), []string{strings.Join(wire.Ints(c.Numbers...), " ")},
		wire.Ints(len(c.Argv)), c.Argv, c.Env)
}

// serve lasts as long as the command or any of its children does.
func (s *Server) serve(process *interpreter.Process, trace string, streams inherited, exited chan<- int) {
	ctx, cancel := context.WithCancel(process.Sandbox())
	gate := s.Gate.For(ctx, vocabulary.Agent, trace).WithUmask(0) // the shim applies the program's own
	var open atomic.Int32
	defer cancel()
	defer process.Lobby.Close()
	for {
		message, files, err := wire.Receive(process.Lobby)
		if err != nil {
			return
		}
		switch verb := message.Text(); {
		case verb == "exit":
			if status, pid := message.Int(), message.Int(); pid == process.Pid && len(exited) == 0 {
				exited <- status & 0xff
			}
		case verb == "channel" && len(files) == 1:
			if conn, err := link.FromFile(files[0]); err == nil && open.Load() >= maxChannels {
				_ = conn.SetDeadline(time.Now().Add(time.Second))
				_ = reply{err: errTooManyCalls}.send(conn) // unsent, it is still an error
				conn.Close()
			} else if err == nil {
				open.Add(1)
				go func() {
					defer open.Add(-1)
					s.answer(gate, streams, conn)
				}()
			}
		}
		link.CloseAll(files)
	}
}

// answer serves the calls on one channel, in turn.
func (s *Server) answer(gate *filegate.Gate, streams inherited, conn *link.Conn) {
	defer conn.Close()
	for {
		message, files, err := wire.Receive(conn)
		if err != nil {
			return
		}
		verb := message.Text()
		if verb == "run" {
			s.subprocess(conn, streams, message, files)
			return
		}
		link.CloseAll(files)
		if verb == "shim" {
			err = wire.Send(conn, shim.Modules())
		} else {
			err = perform(gate, verb, message).send(conn)
		}
		if err != nil {
			return
		}
	}
}

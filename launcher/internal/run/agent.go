package run

import (
	"cmp"
	"context"
	"errors"
	"os"
	"os/signal"
	"runtime/debug"
	"slices"
	"strings"
	"syscall"
	"time"

	"boxwood/launcher/internal/daemons"
	"boxwood/launcher/internal/space"
	"boxwood/launcher/internal/terminal"
)

// endingGrace is how long the agent has after TERM or HUP.
const endingGrace = 5 * time.Second

// watchSignals leaves alone a signal that is ignored, as HUP is under nohup.
func watchSignals() <-chan os.Signal {
	signals := make(chan os.Signal, 16)
	// A write to a closed stderr must fail, and not end the launcher.
	for _, sig := range []os.Signal{syscall.SIGHUP, syscall.SIGINT, syscall.SIGQUIT, syscall.SIGTERM, syscall.SIGUSR1, syscall.SIGUSR2, syscall.SIGPIPE} {
		if !signal.Ignored(sig) {
			signal.Notify(signals, sig)
		}
	}
	return signals
}

// runAgent builds the agent's sandbox while the daemons get ready, runs it, and ends the run.
func (r *run) runAgent(ready <-chan error, signals <-chan os.Signal) (status int, err error) {
	begun := false
	defer func() {
		if err != nil {
			status = 1
		}
		r.finish(status, begun)
	}()
	tty, err := terminal.Open()
	if err != nil {
		return 0, err
	}
	defer tty.Close()
	var agent *space.Process
	prepared := make(chan error, 1)
	go func() {
		job, err := r.agentJob(tty.Files)
		if err == nil {
			agent, err = r.prepare(job, space.Command{Terminal: tty.Number, Lasting: true})
		}
		prepared <- err
	}()
	serving := cmp.Or(r.serveOperator(), r.serveInbound())
	for !begun {
		select {
		case err := <-ready:
			if begun = err == nil; !begun {
				return 0, err
			}
		case sig := <-signals:
			if sig != syscall.SIGPIPE {
				return 128 + int(sig.(syscall.Signal)), nil
			}
		}
	}
	if err := cmp.Or(serving, <-prepared); err != nil {
		return 0, err
	}
	r.print(r.banner())
	if err := r.release(agent); err != nil {
		return 0, err
	}
	r.mounts.agent.Store(agent)
	time.AfterFunc(time.Second, debug.FreeOSMemory) // start-up's garbage is a third of the launcher's heap
	status = r.attend(agent, tty, signals)
	if stop, stopped := errors.AsType[stopError](context.Cause(r.ctx)); stopped {
		r.Warn("%v", stop)
	}
	return status, nil
}

func (r *run) agentJob(files map[int]*os.File) (daemons.Job, error) {
	agent := &r.cfg.Agent
	s, err := r.Sandbox(agent)
	if err != nil {
		return daemons.Job{}, err
	}
	args := slices.Clone(agent.Command)
	for name, value := range s.Env {
		if strings.HasPrefix(name, "OTEL_EXPORTER_OTLP_") {
			for i := range args {
				args[i] = strings.ReplaceAll(args[i], "${"+name+"}", value)
			}
		}
	}
	// A shell that is not the system's would escape the forwarder that is mounted there.
	if name := args[0][strings.LastIndex(args[0], "/")+1:]; r.Shell || name == "sh" || name == "bash" || name == "zsh" {
		if r.Shell {
			name, args = "bash", args[:1]
		}
		folder, _, _ := strings.Cut(s.Env["PATH"], ":")
		args[0] = folder + "/" + name
	}
	return daemons.Job{
		Profile: s.Profile, Caller: agent.Caller, Path: args[0], Args: append(args, r.Args...), Env: s.Environ(),
		Dir: agent.Workspace, Files: files,
	}, nil
}

// attend passes on signals and the terminal until the agent exits.
func (r *run) attend(agent *space.Process, tty *terminal.Terminal, signals <-chan os.Signal) int {
	tty.Relay(func(newline string) {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.newline = newline
	})
	for {
		select {
		case <-agent.Done():
			r.killJobs()
			tty.Close()
			return agent.Wait()
		case <-agent.Stopped:
			if tty.Suspend() {
				agent.Signal(syscall.SIGCONT)
			}
		case sig := <-signals:
			switch sig := sig.(syscall.Signal); sig {
			case syscall.SIGPIPE:
			case syscall.SIGINT, syscall.SIGQUIT: // as a terminal sends them
				agent.Signal(sig)
			case syscall.SIGTERM, syscall.SIGHUP:
				time.AfterFunc(endingGrace, agent.Kill)
				fallthrough
			default:
				agent.SignalAlone(sig)
			}
		}
	}
}

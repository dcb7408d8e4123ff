// Package spawn starts tools and MCP servers for the mediators. It starts only what policyd says was
// permitted: the same program, with the same arguments, in the same folder, once.
package spawn

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"boxwood/bus"
	"boxwood/launcher/internal/daemons"
	"boxwood/services/call"
	"boxwood/services/config"
	"boxwood/services/link"
	"boxwood/services/vocabulary"
)

// A Service is bus.ServiceSpawn for one run.
type Service struct {
	Box  *daemons.Box
	Conn *bus.Conn
}

// A launch is a permitted program, and the table that it runs under.
type launch struct {
	process   *config.Process
	path, dir string
	args      []string
	// exported are the shell's variables.
	exported []string
}

// Serve answers one call.
func (s *Service) Serve(from bus.Identity, conn *link.Conn) {
	call.Serve(conn, func(ctx context.Context, c *call.Call) call.Exit {
		process, err := s.start(ctx, from, c)
		link.CloseAll(c.Files)
		if err != nil {
			if errors.Is(err, errUnconfirmed) {
				return call.Exit{Status: call.Failed, Error: err.Error()}
			}
			return call.Exit{Status: call.Refused, Error: err.Error()}
		}
		exited := make(chan int, 1)
		go func() { exited <- process.Wait() }()
		var exit call.Exit
		for gone := ctx.Done(); ; {
			select {
			case signal := <-c.Signals:
				process.Signal(signal)
				exit.Signal = int(signal)
			case <-gone:
				process.Kill()
				gone = nil
			case exit.Status = <-exited:
				if exit.Status != 128+exit.Signal {
					exit.Signal = 0
				}
				return exit
			}
		}
	})
}

func (s *Service) start(ctx context.Context, from bus.Identity, c *call.Call) (daemons.Process, error) {
	var act vocabulary.Act
	err := s.Conn.Call(ctx, bus.VerbRedeem, bus.Redeem{Permit: c.Permit, Holder: from}, &act)
	if _, refused := errors.AsType[bus.Refusal](err); refused {
		return nil, err
	} else if err != nil {
		return nil, fmt.Errorf("%w: %w", errUnconfirmed, err)
	}
	if act.Action != vocabulary.ShellSpawn || len(c.Argv) == 0 || !sameText(c.Argv[1:], act.Input.Args) {
		return nil, errNotPermitted
	}
	choose := s.tool
	if from == bus.Mcpd {
		choose = s.server
	}
	l, err := choose(c, &act.Input)
	if err != nil {
		return nil, err
	}
	job, err := s.job(l, c)
	if err != nil {
		return nil, err
	}
	if l.process.NativeEgress {
		note := bus.Control{Operation: bus.EgressNative, Subject: l.process.Caller, Detail: l.path}
		if err := s.Conn.Call(ctx, bus.VerbNote, note, nil); err != nil {
			return nil, fmt.Errorf("the use of the host's network could not be recorded: %w", err)
		}
	}
	settle, err := s.narrow(&job, c)
	var process daemons.Process
	if err == nil {
		process, err = s.Box.Start(job)
	}
	if err != nil {
		settle()
		return nil, err
	}
	return settling{process, settle}, nil
}

// A settling process has not ended until its files are up to date.
type settling struct {
	daemons.Process
	settle func()
}

func (p settling) Wait() int {
	defer p.settle()
	return p.Process.Wait()
}

var (
	errNotPermitted = errors.New("the permit is not for this command")
	errUnconfirmed  = errors.New("the launcher could not confirm the permit")
)

// sameText compares as the bus carries text, where a byte that is not UTF-8 becomes U+FFFD.
func sameText(asked, permitted []string) bool {
	return slices.EqualFunc(asked, permitted, func(a, b string) bool { return string([]rune(a)) == string([]rune(b)) })
}

func (s *Service) tool(c *call.Call, permitted *vocabulary.Input) (launch, error) {
	cfg, named, program := s.Box.Config, c.Argv[0], string(c.Program)
	choice, ok := s.Box.Tables.Choose(named, program, c.Argv[1:], string(c.Dir))
	if !ok || !sameText([]string{cfg.Spell(program)}, []string{permitted.ProgramPath}) ||
		!sameText([]string{choice.Dir}, []string{permitted.Cwd}) && !sameText([]string{string(c.Dir)}, []string{permitted.Cwd}) {
		return launch{}, errNotPermitted
	}
	if choice.Unseen {
		return launch{}, fmt.Errorf("its sandbox does not have the folder %s; run it from the workspace, or add the folder to [%s] filesystem in box.toml",
			choice.Dir, choice.Table.Caller)
	}
	l := launch{path: choice.Path, dir: choice.Dir, args: slices.Clone(c.Argv), exported: c.Env}
	if i := slices.IndexFunc(cfg.Tools, func(tool config.Process) bool { return tool.Caller == choice.Table.Caller }); i >= 0 {
		l.process, l.args[0] = &cfg.Tools[i], choice.Path
		return l, checkProgram(l.path, program)
	}
	l.process = &cfg.Agent
	return l, nil
}

func (s *Service) server(c *call.Call, permitted *vocabulary.Input) (launch, error) {
	cfg := s.Box.Config
	for _, server := range cfg.Servers {
		if p := server.Process; p != nil && server.Name == c.Server &&
			cfg.Spell(p.Program) == permitted.ProgramPath && slices.Equal(p.Command[1:], permitted.Args) {
			return launch{process: p, path: p.Command[0], dir: p.Workspace, args: p.Command}, checkProgram(p.Command[0], p.Program)
		}
	}
	return launch{}, errNotPermitted
}

// checkProgram notices a declared name that has been pointed elsewhere since the box started.
func checkProgram(path, program string) error {
	if now, err := filepath.EvalSymlinks(path); err != nil || now != program {
		return fmt.Errorf("%s no longer leads to %s; restart the box to run what is there now", path, program)
	}
	return nil
}

func (s *Service) job(l launch, c *call.Call) (daemons.Job, error) {
	process := *l.process // a copy, since the daemons give the forwarder to the agent itself
	process.Env = s.environment(l)
	sandbox, err := s.Box.Sandbox(&process)
	if err != nil {
		return daemons.Job{}, err
	}
	sandbox.Env["PWD"] = l.dir
	job := daemons.Job{
		Profile: sandbox.Profile, Caller: process.Caller, Path: l.path, Args: l.args, Env: sandbox.Environ(), Dir: l.dir,
		Files: map[int]*os.File{},
	}
	if c.Server == "" {
		job.Umask = &c.Umask
	}
	for i, file := range c.Files {
		number := c.Numbers[i]
		// Through a folder's descriptor, a program would see the caller's mounts and not its own masks.
		if info, err := file.Stat(); err != nil || info.Mode().Type() == fs.ModeDir || number < 0 || number > maxDescriptor {
			return job, fmt.Errorf("descriptor %d cannot be given to a program: it must be below %d, and not a folder", number, maxDescriptor+1)
		}
		job.Files[number] = file
	}
	return job, nil
}

const maxDescriptor = 255

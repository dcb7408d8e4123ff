package server

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path"
	"slices"
	"strings"
	"syscall"
	"time"

	"boxwood/bus"
	"boxwood/services/call"
	"boxwood/services/sandbox"
	"boxwood/services/tooltable"
	"boxwood/services/vocabulary"
	"boxwood/shelld/internal/shell"
)

// Tool puts first the table whose label is the name.
func (h *host) Tool(name string) (programs []shell.Program) {
	for _, table := range h.setup.Tables.Tools {
		program := shell.Program{Found: table.Command[0], Resolved: table.Program}
		switch {
		case path.Base(program.Found) != name:
		case table.Caller == "tool."+name:
			programs = slices.Insert(programs, 0, program)
		default:
			programs = append(programs, program)
		}
	}
	return slices.Compact(programs)
}

func (h *host) Covers(program shell.Program) bool {
	tables := &h.setup.Tables
	return slices.ContainsFunc(tables.Tools, func(table tooltable.Table) bool { return table.Program == program.Resolved }) ||
		slices.ContainsFunc(tables.Exec, func(entry string) bool { return sandbox.Within(program.Resolved, entry) })
}

func (h *host) Spawn(ctx context.Context, program shell.Program, launch shell.Launch) (int, error) {
	choice, covered := h.setup.Tables.Choose(program.Found, program.Resolved, launch.Args[1:], launch.Dir)
	act := h.act(vocabulary.ShellSpawn, launch.Command)
	if act.Input.ProgramPath = h.files.Spell(program.Resolved); covered {
		act.Input.Cwd, act.Input.CredentialReads = choice.Dir, choice.Table.CredentialReads
	}
	permit, err := h.ask(ctx, act)
	if err != nil {
		return 0, err
	}
	if !covered {
		return 0, errors.Join(h.report(bus.NotDone(permit)), &shell.Refusal{Text: fmt.Sprintf(
			"%s: no tool runs %s: no `[tool.<name>] command` matches this program and its leading arguments, "+
				"and no `exec` entry covers it; ask the operator to add one to box.toml", launch.Args[0], program.Resolved)})
	}
	request := requestFor(launch)
	request.Permit, request.Program = permit.ID, call.Word(program.Resolved)
	request.Argv = slices.Concat([]string{program.Found}, launch.Args[1:])
	started := time.Now()
	status, sent, err := h.call(ctx, bus.ServiceSpawn, request, launch)
	outcome := ended(permit, status)
	switch {
	case !sent:
		outcome = bus.NotDone(permit)
	case err != nil && status == call.Failed:
		outcome = bus.Unsure(permit)
	}
	if problem := h.report(outcome); problem != nil {
		return 0, problem
	}
	// The program itself could only say "Permission denied".
	if slices.Contains(h.setup.Mediated, choice.Table.Caller) {
		for _, denial := range h.neighbours.FileDenials(choice.Table.Caller, started) {
			launch.Stderr(launch.Args[0] + ": " + denial + "\n")
		}
	}
	return status, err
}

func (h *host) PermitScript(ctx context.Context, script shell.Program, c shell.Command) (func(int) error, error) {
	act := h.act(vocabulary.ShellSpawn, c)
	act.Input.ProgramPath = h.files.Spell(script.Resolved)
	permit, err := h.ask(ctx, act)
	return func(status int) error {
		// The agent can put a script of any name on PATH, so its status must satisfy no rule on that name.
		if !strings.Contains(c.Args[0], "/") {
			return h.report(bus.Unsure(permit))
		}
		return h.report(ended(permit, status))
	}, err
}

func (h *host) Python(ctx context.Context, launch shell.Launch) (int, error) {
	status, _, err := h.call(ctx, bus.ServicePython, requestFor(launch), launch)
	return status, err
}

func (h *host) Alias(ctx context.Context, launch shell.Launch) (int, error) {
	status, _, err := h.call(ctx, bus.ServiceAlias, requestFor(launch), launch)
	return status, err
}

func requestFor(launch shell.Launch) *call.Request {
	return &call.Request{Argv: launch.Args, Env: launch.Env, Dir: call.Word(launch.Dir), Umask: int(launch.Umask)}
}

// call runs a command in another process. KILL ends the call, and with it all
// that the command has started; every other signal is passed on.
func (h *host) call(ctx context.Context, service bus.Service, request *call.Request, launch shell.Launch) (status int, sent bool, err error) {
	if ctx.Err() != nil {
		return call.Failed, false, ctx.Err()
	}
	lent, err := launch.Files()
	if err != nil {
		return call.Refused, false, fmt.Errorf("%s: %w", launch.Args[0], err)
	}
	request.Numbers = slices.Sorted(maps.Keys(lent))
	conn, err := h.neighbours.Dial(service)
	if err != nil {
		return call.Failed, false, err
	}
	files := make([]*os.File, len(request.Numbers))
	for i, number := range request.Numbers {
		files[i], request.Names = lent[number].File, append(request.Names, lent[number].Name)
	}
	if err := conn.Send(request, files...); err != nil {
		conn.Close()
		return call.Failed, false, fmt.Errorf("%s: the box could not start the command: %w", launch.Args[0], err)
	}
	alive, kill := context.WithCancel(context.WithoutCancel(ctx))
	defer kill()
	signals := make(chan os.Signal, 16)
	launch.Relay(func(sig syscall.Signal) {
		if sig == syscall.SIGKILL {
			kill()
			return
		}
		select {
		case signals <- sig:
		default: // signals coalesce, as the kernel's do
		}
	})
	status, err = call.Wait(alive, conn, signals)
	switch {
	case err != nil && alive.Err() != nil:
		return 128 + int(syscall.SIGKILL), true, nil
	case err != nil && status != call.Failed:
		// The other side's own status, such as 127 for a host with no Python.
		launch.Stderr(fmt.Sprintf("%s: %v\n", launch.Args[0], err))
		return status, true, nil
	}
	return status, true, err
}

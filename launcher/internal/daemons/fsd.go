package daemons

import (
	"errors"
	"os"
	"runtime"
	"slices"
	"strconv"
	"sync"
	"time"

	"boxwood/bus"
	"boxwood/launcher/internal/control"
	"boxwood/services/config"
	"boxwood/services/filegate"
	"boxwood/services/link"
	"boxwood/services/sandbox"
)

func init() { Register(string(bus.Fsd), fsd) }

const (
	mountTimeout = 30 * time.Second
	// catchUpTimeout is short, since a process that starts without it loses only freshness.
	catchUpTimeout = time.Second
)

func fsd(b *Box) (*Daemon, error) {
	if err := checkCase(b.Config); err != nil {
		return nil, err
	}
	var mounted sync.Map // callers
	return &Daemon{
		// A thread that waits for the kernel's next request holds one of these, and a verdict needs another.
		Env:         []string{"GOMAXPROCS=" + strconv.Itoa(runtime.GOMAXPROCS(0)+2)},
		LateProfile: func() sandbox.Profile { return fsdProfile(b) },
		Setup:       func() (any, error) { return bus.FsdSetup{}, nil },
		Serve: func(caller string, tree sandbox.Served, fuse *os.File) error {
			mounted.Store(caller, true)
			return askFsd(b, mountOf(b, caller, tree), mountTimeout, fuse)
		},
		// A tool must see what the shell wrote just before starting it.
		Furnish: func(process *config.Process, _ *Sandbox) error {
			if _, ok := mounted.Load(process.Caller); ok {
				_ = askFsd(b, bus.Mount{Caller: process.Caller}, catchUpTimeout)
			}
			return nil
		},
	}, nil
}

// fsdProfile holds every tree that could be served: a direct grant is, when it holds a path to refuse.
func fsdProfile(b *Box) sandbox.Profile {
	profile := sandbox.Profile{Proc: filegate.NeedsProc()}
	for _, process := range b.Config.Processes() {
		refused := sync.OnceValue(func() []filegate.Floor {
			all := floorsOf(b, process)
			for _, denied := range process.Filesystem.Deny {
				all = append(all, filegate.Floor{Path: denied.Path})
			}
			return all
		})
		for _, list := range process.Filesystem.Lists() {
			access := sandbox.Read
			if list.Key == "mediated" || list.Key == "write" {
				access |= sandbox.Write
			}
			for _, grant := range list.Grants {
				holds := func(floor filegate.Floor) bool { return sandbox.Within(floor.Path, grant.Path) }
				if list.Key == "mediated" || list.Key != "deny" && grant.Dir && slices.ContainsFunc(refused(), holds) {
					profile.Grants = append(profile.Grants, sandbox.Grant{Path: grant.Path, Access: access})
				}
			}
		}
	}
	return profile
}

func mountOf(b *Box, caller string, tree sandbox.Served) bus.Mount {
	settings := filegate.Settings{Home: b.Config.Home, Reach: []string{tree.Path}}
	if tree.Mediated {
		settings.BoxMarker = control.LockFile
		for _, process := range b.Config.Processes() {
			if process.Caller == caller {
				settings.Floors = floorsOf(b, process)
			}
		}
	}
	for _, mask := range tree.Masks {
		floor := filegate.Floor{Path: mask.Path, Readable: mask.Readable, Why: "box.toml keeps the path from this program."}
		for _, lift := range mask.Lifts {
			if lift.Access.Has(sandbox.Read) {
				floor.Lifts = append(floor.Lifts, filegate.Lift{Path: lift.Path})
			}
			if lift.Access.Has(sandbox.Write) {
				floor.Lifts = append(floor.Lifts, filegate.Lift{Path: lift.Path, Write: true})
			}
		}
		settings.Floors = append(settings.Floors, floor)
	}
	if !tree.Access.Has(sandbox.Write) {
		settings.Floors = append(settings.Floors, filegate.Floor{Path: tree.Path, Readable: true, Why: "box.toml does not let this program write here."})
	}
	return bus.Mount{
		Caller: caller, Files: settings, Mediated: tree.Mediated,
		NoRead: !tree.Access.Has(sandbox.Read), NoList: !tree.Access.Has(sandbox.List),
	}
}

func askFsd(b *Box, request bus.Mount, timeout time.Duration, fuse ...*os.File) error {
	conn, err := b.Dial(bus.ServiceMounts)
	if err != nil {
		return err
	}
	defer conn.Close()
	if err := errors.Join(conn.SetDeadline(time.Now().Add(timeout)), conn.Send(request, fuse...)); err != nil {
		return err
	}
	var problem string
	files, err := conn.Receive(&problem)
	link.CloseAll(files)
	if problem != "" {
		return errors.New(problem)
	}
	return err
}

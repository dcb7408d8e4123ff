// Package run takes one box from its config to the agent's exit. The agent runs only once every layer of
// confinement is in place and its start is on record, and no process outlives the run.
package run

import (
	"context"
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"boxwood/bus"
	"boxwood/launcher/internal/broker"
	"boxwood/launcher/internal/consent"
	"boxwood/launcher/internal/control"
	"boxwood/launcher/internal/daemons"
	"boxwood/launcher/internal/grants"
	"boxwood/launcher/internal/printable"
	"boxwood/launcher/internal/run/options"
	"boxwood/launcher/internal/space"
	"boxwood/launcher/internal/supervise"
	"boxwood/launcher/internal/trail"
	"boxwood/services/config"
)

type run struct {
	options.Options
	box     *daemons.Box
	cfg     *config.Config
	started time.Time
	// ctx ends, with the cause, when the run is told to end.
	ctx    context.Context
	cancel context.CancelCauseFunc
	// deaf ends when policyd has not heard a stop in time.
	deaf   context.Context
	deafen context.CancelFunc

	space      *space.Space
	dir        string // the space's
	supervisor *supervise.Supervisor
	declared   map[bus.Identity]*daemons.Daemon
	plans      map[string]*grants.Plan // by caller
	sockets    []string                // the agent's
	ports      []int                   // of the box's own listeners
	mounts     mounts
	anyOwner   bool

	mu      sync.Mutex
	jobs    map[*space.Process]bool
	closing bool
	newline string // a terminal in raw mode needs a carriage return too

	cleanups []func()
}

// Main runs a box and returns the agent's status, or 1 if the box could not start.
func Main(o options.Options) int {
	r := &run{Options: o, started: time.Now(), jobs: map[*space.Process]bool{}, newline: "\n"}
	r.ctx, r.cancel = context.WithCancelCause(context.Background())
	r.deaf, r.deafen = context.WithCancel(context.Background())
	status, err := r.run()
	for i := len(r.cleanups) - 1; i >= 0; i-- {
		r.cleanups[i]()
	}
	if err != nil {
		r.print("box: " + printable.Text(err.Error()))
		return 1
	}
	return status
}

func (r *run) atEnd(cleanup func()) { r.cleanups = append(r.cleanups, cleanup) }

// run overlaps whatever it can: the keeper, the bus and the first sandboxes start up while the config is read.
func (r *run) run() (int, error) {
	binaries, err := ownFolder()
	if err != nil {
		return 0, err
	}
	if r.space, err = space.New(filepath.Join(binaries, "box-init")); err != nil {
		return 0, err
	}
	closeSpace := sync.OnceFunc(r.space.Close)
	r.atEnd(closeSpace)
	r.space.Prefork() // for the agent
	startBus := sync.OnceValues(broker.Start)
	go startBus() //nolint:errcheck // the next call returns the same

	commands, err := supervise.ReadProcfile(r.Procfile, binaries)
	if err != nil {
		return 0, err
	}
	if err := r.load(binaries); err != nil {
		return 0, err
	}
	r.atEnd(closeSpace) // before the box's directory is unlocked
	signals := watchSignals()
	if err := r.plan(); err != nil {
		return 0, err
	}
	recap := trail.Recap(r.cfg)
	if err := r.declare(commands, startBus); err != nil {
		return 0, err
	}
	ready := make(chan error, 1)
	go func() { ready <- r.supervisor.Start(r.ctx) }()
	status, err := r.runAgent(ready, signals)
	go closeSpace()
	if err == nil {
		r.print(strings.TrimSuffix(recap(), "\n"))
	}
	return status, err
}

func ownFolder() (string, error) {
	self, err := os.Executable()
	if err == nil {
		self, err = filepath.EvalSymlinks(self)
	}
	return filepath.Dir(self), err
}

// load reads the two files, once, and claims the box's directory.
func (r *run) load(binaries string) error {
	file, err := config.Find(r.Config)
	if err != nil {
		return err
	}
	if r.cfg, err = config.Load(file); err != nil {
		return err
	}
	c := r.cfg
	r.box = &daemons.Box{Config: c, RunID: strings.ToLower(rand.Text()), Observe: r.Observe, Labels: r.Labels, Binaries: binaries, Launcher: r}
	if c.Policy != "" {
		if r.box.Policy, err = os.ReadFile(c.Policy); err != nil {
			return c.Refuse("policy", err.Error()+"; make it readable")
		}
	}
	if err := consent.Check(c, string(r.box.Policy)); err != nil {
		return err
	}
	if err := r.standIn(); err != nil {
		return err
	}
	if err := c.MakeFolders(); err != nil {
		return fmt.Errorf("%w; set HOME to a folder that you can write, or else box_dir and XDG_DATA_HOME", err)
	}
	lock, err := control.Claim(c.BoxDir)
	if err != nil {
		return err
	}
	r.atEnd(func() { lock.Close() })
	control.Remember(c.StateRoot, c.BoxDir)
	return nil
}

// Warn implements daemons.Launcher.
func (r *run) Warn(format string, args ...any) {
	r.print("box: " + printable.Text(fmt.Sprintf(format, args...)))
}

func (r *run) print(text string) {
	r.mu.Lock()
	newline := r.newline
	r.mu.Unlock()
	if text != "" {
		fmt.Fprint(os.Stderr, strings.ReplaceAll(text+"\n", "\n", newline))
	}
}

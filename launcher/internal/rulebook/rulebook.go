// Package rulebook keeps, in the launcher, what policyd must be told again when
// it restarts: the rules in force, and whether the box is paused.
package rulebook

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"

	"boxwood/bus"
	"boxwood/launcher/internal/operator"
	"boxwood/services/config"
	"boxwood/services/durable"
	"boxwood/services/version"
)

// Run is what the launcher knows of a run, beyond its config.
type Run struct {
	ID      string
	Policy  string
	Observe bool
	Labels  map[string]string
	Grants  []string
}

// A Book is the rules of one run.
type Book struct {
	config   *config.Config
	setup    atomic.Pointer[bus.PolicydSetup]
	changing sync.Mutex
	conn     *bus.Conn

	own, overlay string
}

// New reads what the run's rules depend on.
func New(cfg *config.Config, run Run) (*Book, error) {
	boot, err := bootID()
	if err != nil {
		return nil, fmt.Errorf("cannot tell this boot from the last, which time windows rely on: %w", err)
	}
	book := &Book{config: cfg, own: run.Policy}
	if cfg.Fleet != nil {
		overlay, err := os.ReadFile(book.overlayFile())
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		book.overlay = string(overlay)
	}
	book.setup.Store(&bus.PolicydSetup{
		Run: bus.Run{
			ID: run.ID, Name: cfg.Name, Version: version.Version, Operator: operator.Name(),
			Config: bus.Source{Name: cfg.File, Text: cfg.Text}, Labels: run.Labels, Grants: run.Grants,
		},
		Policy: book.policy(book.own, book.overlay, run.Observe), Boot: boot, ApprovalTimeout: cfg.Approval.Timeout,
	})
	return book, nil
}

// Policy describes a box's own rules, with all that its config adds to them.
func Policy(cfg *config.Config, text string) bus.Policy {
	policy := bus.Policy{
		Sources: []bus.Source{{Name: cfg.Policy, Text: text}},
		Home:    cfg.Home, Workspace: cfg.Workspace, Fleet: cfg.Fleet != nil,
		Folders: map[string]string{"BOX_DATA": cfg.DataDir, "BOX_GIT_DIR": cfg.GitDir},
		Fields:  map[string]string{},
	}
	for _, server := range cfg.Servers {
		policy.Servers = append(policy.Servers, server.Name)
	}
	for _, route := range cfg.Egress {
		for _, field := range route.Fields {
			policy.Fields[field.Name] = field.Type
		}
	}
	return policy
}

func (b *Book) policy(own, overlay string, observe bool) bus.Policy {
	policy := Policy(b.config, own)
	policy.Observe = observe
	if overlay != "" {
		policy.Sources = append(policy.Sources, bus.Source{Name: "the fleet's policy", Text: overlay, ForbidOnly: true})
	}
	return policy
}

func (b *Book) overlayFile() string { return filepath.Join(b.config.BoxDir, "private", "fleet.dw") }

// Setup is what policyd starts with now.
func (b *Book) Setup() *bus.PolicydSetup { return b.setup.Load() }

// Serve answers the requests that change the rules, and tells a person of each
// request that is held for one.
func (b *Book) Serve(conn *bus.Conn, warn func(format string, args ...any)) error {
	b.conn = conn
	return errors.Join(
		bus.Serve(conn, bus.VerbReload, b.reload),
		bus.Serve(conn, bus.VerbOverlay, b.setOverlay),
		bus.Serve(conn, bus.VerbDigest, b.digest),
		bus.Serve(conn, bus.VerbPause, b.pause),
		bus.Serve(conn, bus.VerbWarn, func(_ bus.Identity, text string) (bus.None, error) {
			for line := range strings.SplitSeq(text, "\n") {
				warn("%s", line)
			}
			return bus.None{}, nil
		}),
		bus.Serve(conn, bus.VerbHeld, notifier{b.config, warn}.notify),
	)
}

func (b *Book) reload(_ bus.Identity, reload bus.Reload) (bus.Loaded, error) {
	b.changing.Lock()
	defer b.changing.Unlock()
	return b.install(reload.Text, b.overlay)
}

func (b *Book) setOverlay(_ bus.Identity, overlay bus.Overlay) (bus.Loaded, error) {
	b.changing.Lock()
	defer b.changing.Unlock()
	if overlay.Text == b.overlay {
		return bus.Loaded{}, nil
	}
	loaded, err := b.install(b.own, overlay.Text)
	if err == nil {
		err = durable.Replace(b.overlayFile(), []byte(overlay.Text))
	}
	return loaded, err
}

func (b *Book) install(own, overlay string) (loaded bus.Loaded, err error) {
	next := *b.Setup()
	next.Policy = b.policy(own, overlay, next.Policy.Observe)
	// Rules that were sent may take effect whenever policyd hears them. So they are
	// sent only to one that answers, and then until it says which are in force.
	if err = b.conn.Call(context.Background(), bus.VerbHalt, next.Halt, nil); err != nil {
		return loaded, err
	}
	for err = bus.ErrNoAnswer; errors.Is(err, bus.ErrNoAnswer); {
		err = b.conn.Call(context.Background(), bus.VerbRules, next.Policy, &loaded)
	}
	if err == nil {
		b.own, b.overlay = own, overlay
		b.setup.Store(&next)
	}
	return loaded, err
}

func (b *Book) pause(_ bus.Identity, pause bus.Pause) (bus.None, error) {
	b.changing.Lock()
	defer b.changing.Unlock()
	next := *b.Setup()
	next.Halt = bus.Halt{Paused: pause.Paused, By: pause.By}
	b.setup.Store(&next) // first, so that a policyd that restarts meanwhile knows
	return bus.None{}, b.conn.Call(context.Background(), bus.VerbHalt, next.Halt, nil)
}

// digest is the SHA-256 of the box's own policy followed by the fleet's.
func (b *Book) digest(bus.Identity, bus.None) (string, error) {
	sum := sha256.New()
	for _, source := range b.Setup().Policy.Sources {
		sum.Write([]byte(source.Text))
	}
	return fmt.Sprintf("%x", sum.Sum(nil)), nil
}

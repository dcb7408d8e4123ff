// Package filegate is the only code that resolves a path, asks the policy about it, acts, and reports.
//
// The gate follows links itself and decides the path that has none. It then acts on that path through
// calls that refuse to follow any link, so that a name which changes meanwhile is decided again and
// never leads somewhere else.
//
// Methods mirror package os. A name is absolute or relative to Dir; pass it as the user typed it, and
// never through filepath.Clean or filepath.Join, which change the meaning of `..` after a link and of a
// trailing slash (see Join). Errors are *fs.PathError around a syscall.Errno or a *Denial.
package filegate

import (
	"context"
	"io/fs"
	"strings"

	"boxwood/services/sandbox"
	"boxwood/services/vocabulary"
)

// Gate is immutable and safe for concurrent use; the methods that return a Gate make cheap copies.
type Gate struct {
	settings *Settings
	mediator Mediator
	ctx      context.Context
	caller   string
	trace    string
	dir      string
	umask    fs.FileMode
	literal  bool
	exact    *exactFolders
}

// New returns a gate that speaks for the agent, in the root directory. The process's own umask applies
// on top of the gate's, so a daemon clears it.
func New(settings Settings, mediator Mediator) *Gate {
	return &Gate{
		settings: &settings, mediator: mediator, ctx: context.Background(),
		caller: vocabulary.Agent, dir: "/", umask: settings.Umask, exact: new(exactFolders),
	}
}

func (g Gate) with(change func(*Gate)) *Gate {
	change(&g)
	return &g
}

// For returns a gate that asks on behalf of a caller, and stops waiting when ctx ends.
func (g *Gate) For(ctx context.Context, caller, traceparent string) *Gate {
	return g.with(func(g *Gate) { g.ctx, g.caller, g.trace = ctx, caller, traceparent })
}

// WithContext returns a gate that stops waiting when ctx ends.
func (g *Gate) WithContext(ctx context.Context) *Gate {
	return g.with(func(g *Gate) { g.ctx = ctx })
}

// In returns a gate whose relative names start at dir, an absolute path. It asks nothing: see Chdir.
func (g *Gate) In(dir string) *Gate {
	return g.with(func(g *Gate) { g.dir = dir })
}

// WithUmask returns a gate that clears mask from the mode of what it creates.
func (g *Gate) WithUmask(mask fs.FileMode) *Gate {
	return g.with(func(g *Gate) { g.umask = mask & fs.ModePerm })
}

// Literal returns a gate that fails with ELOOP where it would follow a link. It serves a file system,
// whose kernel has followed them already.
func (g *Gate) Literal() *Gate {
	return g.with(func(g *Gate) { g.literal = true })
}

// Undecided returns a gate that keeps to the reach and the floors, but neither asks nor records.
// It serves direct grants.
func (g *Gate) Undecided() *Gate {
	return g.with(func(g *Gate) { g.mediator = undecided{} })
}

// Dir is where relative names start.
func (g *Gate) Dir() string { return g.dir }

// Umask is cleared from the mode of what the gate creates.
func (g *Gate) Umask() fs.FileMode { return g.umask }

// Spell gives a resolved path as policies read it, with `~` for the operator's home.
func (g *Gate) Spell(path string) string {
	if home := g.settings.Home; len(home) > 1 && sandbox.Within(path, home) {
		return "~" + path[len(home):]
	}
	return path
}

// Join puts name under dir without cleaning either.
func Join(dir, name string) string {
	if dir == "" || strings.HasSuffix(dir, "/") {
		return dir + name
	}
	return dir + "/" + name
}

package files

import (
	"io/fs"
	"slices"
	"strings"

	"boxwood/shelld/internal/utility/gnu"
	"boxwood/shelld/internal/utility/walk"
)

// Chmod is chmod.
func Chmod(p *gnu.Program) {
	args, change := slices.Clone(p.Args[1:]), ""
	// A mode such as -x looks like an option.
	if i := slices.IndexFunc(args, func(arg string) bool {
		return arg == "--" || len(arg) > 1 && arg[0] == '-' && strings.IndexByte("rwxXstugo", arg[1]) >= 0
	}); i >= 0 && args[i] != "--" {
		change = args[i]
		args = slices.Delete(args, i, i+1)
	}
	options, names := p.ParseArgs("c|changes f|silent|quiet v|verbose R|recursive reference:", args)
	if reference := options.Value("reference", ""); reference != "" {
		info, err := p.Stat(reference, true)
		p.Must(err, "failed to get attributes of %s", reference)
		change = gnu.Sprintf("%05o", gnu.Bits(info.Mode()))
	}
	if change == "" {
		p.Need(names, 2, -1)
		change, names = names[0], names[1:]
	}
	p.Need(names, 1, -1)
	if _, ok := gnu.ChangeMode(change, 0, 0); !ok {
		p.Usagef("invalid mode: %s", p.Cite(change))
	}
	c := changer{p, options}
	var waiting []*walk.Entry
	var old, modes []fs.FileMode
	flush := func() {
		for i, err := range p.Files.ChmodEach(gnu.Map(waiting, func(e *walk.Entry) string { return e.Path }), modes) {
			if c.check(err, "changing permissions of %s", waiting[i].Path) {
				announceMode(p, options, waiting[i].Path, old[i], modes[i])
			}
		}
		waiting, old, modes = nil, nil, nil
	}
	c.walk(names, walk.FollowRoots, func(e *walk.Entry, info fs.FileInfo) {
		if e.Type == fs.ModeSymlink {
			if e.Depth == 0 {
				p.Failf("cannot operate on dangling symlink %s", p.Quote(e.Path))
			}
			return
		}
		mode, _ := gnu.ChangeMode(change, info.Mode(), p.Umask)
		waiting, old, modes = append(waiting, e), append(old, info.Mode()), append(modes, mode)
		// A directory's new mode may be what lets the walk into it.
		if e.Type.IsDir() || e.Depth == 0 || len(waiting) == gnu.BatchSize {
			flush()
		}
	})
	flush()
}

// A changer goes through the operands of chmod or chown.
type changer struct {
	*gnu.Program
	options gnu.Options
}

// check is Check, but -f hides the system's reasons.
func (c changer) check(err error, what, name string) bool {
	if err != nil && c.options.Has("f") && !gnu.IsDenial(err) {
		c.Status = 1
		return false
	}
	return c.Check(err, what, name)
}

func (c changer) walk(names []string, links walk.Links, change func(*walk.Entry, fs.FileInfo)) {
	w := &walk.Walker{Program: c.Program, Links: links, Fail: func(e *walk.Entry, err error) { c.check(err, failureOf(e), e.Path) }}
	// Entries are described early, but no directory is listed before it has been changed.
	w.Ahead = func(*walk.Entry) bool { return false }
	w.Enter = func(e *walk.Entry) bool {
		if info, err := w.Info(e); c.check(err, "cannot access %s", e.Path) {
			change(e, info)
		}
		return c.options.Has("R")
	}
	for _, name := range names {
		w.Walk(name)
	}
}

// failureOf words what a walk could not do.
func failureOf(e *walk.Entry) string {
	if e.Name == "" {
		return "cannot access %s"
	}
	return "cannot read directory %s"
}

func announceMode(p *gnu.Program, options gnu.Options, name string, old, mode fs.FileMode) {
	spell := func(mode fs.FileMode) string {
		return gnu.Sprintf("%04o (%s)", gnu.Bits(mode), gnu.ModeString(mode)[1:])
	}
	switch changed := gnu.Bits(old) != gnu.Bits(mode); {
	case changed && options.Has("c", "v"):
		p.Out.Printf("mode of %s changed from %s to %s\n", p.Quote(name), spell(old), spell(mode))
	case options.Has("v"):
		p.Out.Printf("mode of %s retained as %s\n", p.Quote(name), spell(mode))
	}
}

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
	check := func(err error, what, name string) bool {
		if err != nil && options.Has("f") && !gnu.IsDenial(err) {
			p.Status = 1
			return false
		}
		return p.Check(err, what, name)
	}
	w := &walk.Walker{Program: p, Links: walk.FollowRoots, Fail: func(e *walk.Entry, err error) { check(err, failureOf(e), e.Path) }}
	w.Enter = func(e *walk.Entry) bool {
		if e.Type == fs.ModeSymlink {
			if e.Depth == 0 {
				p.Failf("cannot operate on dangling symlink %s", p.Quote(e.Path))
			}
			return false
		}
		if info, err := w.Info(e); check(err, "cannot access %s", e.Path) {
			mode, _ := gnu.ChangeMode(change, info.Mode(), p.Umask)
			if check(p.Files.Chmod(e.Path, mode), "changing permissions of %s", e.Path) {
				announceMode(p, options, e.Path, info.Mode(), mode)
			}
		}
		return options.Has("R")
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

// Package files holds the utilities that make, change, remove and describe files.
package files

import (
	"errors"
	"io/fs"
	"slices"
	"strings"
	"syscall"

	"boxwood/shelld/internal/utility/gnu"
	"boxwood/shelld/internal/utility/walk"
)

type remover struct {
	*gnu.Program
	force, verbose, emptyDirs bool
}

// Rm is rm. With -r, all that it would remove is decided at once: one refusal, and nothing goes.
func Rm(p *gnu.Program) {
	options, names := p.Parse("f|force i I r|R|recursive d|dir v|verbose preserve-root")
	asking, recursive := options.Last("f", "i", "I"), options.Has("r")
	r := remover{p, asking == "f", options.Has("v"), options.Has("d", "r")}
	if !r.force {
		p.Need(names, 1, -1)
	}
	if asking == "I" && (recursive || len(names) > 3) && !r.confirmAll(len(names), recursive) {
		return
	}
	if recursive {
		names = slices.DeleteFunc(names, r.refuses)
	}
	switch {
	case asking == "i":
		r.removeAsking(names, recursive)
	case recursive:
		for i, err := range p.Files.RemoveTrees(names, r.announce) {
			r.check(names[i], err)
		}
	default:
		for i, err := range p.Files.RemoveEach(names) {
			r.settle(names[i], err)
		}
	}
}

func (r remover) confirmAll(count int, recursive bool) bool {
	what := " argument"
	if count > 1 {
		what += "s"
	}
	if recursive {
		what += " recursively"
	}
	return r.Confirm("remove %d%s", count, what)
}

func (r remover) refuses(name string) bool {
	switch gnu.Base(name) {
	case ".", "..":
		r.Failf("refusing to remove '.' or '..' directory: skipping %s", r.Quote(name))
	case "/":
		r.Failf("it is dangerous to operate recursively on '/'")
	default:
		return false
	}
	return true
}

func (r remover) announce(name string, isDir bool) {
	if r.verbose && isDir {
		r.Out.Printf("removed directory %s\n", r.Quote(name))
	} else if r.verbose {
		r.Out.Printf("removed %s\n", r.Quote(name))
	}
}

func (r remover) check(name string, err error) {
	if failure, ok := errors.AsType[*fs.PathError](err); ok && strings.HasPrefix(failure.Path, name) {
		name = failure.Path
	}
	if !r.force || !gnu.IsMissing(err) {
		r.Check(err, "cannot remove %s", name)
	}
}

// settle goes on from an attempt to unlink a name.
func (r remover) settle(name string, err error) {
	isDir := errors.Is(err, syscall.EISDIR) || errors.Is(err, syscall.EPERM) && r.IsDir(name) // as macOS says it
	if isDir && r.emptyDirs {
		err = r.Files.Rmdir(name)
	} else if isDir {
		err = syscall.EISDIR
	}
	if r.check(name, err); err == nil {
		r.announce(name, isDir)
	}
}

func (r remover) removeAsking(names []string, recursive bool) {
	w := &walk.Walker{Program: r.Program, Fail: func(e *walk.Entry, err error) { r.check(e.Path, err) }}
	declined := map[*walk.Entry]bool{}
	w.Enter = func(e *walk.Entry) bool {
		if !recursive || !e.Type.IsDir() {
			return false
		}
		entries, _ := r.Files.List(e.Path)
		declined[e] = len(entries) > 0 && !r.Confirm("descend into directory %s", r.Quote(e.Path))
		return !declined[e]
	}
	w.Leave = func(e *walk.Entry) {
		info, err := w.Info(e)
		if r.check(e.Path, err); err != nil || declined[e] {
			return
		}
		if info.IsDir() && !r.emptyDirs || r.Confirm("remove %s %s", gnu.Describe(info), r.Quote(e.Path)) {
			r.settle(e.Path, r.Files.Remove(e.Path))
		}
	}
	for _, name := range names {
		w.Walk(name)
	}
}

// Rmdir is rmdir.
func Rmdir(p *gnu.Program) {
	options, names := p.Parse("p|parents v|verbose ignore-fail-on-non-empty")
	p.Need(names, 1, -1)
	for _, name := range names {
		for what := "failed to remove %s"; ; name, what = gnu.Dir(name), "failed to remove directory %s" {
			if options.Has("v") {
				p.Out.Printf("rmdir: removing directory, %s\n", p.Quote(name))
			}
			err := p.Files.Rmdir(name)
			if errors.Is(err, syscall.ENOTEMPTY) && options.Has("ignore-fail-on-non-empty") {
				break
			}
			if !p.Check(err, what, name) || !options.Has("p") || !strings.Contains(strings.Trim(name, "/"), "/") {
				break
			}
		}
	}
}

// Unlink is unlink.
func Unlink(p *gnu.Program) {
	_, names := p.Parse("")
	p.Need(names, 1, 1)
	p.Check(p.Files.Remove(names[0]), "cannot unlink %s", names[0])
}

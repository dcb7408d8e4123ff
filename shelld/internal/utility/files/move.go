package files

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"boxwood/shelld/internal/utility/gnu"
)

// Mv is mv.
func Mv(p *gnu.Program) {
	options, operands := p.Parse("f|force i|interactive n|no-clobber u|update" + targetOptions)
	m := placer{p, options}
	m.each(operands, p.IsDir, m.move)
}

func (p placer) move(source, destination string) {
	from, err := p.Files.Lstat(source)
	if !p.Check(err, "cannot stat %s", source) {
		return
	}
	var backup string
	var ok bool
	to, err := p.Files.Lstat(destination)
	switch {
	case err != nil && !gnu.IsMissing(err) && (p.options.Has("i", "n", "u") || p.backsUp()): // something may be there to spare
		p.Check(err, "cannot stat %s", destination)
		return
	case err != nil:
	case !p.mayReplace(source, destination, from, to):
		return
	case from.Mode().Type() == fs.ModeSymlink && p.leadsTo(source, to):
		p.Failf("%s and %s are the same file", p.Quote(source), p.Quote(destination))
		return
	case p.backsUp():
		if backup, ok = p.backUp(destination); !ok {
			return
		}
	}
	err = p.Files.Rename(source, destination)
	switch {
	case errors.Is(err, syscall.EXDEV):
		ok = p.moveAcross(source, destination, from)
	case errors.Is(err, syscall.EINVAL) && p.within(destination, source):
		p.Failf("cannot move %s to a subdirectory of itself, %s", p.Quote(source), p.Quote(destination))
		ok = false
	default:
		ok = p.Check(err, "cannot move %s to %s", source, destination)
	}
	if ok {
		p.announce("renamed ", source, destination, backup)
	} else {
		p.restore(backup, destination)
	}
}

// moveAcross copies to another file system, and removes the source only if all of it arrived.
func (p placer) moveAcross(source, destination string, from fs.FileInfo) (copied bool) {
	if entries, _ := p.Files.List(destination); from.IsDir() && len(entries) > 0 {
		return p.Check(syscall.ENOTEMPTY, "cannot move %s to %s", source, destination)
	}
	how := gnu.Options{{Name: "a"}, {Name: "f"}}
	if to, err := p.Files.Lstat(destination); err == nil && (!to.Mode().IsRegular() || gnu.InodeOf(to).Links > 1) {
		how = append(how, gnu.Option{Name: "remove-destination"})
	}
	if newCopier(p.Program, how).copyTree(source, destination); p.Status != 0 {
		return false
	}
	p.Check(p.Files.RemoveAll(source, nil), "cannot remove %s", source)
	return true
}

// Ln is ln.
func Ln(p *gnu.Program) {
	options, operands := p.Parse("f|force i|interactive L|logical n|no-dereference P|physical r|relative s|symbolic" + targetOptions)
	if options.Has("r") && !options.Has("s") {
		p.Fatalf("cannot do --relative without --symbolic")
	}
	if len(operands) == 1 && !options.Has("t", "T") {
		operands = append(operands, ".")
	}
	l := placer{p, options}
	l.each(operands, func(name string) bool {
		info, err := p.Stat(name, !options.Has("n"))
		return err == nil && info.IsDir()
	}, l.link)
}

func (p placer) link(target, name string) {
	target, ok := p.linkTarget(target, name)
	if !ok {
		return
	}
	kind, arrow, link := "hard", "=>", p.Files.Link
	if p.options.Has("s") {
		kind, arrow, link = "symbolic", "->", p.Files.Symlink
	}
	create := func(name string) error { return link(target, name) }
	err := create(name)
	if choice := p.options.Last("f", "i"); errors.Is(err, fs.ErrExist) && (choice != "" || p.backsUp()) {
		switch old, statErr := p.Files.Lstat(name); {
		case statErr != nil:
		case old.IsDir():
			p.Failf("%s: cannot overwrite directory", p.QuoteIfNeeded(name))
			return
		case p.leadsTo(target, old) && (gnu.InodeOf(old).Links == 1 || p.within(target, name)):
			p.Failf("%s and %s are the same file", p.Quote(target), p.Quote(name))
			return
		case choice == "i" && !p.Confirm("replace %s", p.Quote(name)):
			return
		case kind == "hard" && p.leadsTo(target, old):
			err = nil
		case p.backsUp():
			if _, ok := p.backUp(name); ok {
				err = create(name)
			}
		default:
			err = p.Replace(name, create)
		}
	}
	if p.Check(err, "failed to create "+kind+" link %s", name) && p.options.Has("v") {
		p.Out.Printf("%s %s %s\n", p.Quote(name), arrow, p.Quote(target))
	}
}

func (p placer) linkTarget(target, name string) (_ string, ok bool) {
	if p.options.Has("r") {
		dir, dirErr := p.Files.Realpath(gnu.Dir(name), false)
		resolved, err := p.Files.Realpath(target, false)
		relative, _ := filepath.Rel(dir, resolved)
		return relative, p.Check(dirErr, "failed to access %s", name) && p.Check(err, "failed to access %s", target)
	}
	if p.options.Has("s") {
		return target, true
	}
	logical := p.options.Last("L", "P") == "L"
	info, err := p.Stat(target, logical)
	if err == nil && info.IsDir() {
		p.Failf("%s: hard link not allowed for directory", p.QuoteIfNeeded(target))
		return "", false
	}
	resolved := target
	if err == nil && logical {
		resolved, err = p.Files.Realpath(target, true)
	}
	return resolved, p.Check(err, "failed to access %s", target)
}

// Install is install, for the caller's own user and group.
func Install(p *gnu.Program) {
	options, operands := p.Parse("c d|directory D m|mode: p|preserve-timestamps" + targetOptions)
	_, mode := modeOption(p, append(gnu.Options{{Name: "m", Value: "755", HasValue: true}}, options...), 0)
	maker := dirMaker{Program: p, parents: true}
	if options.Has("v") {
		maker.message = "install: creating directory %s\n"
	}
	switch exact := p.Files.WithUmask(0); {
	case options.Has("d"):
		p.Need(operands, 1, -1)
		for _, name := range operands {
			if p.IsDir(name) {
				p.Check(p.Files.Chmod(name, mode), "cannot change permissions of %s", name)
			} else {
				maker.make(exact, name, mode)
			}
		}
		return
	case options.Has("D") && options.Has("t"):
		maker.make(exact, options.Value("t", ""), 0o755)
	case options.Has("D") && len(operands) == 2:
		maker.make(exact, gnu.Dir(operands[1]), 0o755)
	}
	i := placer{p, options}
	i.each(operands, p.IsDir, func(source, destination string) { i.install(source, destination, mode) })
}

func (p placer) install(source, destination string, mode fs.FileMode) {
	from, err := p.Stat(source, true)
	if !p.Check(err, "cannot stat %s", source) {
		return
	}
	if from.IsDir() {
		p.Failf("omitting directory %s", p.Quote(source))
		return
	}
	in, err := p.Open(source, os.O_RDONLY, 0)
	if !p.Check(err, "cannot open %s for reading", source) {
		return
	}
	defer func() { _ = in.Close() }()
	backup, ok := "", true
	to, err := p.Files.Lstat(destination)
	if err == nil {
		if ok = p.mayReplace(source, destination, from, to); ok && p.backsUp() {
			backup, ok = p.backUp(destination)
		}
	}
	if !ok || !p.Check(p.Save(destination, mode, in), "cannot create regular file %s", destination) {
		return
	}
	p.announce("", source, destination, backup)
	if to != nil && gnu.Bits(to.Mode()) != gnu.Bits(mode) {
		p.Check(p.Files.Chmod(destination, mode), "cannot change permissions of %s", destination)
	}
	if p.options.Has("p") {
		p.Check(p.Files.Chtimes(destination, gnu.InodeOf(from).Accessed, from.ModTime()), "cannot set timestamps for %s", destination)
	}
}

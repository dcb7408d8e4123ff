package files

import (
	"cmp"
	"errors"
	"io"
	"io/fs"
	"os"
	"strings"
	"syscall"

	"boxwood/services/filegate"
	"boxwood/shelld/internal/utility/gnu"
	"boxwood/shelld/internal/utility/walk"
)

type copier struct {
	placer
	recursive bool
	links     walk.Links
	keeps     map[string]bool // mode, timestamps, links
	copies    map[gnu.Identity]string
	waiting   []plainCopy
}

// Cp is cp.
func Cp(p *gnu.Program) {
	options, operands := p.Parse("a|archive d f|force i|interactive H l|link L|dereference n|no-clobber P|no-dereference " +
		"p preserve? no-preserve: parents r|R|recursive reflink? remove-destination s|symbolic-link u|update" + targetOptions)
	if p.Choose("--reflink", options.Value("reflink", "auto"), "auto", "always", "never") == "always" {
		p.Fatalf("--reflink=always is not supported")
	}
	c := newCopier(p, options)
	c.each(operands, p.IsDir, func(source, destination string) {
		if !options.Has("parents") || (dirMaker{Program: p, parents: true}).make(p.Files, gnu.Dir(destination), 0o777) {
			c.copyTree(source, destination)
		}
	})
}

func newCopier(p *gnu.Program, options gnu.Options) *copier {
	c := &copier{placer: placer{p, options}, recursive: options.Has("r", "a"), keeps: map[string]bool{}, copies: map[gnu.Identity]string{}}
	c.links = walk.LinksOf(options, walk.FollowRoots)
	if !options.Has("H", "L") && (c.recursive || options.Has("d")) {
		c.links = walk.FollowNone
	}
	for _, o := range options {
		list := map[string]string{"a": "all", "d": "links", "p": "mode,timestamps", "preserve": cmp.Or(o.Value, "mode,timestamps"), "no-preserve": o.Value}[o.Name]
		for word := range strings.FieldsFuncSeq(strings.Replace(list, "all", "mode,timestamps,links", 1), func(r rune) bool { return r == ',' }) {
			c.keeps[p.Choose("--"+o.Name, word, "mode", "timestamps", "ownership", "links")] = o.Name != "no-preserve"
		}
	}
	return c
}

func (c *copier) copyTree(source, destination string) {
	// A directory gets its mode and times once it has been filled.
	finish := map[*walk.Entry]func(){}
	made := map[*walk.Entry]bool{}
	w := &walk.Walker{Program: c.Program, Links: c.links, Ahead: walk.Always}
	w.Fail = func(e *walk.Entry, err error) {
		if e.Name == "" {
			c.Check(err, "cannot stat %s", e.Path)
		} else {
			c.Check(err, "cannot access %s", e.Path)
		}
	}
	w.Enter = func(e *walk.Entry) bool {
		to := destination
		if e.Depth > 0 {
			to = filegate.Join(destination, strings.TrimLeft(e.Path[len(source):], "/"))
		}
		info, err := w.Info(e)
		if err == nil && e.Type == fs.ModeSymlink && (c.links == walk.FollowAll || c.links == walk.FollowRoots && e.Depth == 0) {
			err = syscall.ENOENT
		}
		if err == nil && made[e.Parent] && c.isPlain(info) {
			c.queue(plainCopy{e.Path, to, info})
			return false
		}
		switch c.flush(); {
		case !c.Check(err, "cannot stat %s", e.Path):
		case !info.IsDir():
			c.copyEntry(e.Path, to, info)
		case !c.recursive:
			c.Failf("-r not specified; omitting directory %s", c.Quote(e.Path))
		case (e.Depth == 0 || c.links == walk.FollowAll) && c.within(gnu.Dir(to), e.Path) && gnu.Base(to) != "..":
			c.Failf("cannot copy a directory, %s, into itself, %s", c.Quote(source), c.Quote(destination))
		default:
			finish[e], made[e] = c.copyDir(e.Path, to, info)
		}
		return finish[e] != nil
	}
	w.Leave = func(e *walk.Entry) {
		if finish[e] != nil {
			c.flush()
			finish[e]()
		}
		delete(finish, e)
		delete(made, e)
	}
	w.Walk(source)
}

func (c *copier) copyDir(source, destination string, from fs.FileInfo) (finish func(), created bool) {
	to, err := c.Files.Lstat(destination)
	if err == nil && !c.mayReplace(source, destination, from, to) {
		return nil, false
	}
	created, mode := err != nil, c.newMode(from)
	if created {
		if !c.Check(c.creating().Mkdir(destination, mode|0o700), "cannot create directory %s", destination) {
			return nil, false
		}
		c.announce("", source, destination, "")
	}
	return func() {
		if created && mode&0o700 != 0o700 {
			c.Check(c.Files.Chmod(destination, mode&^c.creating().Umask()), "setting permissions for %s", destination)
		}
		c.preserve(destination, from, created)
	}, created
}

// creating returns the gate through which new files get their mode.
func (c *copier) creating() *filegate.Gate {
	if c.keeps["mode"] {
		return c.Files.WithUmask(0)
	}
	return c.Files
}

func (c *copier) newMode(from fs.FileInfo) fs.FileMode {
	switch keep, chosen := c.keeps["mode"]; {
	case keep || !chosen:
		return from.Mode().Perm()
	case from.IsDir():
		return 0o777
	}
	return 0o666
}

func (c *copier) preserve(name string, from fs.FileInfo, created bool) {
	isLink, set := from.Mode().Type() == fs.ModeSymlink, c.Files.Chtimes
	if isLink {
		set = c.Files.Lchtimes
	}
	if c.keeps["timestamps"] {
		c.Check(set(name, gnu.InodeOf(from).Accessed, from.ModTime()), "preserving times for %s", name)
	}
	if bits := gnu.Bits(from.Mode()); c.keeps["mode"] && !isLink && (!created || bits > 0o777) {
		c.Check(c.Files.Chmod(name, gnu.ModeOf(bits)), "preserving permissions for %s", name)
	}
}

// copyEntry copies anything but a directory.
func (c *copier) copyEntry(source, destination string, from fs.FileInfo) {
	create, what := c.special(source, from)
	to, err := c.Stat(destination, create == nil && !c.options.Has("remove-destination"))
	exists, backup, ok := err == nil, "", true
	if errors.Is(err, syscall.ENOTDIR) {
		c.Check(err, "cannot stat %s", destination)
		return
	}
	if exists && !c.mayReplace(source, destination, from, to) {
		return
	}
	if exists && create != nil && c.leadsTo(source, to) {
		c.Failf("%s and %s are the same file", c.Quote(source), c.Quote(destination))
		return
	}
	if exists && c.backsUp() {
		backup, ok = c.backUp(destination)
		exists = false
	} else if exists && c.options.Has("remove-destination") {
		ok, exists = c.Check(c.Files.Remove(destination), "cannot remove %s", destination), false
	}
	if !ok {
		return
	}
	c.announce("", source, destination, backup)
	switch {
	case create == nil:
		ok = c.copyContent(source, destination, from, exists)
	case exists && (c.options.Has("f") || !c.options.Has("l", "s")):
		ok = c.Check(c.Replace(destination, create), what, destination)
	default:
		ok = c.Check(create(destination), what, destination)
	}
	if !ok {
		c.restore(backup, destination)
	} else if !c.options.Has("l", "s") {
		c.preserve(destination, from, !exists)
		if inode := gnu.InodeOf(from); c.keeps["links"] && inode.Links > 1 {
			c.copies[inode.Identity] = destination
		}
	}
}

// leadsTo reports whether name, with its links followed, is the file described.
func (p placer) leadsTo(name string, file fs.FileInfo) bool {
	info, err := p.Files.Stat(name)
	return err == nil && filegate.SameFile(info, file)
}

// special returns how to make a copy that has no content of its own, or nil.
func (c *copier) special(source string, from fs.FileInfo) (create func(name string) error, failure string) {
	switch first, copied := c.copies[gnu.InodeOf(from).Identity]; {
	case c.options.Has("s"):
		return func(name string) error { return c.Files.Symlink(source, name) }, "cannot create symbolic link %s"
	case copied || c.options.Has("l"):
		return func(name string) error { return c.Files.Link(cmp.Or(first, source), name) }, "cannot create hard link %s"
	case from.Mode().Type() == fs.ModeSymlink:
		return func(name string) error {
			target, err := c.Files.Readlink(source)
			if err != nil {
				return err
			}
			return c.Files.Symlink(target, name)
		}, "cannot create symbolic link %s"
	case !c.recursive || from.Mode().IsRegular():
		return nil, ""
	case from.Mode().Type() == fs.ModeNamedPipe:
		return func(name string) error { return c.creating().Mkfifo(name, c.newMode(from)) }, "cannot create fifo %s"
	}
	return func(string) error { return syscall.EPERM }, "cannot create special file %s"
}

func (c *copier) copyContent(source, destination string, from fs.FileInfo, exists bool) bool {
	in, err := c.Open(source, os.O_RDONLY, 0)
	if !c.Check(err, "cannot open %s for reading", source) {
		return false
	}
	defer func() { _ = in.Close() }()
	var out io.WriteCloser
	if exists {
		out, err = c.Open(destination, os.O_WRONLY|os.O_TRUNC, 0)
		if errors.Is(err, fs.ErrPermission) && !gnu.IsDenial(err) && c.options.Has("f") {
			exists = c.Files.Remove(destination) != nil
		}
	}
	if !exists {
		mode := c.newMode(from)
		if !from.Mode().IsRegular() {
			mode &= 0o666
		}
		out, err = c.creating().OpenFile(destination, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
		if errors.Is(err, fs.ErrExist) {
			if _, err := c.Files.Lstat(destination); c.Check(err, "cannot stat %s", destination) {
				c.Failf("not writing through dangling symlink %s", c.Quote(destination))
			}
			return false
		}
		if errors.Is(err, syscall.EISDIR) && strings.HasSuffix(destination, "/") {
			err = syscall.ENOTDIR
		}
	}
	return c.Check(err, "cannot create regular file %s", destination) && c.pour(c.Input(source, in), out, destination)
}

// pour copies an input to a file, and closes both.
func (p placer) pour(in *gnu.Input, out io.WriteCloser, name string) bool {
	defer in.Close()
	defer func() { _ = out.Close() }()
	var err error
	for block := range in.Blocks {
		if _, err = out.Write(block); err != nil {
			break
		}
	}
	return p.Check(cmp.Or(err, out.Close()), "error writing %s", name) && p.Check(in.Err, "error reading %s", in.Name)
}

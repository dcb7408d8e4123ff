package filegate

import (
	"errors"
	"path"
	"strings"

	"golang.org/x/sys/unix"
)

// maxLinks is the kernel's limit on the links in one path.
const maxLinks = 40

// place is what a name came to. Even a name that leads nowhere has a path, so that a refusal comes
// before any word on whether it exists.
type place struct {
	name string // as it was given
	path string // absolute and clean, with no link but perhaps its last part
	stat unix.Stat_t
	// absent is why nothing was found at path.
	absent error
	// fault is why the kernel would refuse the name, whatever path holds.
	fault error
	// slash says that the name ended in a slash, and so asks for a directory.
	slash bool
	// recased says that path is a new spelling of the file that is being renamed.
	recased bool
}

func (p *place) exists() bool { return p.absent == nil }
func (p *place) isDir() bool  { return p.is(unix.S_IFDIR) }
func (p *place) isLink() bool { return p.is(unix.S_IFLNK) }

func (p *place) is(kind uint32) bool { return p.exists() && kindOf(&p.stat) == kind }

// missing is the error of an operation that needs something to be there.
func (p *place) missing() error {
	if p.fault != nil {
		return p.fault
	}
	return p.absent
}

// ending says what to do with a link that is the last part of a name.
type ending int

const (
	follow   ending = iota
	noFollow        // unless a slash follows it
	entry           // never: the operation is on the directory's entry
)

func (g *Gate) resolve(name string, last ending) *place { return g.resolveBy(g.look, name, last) }

func (g *Gate) resolveBy(look func(clean string) *place, name string, last ending) *place {
	full := name
	if !strings.HasPrefix(name, "/") {
		full = Join(g.dir, name)
	}
	switch {
	case name == "":
		return &place{name: name, path: path.Clean(full), absent: unix.ENOENT, fault: unix.ENOENT}
	case len(name) >= unix.PathMax:
		return &place{name: name, path: path.Clean(full[:unix.PathMax]), absent: unix.ENAMETOOLONG, fault: unix.ENAMETOOLONG}
	}
	dots := strings.HasSuffix(full, "/.") || strings.HasSuffix(full, "/..")
	slash := dots || strings.HasSuffix(full, "/")
	followLast := last == follow || slash && last == noFollow || dots

	var p *place
	if !strings.Contains(full, "/..") {
		p = look(path.Clean(full))
	}
	if p == nil || errors.Is(p.absent, unix.ELOOP) || p.isLink() && followLast {
		p = g.walk(full, followLast)
	}
	p.name, p.slash = name, p.slash || slash
	switch base := path.Base(full); {
	case p.fault != nil:
	case p.slash && p.exists() && !p.isDir():
		p.fault = unix.ENOTDIR
	case (base == "." || base == "..") && !p.exists():
		p.fault = p.absent
	case (base == "." || base == "..") && last == entry:
		p.fault = unix.EINVAL
	}
	g.respell(p)
	return p
}

// look examines a clean path, and finds ELOOP if a link leads to its last part.
func (g *Gate) look(path string) *place {
	p := &place{path: path}
	p.absent = g.lstat(path, &p.stat)
	return p
}

// walk resolves an absolute name one part at a time, as the kernel would.
func (g *Gate) walk(rest string, followLast bool) *place {
	p := g.look("/")
	var fault error
	slash := false
	for links := 0; ; {
		var part string
		part, rest, _ = strings.Cut(strings.TrimLeft(rest, "/"), "/")
		if part == "" {
			p.fault, p.slash = fault, slash
			return p
		}
		if fault == nil && !p.isDir() {
			if fault = p.absent; fault == nil {
				fault = unix.ENOTDIR
			}
		}
		dir := p.path
		p = g.look(path.Join(dir, part))
		isLast := strings.Trim(rest, "/") == ""
		if !p.isLink() || isLast && !followLast {
			continue
		}
		g.respell(p)
		if g.hides(p.path) {
			p.fault = unix.EACCES
			return p
		}
		target, err := g.readlink(p.path)
		if links++; links > maxLinks || g.literal {
			p.fault = unix.ELOOP
			return p
		}
		if err != nil { // It is a link no longer: look again.
			target = part
		}
		if strings.HasPrefix(target, "/") {
			dir = "/"
		}
		slash = slash || isLast && strings.HasSuffix(target, "/")
		p, rest = g.look(dir), target+"/"+rest
	}
}

// hides says whether even the text of a link is beyond every permit.
func (g *Gate) hides(link string) bool {
	for i := range g.settings.Floors {
		if refuses(&g.settings.Floors[i], readLink.ofPath(link)) {
			return true
		}
	}
	return false
}

func (g *Gate) readlink(link string) (target string, err error) {
	err = g.inParent(link, func(dir int, base string) error {
		buffer := make([]byte, unix.PathMax)
		n, err := unix.Readlinkat(dir, base, buffer)
		if err == nil {
			target = string(buffer[:n])
		}
		return err
	})
	return target, err
}

// inParent acts on a clean path through a descriptor of its directory.
func (g *Gate) inParent(clean string, act func(dir int, base string) error) error {
	return g.onOpen(path.Dir(clean), searchOnly|unix.O_DIRECTORY, func(dir int) error { return act(dir, path.Base(clean)) })
}

// onOpen acts on a clean path through its own descriptor.
func (g *Gate) onOpen(clean string, flag int, act func(fd int) error) error {
	fd, err := g.openDecided(clean, flag, 0)
	if err != nil {
		return err
	}
	defer closeFD(fd)
	return act(fd)
}

// onEntry is inParent for an entry that must still be the one that was decided.
func (g *Gate) onEntry(p *place, act func(dir int, base string) error) error {
	if err := p.missing(); err != nil {
		return err
	}
	return g.inParent(p.path, func(dir int, base string) error {
		var now unix.Stat_t
		if err := unix.Fstatat(dir, base, &now, unix.AT_SYMLINK_NOFOLLOW); err != nil {
			return err
		}
		if !p.holds(&now) {
			return errChanged
		}
		return act(dir, base)
	})
}

// holds says whether a file is the one that was found. A new file can reuse the number of a removed one.
func (p *place) holds(now *unix.Stat_t) bool {
	return identityOf(now) == identityOf(&p.stat) && kindOf(now) == kindOf(&p.stat)
}

// openDecided opens a path that had no link in it when it was resolved.
func (g *Gate) openDecided(path string, flag int, mode uint32) (int, error) {
	for {
		fd, err := g.openExact(path, flag|unix.O_CLOEXEC, mode)
		switch {
		case errors.Is(err, unix.EINTR):
		case errors.Is(err, unix.ELOOP):
			return -1, errChanged
		default:
			return fd, err
		}
	}
}

// closeFD closes a descriptor through which nothing was written.
func closeFD(fd int) { _ = unix.Close(fd) }

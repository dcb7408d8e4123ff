package filegate

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// create makes a new entry in a directory.
func (g *Gate) create(verb, name string, op *operation, act func(dir int, base string) error) error {
	return settle(verb, name, func() error {
		p := g.resolve(name, entry)
		return g.do(completed, func() error { return g.onVacancy(p, op == createDir, act) }, op.of(p))
	})
}

func (g *Gate) onVacancy(p *place, forDir bool, act func(dir int, base string) error) error {
	switch {
	case p.exists():
		return unix.EEXIST
	case p.fault != nil:
		return p.fault
	case p.slash && !forDir:
		return unix.ENOENT
	}
	return g.inParent(p.path, act)
}

// Mkdir makes a directory.
func (g *Gate) Mkdir(name string, perm fs.FileMode) error {
	return g.create("mkdir", name, createDir, func(dir int, base string) error {
		return unix.Mkdirat(dir, base, permissionBits(perm&^g.umask))
	})
}

// MkdirAll makes a directory and its missing parents. It asks only about those that it makes, or
// read_metadata if there are none.
func (g *Gate) MkdirAll(name string, perm fs.FileMode) error {
	if p := g.resolve(name, follow); p.isDir() && p.fault == nil {
		_, err := g.Stat(name)
		return err
	}
	return g.mkdirs(name, perm)
}

func (g *Gate) mkdirs(name string, perm fs.FileMode) error {
	parent, _ := path.Split(strings.TrimRight(name, "/"))
	if parent != "" && errors.Is(g.resolve(parent, follow).missing(), unix.ENOENT) {
		if err := g.mkdirs(strings.TrimRight(parent, "/"), perm); err != nil {
			return err
		}
	}
	err := g.Mkdir(name, perm)
	if errors.Is(err, unix.EEXIST) && g.resolve(name, follow).isDir() {
		return nil
	}
	return err
}

// Mkfifo makes a named pipe.
func (g *Gate) Mkfifo(name string, perm fs.FileMode) error {
	return g.Mknod(name, fs.ModeNamedPipe|perm)
}

// Mknod makes an empty file, a named pipe or the name of a socket, but no device. It asks write_content.
func (g *Gate) Mknod(name string, mode fs.FileMode) error {
	return g.create("mknod", name, writeContent, func(dir int, base string) error {
		if mode.Type()&^(fs.ModeNamedPipe|fs.ModeSocket) != 0 {
			return unix.EPERM
		}
		return g.makeNode(dir, base, KernelMode(mode&^g.umask))
	})
}

// Symlink makes a link at name. Its target is decided whenever the link is followed.
func (g *Gate) Symlink(target, name string) error {
	return g.create("symlink", name, symlink, func(dir int, base string) error {
		return unix.Symlinkat(target, dir, base)
	})
}

type none struct{}

// changing is an operation on entries that exist.
func (g *Gate) changing(verb string, op *operation, last ending, act func(dir int, base string, i int) error) batch[none] {
	return batch[none]{verb: verb, op: op, last: last, result: completed, act: func(p *place, i int) (none, error) {
		return none{}, g.onEntry(p, func(dir int, base string) error { return act(dir, base, i) })
	}}
}

func (g *Gate) change(b batch[none], name string) error {
	_, err := b.one(g, name, 0)
	return err
}

// Chmod asks set_permissions.
func (g *Gate) Chmod(name string, mode fs.FileMode) error { return g.change(g.chmodding(mode), name) }

// ChmodEach is Chmod of many names, each to its own mode, in one request.
func (g *Gate) ChmodEach(names []string, modes []fs.FileMode) []error {
	return g.chmodding(modes...).failures(g, names)
}

func (g *Gate) chmodding(modes ...fs.FileMode) batch[none] {
	return g.changing("chmod", setPermissions, follow, func(dir int, base string, i int) error {
		return chmodEntry(dir, base, permissionBits(modes[i]))
	})
}

// Lchown asks set_permissions. An id of -1 is left as it is.
func (g *Gate) Lchown(name string, uid, gid int) error { return g.chown(name, noFollow, uid, gid) }

// Chown is Lchown of what a link leads to.
func (g *Gate) Chown(name string, uid, gid int) error { return g.chown(name, follow, uid, gid) }

func (g *Gate) chown(name string, last ending, uid, gid int) error {
	return g.change(g.changing("chown", setPermissions, last, func(dir int, base string, _ int) error {
		return unix.Fchownat(dir, base, uid, gid, unix.AT_SYMLINK_NOFOLLOW)
	}), name)
}

// Chtimes asks write_content. It leaves a zero time unchanged.
func (g *Gate) Chtimes(name string, atime, mtime time.Time) error {
	return g.change(g.stamping(follow, Times{atime, mtime}), name)
}

// Lchtimes is Chtimes of a link itself.
func (g *Gate) Lchtimes(name string, atime, mtime time.Time) error {
	return g.change(g.stamping(noFollow, Times{atime, mtime}), name)
}

// Times are when a file was last read and changed.
type Times struct{ Accessed, Modified time.Time }

// LchtimesEach is Lchtimes of many names, each to its own times, in one request.
func (g *Gate) LchtimesEach(names []string, times []Times) []error {
	return g.stamping(noFollow, times...).failures(g, names)
}

func (g *Gate) stamping(last ending, times ...Times) batch[none] {
	return g.changing("chtimes", setTimes, last, func(dir int, base string, i int) error {
		both := []unix.Timespec{Timespec(times[i].Accessed), Timespec(times[i].Modified)}
		return unix.UtimesNanoAt(dir, base, both, unix.AT_SYMLINK_NOFOLLOW)
	})
}

// Timespec converts a time for utimensat(2), with the zero time for "unchanged".
func Timespec(t time.Time) unix.Timespec {
	if t.IsZero() {
		return unix.Timespec{Nsec: timeOmit}
	}
	return unix.Timespec{Sec: t.Unix(), Nsec: int64(t.Nanosecond())}
}

// Truncate asks write_content.
func (g *Gate) Truncate(name string, size int64) error {
	return g.change(g.changing("truncate", writeContent, follow, func(dir int, base string, _ int) error {
		fd, err := unix.Openat(dir, base, os.O_WRONLY|unix.O_NOFOLLOW|unix.O_NONBLOCK|unix.O_NOCTTY|unix.O_CLOEXEC, 0)
		if err != nil {
			return err
		}
		defer closeFD(fd)
		return unix.Ftruncate(fd, size)
	}), name)
}

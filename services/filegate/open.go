package filegate

import (
	"context"
	"io/fs"
	"os"

	"golang.org/x/sys/unix"
)

// openFlags are the flags that reach the kernel. The others could yield a descriptor that stands for
// more than one file's content.
const openFlags = unix.O_ACCMODE | unix.O_APPEND | unix.O_CREAT | unix.O_EXCL | unix.O_SYNC | unix.O_DSYNC |
	unix.O_NONBLOCK | passedFlags

// Open opens a file for reading. A directory is refused with EISDIR: see List.
func (g *Gate) Open(name string) (*os.File, error) { return g.OpenFile(name, os.O_RDONLY, 0) }

// OpenFile asks read_content, write_content or both, as flag requires.
func (g *Gate) OpenFile(name string, flag int, perm fs.FileMode) (*os.File, error) {
	return asFile(name)(g.OpenDescriptor(name, flag, perm))
}

// OpenDescriptor is OpenFile for a caller that passes the descriptor on.
func (g *Gate) OpenDescriptor(name string, flag int, perm fs.FileMode) (int, error) {
	if flag&unix.O_ACCMODE == unix.O_RDONLY && flag&unix.O_TRUNC != 0 {
		flag |= unix.O_RDWR // The file is emptied through its descriptor.
	}
	var operations []*operation
	if flag&unix.O_ACCMODE != unix.O_WRONLY {
		operations = append(operations, readContent)
	}
	if flag&unix.O_ACCMODE != unix.O_RDONLY || flag&unix.O_CREAT != 0 {
		operations = append(operations, writeContent)
	}
	return g.open(name, flag, perm, operations...)
}

// OpenProgram opens a file that the kernel is about to run. It asks exec, and read_content too, since a
// running program can read itself.
func (g *Gate) OpenProgram(name string) (int, error) {
	return g.open(name, unix.O_RDONLY, 0, execute, readContent)
}

func asFile(name string) func(int, error) (*os.File, error) {
	return func(fd int, err error) (*os.File, error) {
		if err != nil {
			return nil, err
		}
		return os.NewFile(uintptr(fd), name), nil
	}
}

func (g *Gate) open(name string, flag int, perm fs.FileMode, operations ...*operation) (int, error) {
	last := follow
	if flag&unix.O_NOFOLLOW != 0 || exclusive(flag) {
		last = noFollow
	}
	o := opening{gate: g, flag: flag, mode: permissionBits(perm &^ g.umask), fd: -1}
	err := settle("open", name, func() error {
		if o.fd < 0 {
			o.at = g.resolve(name, last)
		}
		questions := make([]question, len(operations))
		for i, op := range operations {
			questions[i] = op.of(o.at)
		}
		return g.do(issued, o.act, questions...)
	})
	if err != nil {
		o.abandon()
	}
	return o.fd, err
}

// opening is one open, across the attempts at it.
type opening struct {
	gate *Gate
	at   *place
	flag int
	mode uint32
	fd   int
	// empty says that the file is new, so that there is nothing to truncate.
	empty bool
}

// act opens the file that was decided. If another has taken its name, that one is held, untouched, for
// the next decision, so that a file which is replaced all the time can still be opened.
func (o *opening) act() (err error) {
	if o.fd < 0 {
		if o.fd, err = o.descriptor(); err != nil {
			return err
		}
		var now unix.Stat_t
		if err := unix.Fstat(o.fd, &now); err != nil {
			return err
		}
		replaced := o.at.exists() && !o.at.holds(&now)
		o.empty = !o.at.exists() && now.Size == 0
		o.at.stat, o.at.absent = now, nil
		if replaced {
			return errChanged
		}
	}
	if o.at.isDir() {
		return unix.EISDIR
	}
	if o.flag&unix.O_TRUNC != 0 && o.at.is(unix.S_IFREG) && !o.empty {
		return unix.Ftruncate(o.fd, 0)
	}
	return nil
}

func exclusive(flag int) bool { return flag&unix.O_EXCL != 0 && flag&unix.O_CREAT != 0 }

func (o *opening) descriptor() (int, error) {
	p, flag := o.at, o.flag&openFlags|unix.O_NOCTTY
	switch {
	case p.fault != nil:
		return -1, p.fault
	case p.exists() && exclusive(flag):
		return -1, unix.EEXIST
	case p.isLink():
		return -1, unix.ELOOP
	case p.slash && flag&unix.O_CREAT != 0:
		return -1, unix.EISDIR
	case p.is(unix.S_IFIFO) && flag&unix.O_NONBLOCK == 0:
		return o.gate.openPipe(p.path, flag&^unix.O_CREAT)
	}
	return o.gate.openDecided(p.path, flag, o.mode)
}

// openPipe waits for the other end of a named pipe. If the caller gives up, it is that end itself.
func (g *Gate) openPipe(path string, flag int) (int, error) {
	opened := make(chan struct{})
	stop := context.AfterFunc(g.ctx, func() {
		if fd, err := g.openDecided(path, unix.O_RDWR|unix.O_NONBLOCK, 0); err == nil {
			<-opened
			closeFD(fd)
		}
	})
	fd, err := g.openDecided(path, flag, 0)
	close(opened)
	if stop(); err == nil && g.ctx.Err() != nil {
		closeFD(fd)
		return -1, g.ctx.Err()
	}
	return fd, err
}

func (o *opening) abandon() {
	if o.fd >= 0 {
		closeFD(o.fd)
		o.fd = -1
	}
}

// OpenEach opens regular files for reading; keep a batch to a few hundred, since each holds a descriptor.
// Any other name gets ErrAlone: the open of a pipe may wait for what is done with the files before it.
func (g *Gate) OpenEach(names []string) []Result[*os.File] {
	b := g.opens(readContent, follow, unix.O_RDONLY, func(int) fs.FileMode { return 0 })
	b.takes = func(p *place) bool { return p.is(unix.S_IFREG) }
	return b.run(g, names)
}

// CreateEach makes new files, each with its own mode, and opens them for writing, as O_EXCL does.
func (g *Gate) CreateEach(names []string, perms []fs.FileMode) []Result[*os.File] {
	const flag = unix.O_WRONLY | unix.O_CREAT | unix.O_EXCL
	return g.opens(writeContent, noFollow, flag, func(i int) fs.FileMode { return perms[i] }).run(g, names)
}

func (g *Gate) opens(op *operation, last ending, flag int, perm func(i int) fs.FileMode) batch[*os.File] {
	return batch[*os.File]{
		verb: "open", op: op, last: last, result: issued,
		act: func(p *place, i int) (*os.File, error) {
			o := opening{gate: g, at: p, flag: flag, mode: permissionBits(perm(i) &^ g.umask), fd: -1}
			err := o.act()
			if err != nil {
				o.abandon()
			}
			return asFile(p.name)(o.fd, err)
		},
		discard: func(file *os.File) { _ = file.Close() },
	}
}

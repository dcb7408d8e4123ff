package mount

import (
	"errors"
	"slices"
	"sync/atomic"

	"github.com/hanwen/go-fuse/v2/fuse"
	"golang.org/x/sys/unix"

	"boxwood/services/filegate"
)

// forExec is among the flags of an open that execve makes.
const forExec = 0x20

// handle is an open file or directory.
type handle struct {
	node     *node
	fd       int // -1 for a directory
	writable bool
	users    atomic.Int32
	// listing is a directory's entries as they were at its first read. The kernel reads it one call at a time.
	listing []filegate.Entry
}

func (h *handle) release() {
	if h.users.Add(-1) == 0 && h.fd >= 0 {
		_ = unix.Close(h.fd) // Flush has reported what the host had to say
	}
}

func (fs *fileSystem) withHandle(id uint64, act func(*handle) error) error {
	fs.mu.Lock()
	h := fs.handles[id]
	if h != nil {
		h.users.Add(1)
	}
	fs.mu.Unlock()
	if h == nil {
		return unix.EBADF
	}
	defer h.release()
	return act(h)
}

// anyHandle gives one of a file's handles, to be released, or nil.
func (fs *fileSystem) anyHandle(n *node) *handle {
	fs.mu.Lock()
	defer fs.mu.Unlock()
	if len(n.open) == 0 {
		return nil
	}
	n.open[0].users.Add(1)
	return n.open[0]
}

func (fs *fileSystem) register(h *handle, out *fuse.OpenOut) {
	h.users.Store(1)
	fs.mu.Lock()
	defer fs.mu.Unlock()
	fs.lastID++
	out.Fh, fs.handles[fs.lastID] = fs.lastID, h
	if h.fd < 0 {
		return
	}
	n := h.node
	if n.open = append(n.open, h); len(n.open) == 1 {
		n.written = n.stat.Mtim
	}
	if !n.changed && n.lifetime() != 0 {
		out.OpenFlags |= fuse.FOPEN_KEEP_CACHE
	}
	if n.changed = false; !h.writable {
		out.OpenFlags |= fuse.FOPEN_NOFLUSH
	}
}

// openFile leaves appending to Write, since the kernel also writes mapped pages through a handle.
func (fs *fileSystem) openFile(gate *filegate.Gate, path string, flags, mode uint32) (h *handle, stat unix.Stat_t, err error) {
	access := flags & unix.O_ACCMODE
	h = &handle{writable: access != unix.O_RDONLY}
	switch {
	case fs.noRead && access != unix.O_WRONLY:
		err = unix.EACCES
	case flags&forExec != 0:
		h.fd, err = gate.OpenProgram(path)
	default:
		h.fd, err = gate.OpenDescriptor(path, int(flags)&^unix.O_APPEND|unix.O_NONBLOCK, filegate.FileMode(mode))
	}
	if err != nil {
		return nil, stat, stale(err)
	}
	if err = unix.Fstat(h.fd, &stat); err != nil || stat.Mode&unix.S_IFMT != unix.S_IFREG {
		_ = unix.Close(h.fd)
		return nil, stat, unix.ESTALE
	}
	return h, stat, nil
}

func (fs *fileSystem) Open(interrupt <-chan struct{}, in *fuse.OpenIn, out *fuse.OpenOut) fuse.Status {
	return fs.decided(interrupt, func(gate *filegate.Gate) error {
		n, path, err := fs.locate(in.NodeId)
		if err != nil {
			return err
		}
		h, stat, err := fs.openFile(gate, path, in.Flags, 0)
		if err != nil {
			return err
		}
		if err := fs.refresh(n, &stat); err != nil {
			_ = unix.Close(h.fd)
			return err
		}
		h.node = n
		fs.register(h, out)
		return nil
	})
}

// refresh has the kernel drop attributes that are out of date, whether or not the watcher has heard yet.
func (fs *fileSystem) refresh(n *node, stat *unix.Stat_t) error {
	fs.mu.Lock()
	outdated := differs(&n.stat, stat)
	fs.mu.Unlock()
	if outdated {
		fs.server.InodeNotify(n.id, attributesOnly, 0)
	}
	return fs.confirm(n, stat)
}

func (fs *fileSystem) Create(interrupt <-chan struct{}, in *fuse.CreateIn, name string, out *fuse.CreateOut) fuse.Status {
	defer fs.occupy(in.NodeId)()
	return fs.decided(interrupt, func(gate *filegate.Gate) error {
		dir, err := fs.enter(in.NodeId)
		if err != nil {
			return err
		}
		h, stat, err := fs.openFile(gate, dir.join(name), in.Flags|unix.O_CREAT, in.Mode)
		if err != nil {
			return err
		}
		h.node = fs.admit(dir, name, &stat, &out.EntryOut)
		fs.register(h, &out.OpenOut)
		return nil
	})
}

func (fs *fileSystem) Release(_ <-chan struct{}, in *fuse.ReleaseIn) {
	fs.mu.Lock()
	h := fs.handles[in.Fh]
	delete(fs.handles, in.Fh)
	if h != nil {
		h.node.open = slices.DeleteFunc(h.node.open, func(other *handle) bool { return other == h })
		h.node.unlock(func(_ uint64, owner *lockOwner) bool { return owner.through == h })
	}
	fs.mu.Unlock()
	if h != nil {
		h.release()
		h.node.dropIdleClaim()
	}
}

func (fs *fileSystem) Read(_ <-chan struct{}, in *fuse.ReadIn, buffer []byte) (fuse.ReadResult, fuse.Status) {
	filled := 0
	err := fs.withHandle(in.Fh, func(h *handle) error {
		// The kernel takes a short read for the end of the file.
		for buffer = buffer[:in.Size]; filled < len(buffer); {
			n, err := unix.Pread(h.fd, buffer[filled:], int64(in.Offset)+int64(filled))
			if n <= 0 {
				return err
			}
			filled += n
		}
		return nil
	})
	return fuse.ReadResultData(buffer[:filled]), fs.status(err)
}

func (fs *fileSystem) Write(_ <-chan struct{}, in *fuse.WriteIn, data []byte) (uint32, fuse.Status) {
	flags, written := 0, 0
	if in.Flags&unix.O_APPEND != 0 && in.WriteFlags&fuse.WRITE_CACHE == 0 {
		flags = unix.RWF_APPEND
	}
	err := fs.withHandle(in.Fh, func(h *handle) (err error) {
		defer fs.writing(h)()
		written, err = unix.Pwritev2(h.fd, [][]byte{data}, int64(in.Offset), flags)
		return err
	})
	return uint32(max(written, 0)), fs.status(err)
}

// writing marks a change as this mount's own, until the function that it returns is called.
func (fs *fileSystem) writing(h *handle) (done func()) {
	fs.mu.Lock()
	defer fs.mu.Unlock()
	h.node.writing++
	fs.watcher.echoing.Store(true)
	return func() {
		var stat unix.Stat_t
		_ = unix.Fstat(h.fd, &stat) // without a time, the change counts as another's
		fs.mu.Lock()
		defer fs.mu.Unlock()
		h.node.writing--
		h.node.written = stat.Mtim
	}
}

// writtenOutside says that an open file's last change was not made through this mount.
func (fs *fileSystem) writtenOutside(n *node) bool {
	h := fs.anyHandle(n)
	if h == nil {
		return false
	}
	defer h.release()
	fs.mu.Lock()
	defer fs.mu.Unlock()
	var stat unix.Stat_t
	return n.writing == 0 && unix.Fstat(h.fd, &stat) == nil && stat.Mtim != n.written
}

// Flush comes with each close, which ends the process's locks and is when NFS reports a failed write.
func (fs *fileSystem) Flush(_ <-chan struct{}, in *fuse.FlushIn) fuse.Status {
	return fs.status(fs.withHandle(in.Fh, func(h *handle) error {
		fs.mu.Lock()
		h.node.unlock(func(id uint64, _ *lockOwner) bool { return id == in.LockOwner })
		fs.mu.Unlock()
		h.node.dropIdleClaim()
		fd, err := unix.Dup(h.fd)
		if errors.Is(err, unix.EMFILE) {
			return nil
		}
		return unix.Close(fd)
	}))
}

func (fs *fileSystem) Fsync(_ <-chan struct{}, in *fuse.FsyncIn) fuse.Status {
	sync := unix.Fsync
	if in.FsyncFlags&1 != 0 {
		sync = unix.Fdatasync
	}
	return fs.status(fs.withHandle(in.Fh, func(h *handle) error { return sync(h.fd) }))
}

func (fs *fileSystem) Fallocate(_ <-chan struct{}, in *fuse.FallocateIn) fuse.Status {
	return fs.status(fs.withHandle(in.Fh, func(h *handle) error {
		defer fs.writing(h)()
		return unix.Fallocate(h.fd, in.Mode, int64(in.Offset), int64(in.Length))
	}))
}

func (fs *fileSystem) Lseek(_ <-chan struct{}, in *fuse.LseekIn, out *fuse.LseekOut) fuse.Status {
	return fs.status(fs.withHandle(in.Fh, func(h *handle) error {
		offset, err := unix.Seek(h.fd, int64(in.Offset), int(in.Whence))
		out.Offset = uint64(offset)
		return err
	}))
}

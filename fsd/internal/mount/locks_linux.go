package mount

import (
	"errors"
	"math"
	"time"

	"github.com/hanwen/go-fuse/v2/fuse"
	"golang.org/x/sys/unix"
)

// lockOwner holds one process's record locks on one file. They are the host's own locks, so programs
// outside the box and in its other sandboxes see them. The host tells owners apart by their open files,
// so each owner has its own.
type lockOwner struct {
	*handle
	// through is the handle of its last lock. A read-only one has no Flush, so its Release ends the locks.
	through *handle
}

// unlock ends the locks of some owners.
func (n *node) unlock(ends func(id uint64, owner *lockOwner) bool) {
	for id, owner := range n.locks {
		if ends(id, owner) {
			delete(n.locks, id)
			owner.release()
		}
	}
}

// asOwner gives act the open file that holds a process's locks.
func (fs *fileSystem) asOwner(h *handle, id uint64, act func(fd int) error) error {
	n := h.node
	fs.mu.Lock()
	if n.locks[id] == nil {
		fs.mu.Unlock()
		own, _, err := fs.reopen(h)
		if err != nil {
			return err
		}
		fs.mu.Lock()
		if n.locks == nil {
			n.locks = map[uint64]*lockOwner{}
		}
		if n.locks[id] == nil {
			n.locks[id] = &lockOwner{handle: own}
		} else {
			own.release()
		}
	}
	owner := n.locks[id]
	owner.through = h
	owner.users.Add(1)
	fs.mu.Unlock()
	defer n.dropIdleClaim()
	defer owner.release()
	return act(owner.fd)
}

// reopen opens a file again, for its locks alone. The kernel has checked that the program may take them.
// A file with no name left cannot be opened again, so the processes that share it count as one owner.
func (fs *fileSystem) reopen(h *handle) (own *handle, apart bool, err error) {
	own = &handle{}
	own.users.Store(1)
	if _, path, err := fs.locate(h.node.id); err == nil {
		for _, access := range []int{unix.O_RDWR, unix.O_RDONLY, unix.O_WRONLY} {
			if own.fd, err = fs.plain.OpenDescriptor(path, access|unix.O_NONBLOCK, 0); err != nil {
				continue
			}
			var stat unix.Stat_t
			if unix.Fstat(own.fd, &stat) == nil && fs.refresh(h.node, &stat) == nil {
				return own, true, nil
			}
			_ = unix.Close(own.fd)
			break
		}
	}
	own.fd, err = unix.Dup(h.fd)
	return own, false, err
}

func region(lock *fuse.FileLock) *unix.Flock_t {
	record := &unix.Flock_t{Type: int16(lock.Typ), Start: int64(lock.Start)}
	if lock.End != math.MaxInt64 {
		record.Len = int64(lock.End-lock.Start) + 1
	}
	return record
}

func (fs *fileSystem) GetLk(_ <-chan struct{}, in *fuse.LkIn, out *fuse.LkOut) fuse.Status {
	record := region(&in.Lk)
	err := fs.withHandle(in.Fh, func(h *handle) error {
		return fs.asOwner(h, in.Owner, func(fd int) error { return h.node.getRecordLock(fd, record) })
	})
	out.Lk = fuse.FileLock{Typ: uint32(record.Type), Start: uint64(record.Start), End: math.MaxInt64}
	if record.Len != 0 {
		out.Lk.End = uint64(record.Start + record.Len - 1)
	}
	return fs.status(err)
}

// SetLk waits a moment for a lock that another handle of this mount holds: the kernel lets close return
// before it sends Release.
func (fs *fileSystem) SetLk(_ <-chan struct{}, in *fuse.LkIn) fuse.Status {
	const grace = 20 * time.Millisecond
	start := time.Now()
	return fs.lock(in, func(h *handle) error {
		if time.Since(start) > grace || !fs.mayBeClosing(h, in) {
			return unix.EAGAIN
		}
		time.Sleep(time.Millisecond)
		return nil
	})
}

func (fs *fileSystem) mayBeClosing(h *handle, in *fuse.LkIn) bool {
	fs.mu.Lock()
	defer fs.mu.Unlock()
	for id, owner := range h.node.locks {
		if id != in.Owner && !owner.through.writable {
			return true
		}
	}
	return in.LkFlags&fuse.LK_FLOCK != 0
}

// SetLkw polls, since a thread that waits in the host's kernel could not be interrupted.
func (fs *fileSystem) SetLkw(interrupt <-chan struct{}, in *fuse.LkIn) fuse.Status {
	pause := 100 * time.Microsecond
	return fs.lock(in, func(*handle) error {
		pause = min(2*pause, 20*time.Millisecond)
		select {
		case <-interrupt:
			return unix.EINTR
		case <-time.After(pause):
			return nil
		}
	})
}

// lock tries until it succeeds or wait gives an error.
func (fs *fileSystem) lock(in *fuse.LkIn, wait func(*handle) error) fuse.Status {
	return fs.status(fs.withHandle(in.Fh, func(h *handle) error {
		err := fs.tryLock(h, in)
		for errors.Is(err, unix.EAGAIN) {
			if err = wait(h); err != nil {
				return err
			}
			err = fs.tryLock(h, in)
		}
		// Whoever takes a lock expects to see what its last holder wrote.
		var stat unix.Stat_t
		if err == nil && in.Lk.Typ != unix.F_UNLCK && unix.Fstat(h.fd, &stat) == nil {
			err = fs.refresh(h.node, &stat)
		}
		return err
	}))
}

func (fs *fileSystem) tryLock(h *handle, in *fuse.LkIn) error {
	if in.LkFlags&fuse.LK_FLOCK != 0 {
		how := map[uint32]int{unix.F_RDLCK: unix.LOCK_SH, unix.F_WRLCK: unix.LOCK_EX, unix.F_UNLCK: unix.LOCK_UN}
		return unix.Flock(h.fd, how[in.Lk.Typ]|unix.LOCK_NB)
	}
	return fs.asOwner(h, in.Owner, func(fd int) error { return fs.setRecordLock(h, fd, region(&in.Lk)) })
}

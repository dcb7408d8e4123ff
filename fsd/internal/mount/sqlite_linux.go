package mount

import (
	"errors"
	"strings"

	"golang.org/x/sys/unix"
)

// The users of a SQLite database in WAL mode share its index through a mapping of the -shm file. A mount has
// its own pages, so they could corrupt the database from two sides of it. A mount therefore claims SQLite's
// lock bytes on the host, exclusively, while any of its programs has them locked, and its programs contend
// with each other for stand-ins at a far offset. The offsets are those of SQLite's "WAL-mode File Format".
var (
	// databaseLocks give the second party "database is locked", after its own busy timeout.
	databaseLocks = span{start: 1 << 30, length: 512}
	// indexLock is held by whoever maps the index, also if it came to WAL mode with the database already locked.
	indexLock = span{start: 128, length: 1}
)

const standIn = 1 << 40

type span struct{ start, length int64 }

func (s span) holds(record *unix.Flock_t) bool {
	return record.Len > 0 && record.Start >= s.start && record.Len <= s.start+s.length-record.Start
}

func (s span) lock(kind int16, offset int64) *unix.Flock_t {
	return &unix.Flock_t{Type: kind, Start: s.start + offset, Len: s.length}
}

// claim is a mount's hold on a file's lock bytes.
type claim struct {
	span
	*handle
}

func setLock(fd int, record *unix.Flock_t) error {
	return unix.FcntlFlock(uintptr(fd), unix.F_OFD_SETLK, record)
}

func inWALMode(fd int) bool {
	var header [20]byte
	n, _ := unix.Pread(fd, header[:], 0) // what cannot be read is no database
	return n == len(header) && string(header[:16]) == "SQLite format 3\x00" && header[19] == 2
}

// setRecordLock takes or ends a lock through its owner's descriptor.
func (fs *fileSystem) setRecordLock(h *handle, fd int, record *unix.Flock_t) error {
	n := h.node
	n.claiming.Lock()
	defer n.claiming.Unlock()
	if n.claim == nil && record.Type != unix.F_UNLCK {
		if err := fs.claimIfNeeded(h, fd, record); err != nil {
			return err
		}
	}
	if n.claim != nil && n.claim.holds(record) {
		record.Start += standIn
	}
	return setLock(fd, record)
}

func (fs *fileSystem) claimIfNeeded(h *handle, fd int, record *unix.Flock_t) error {
	fs.mu.Lock()
	name := h.node.name
	fs.mu.Unlock()
	if indexLock.holds(record) && strings.HasSuffix(name, "-shm") {
		err := fs.claim(h, indexLock)
		if errors.Is(err, unix.EBADF) {
			return unix.EAGAIN // SQLite reads without the index if nobody else has it
		}
		return err
	}
	// SQLite begins with a read lock on the first byte, which keeps the header from changing.
	first := span{databaseLocks.start, 1}
	if record.Type != unix.F_RDLCK || !first.holds(record) {
		return nil
	}
	if err := setLock(fd, record); err != nil || !inWALMode(fd) {
		return err
	}
	if err := setLock(fd, first.lock(unix.F_UNLCK, 0)); err != nil {
		return err
	}
	if err := fs.claim(h, databaseLocks); !errors.Is(err, unix.EBADF) {
		return err
	}
	return nil
}

// claim fails with EAGAIN if anyone outside holds the bytes, and with EBADF if the mount cannot write the file.
func (fs *fileSystem) claim(h *handle, bytes span) error {
	own, apart, err := fs.reopen(h)
	if err != nil {
		return err
	}
	if err = unix.EBADF; apart { // a lock on a shared descriptor would outlast the claim
		err = setLock(own.fd, bytes.lock(unix.F_WRLCK, 0))
	}
	if err != nil {
		own.release()
		return err
	}
	h.node.claim = &claim{bytes, own}
	fs.server.InodeNotify(h.node.id, 0, 0) // writes through the host's mappings raise no event
	return nil
}

// getRecordLock replaces a record with a lock that is in its way.
func (n *node) getRecordLock(fd int, record *unix.Flock_t) error {
	n.claiming.Lock()
	defer n.claiming.Unlock()
	moved := n.claim != nil && n.claim.holds(record)
	if moved {
		record.Start += standIn
	}
	err := unix.FcntlFlock(uintptr(fd), unix.F_OFD_GETLK, record)
	if moved && record.Start >= standIn {
		record.Start -= standIn
	}
	return err
}

// dropIdleClaim follows every unlock. The kernel writes a mapping's pages back before it reports a close.
func (n *node) dropIdleClaim() {
	n.claiming.Lock()
	defer n.claiming.Unlock()
	if n.claim == nil {
		return
	}
	held := n.claim.lock(unix.F_WRLCK, standIn)
	if unix.FcntlFlock(uintptr(n.claim.fd), unix.F_OFD_GETLK, held) == nil && held.Type == unix.F_UNLCK {
		n.claim.release()
		n.claim = nil
	}
}

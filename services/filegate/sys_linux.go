package filegate

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io/fs"
	"slices"
	"strconv"
	"sync"

	"boxwood/services/sandbox"

	"golang.org/x/sys/unix"
)

const (
	foldsCase  = false
	searchOnly = unix.O_PATH
	// passedFlags are the flags of open that a caller may choose, beside the portable ones.
	passedFlags = unix.O_NOATIME
	timeOmit    = unix.UTIME_OMIT
)

// openExact opens a clean path, and fails with ELOOP at any link.
func (g *Gate) openExact(path string, flag int, mode uint32) (int, error) {
	how := unix.OpenHow{Flags: uint64(flag), Resolve: unix.RESOLVE_NO_SYMLINKS}
	if flag&unix.O_CREAT != 0 {
		how.Mode = uint64(mode)
	}
	leadsToReach := func(tree string) bool { return sandbox.Within(tree, path) }
	if g.zoneOf(path) != scratch || slices.ContainsFunc(g.settings.Reach, leadsToReach) {
		return unix.Openat2(unix.AT_FDCWD, path, &how)
	}
	// A workspace under /tmp is mounted inside the scratch folder, which the agent changes at will.
	// Renaming the mount's parent must not turn the workspace's files into scratch files.
	root, err := unix.Open(g.settings.Scratch, unix.O_PATH|unix.O_DIRECTORY|unix.O_CLOEXEC, 0)
	if err != nil {
		return -1, err
	}
	defer closeFD(root)
	how.Resolve |= unix.RESOLVE_BENEATH | unix.RESOLVE_NO_XDEV
	fd, err := unix.Openat2(root, "."+path[len(g.settings.Scratch):], &how)
	if errors.Is(err, unix.EXDEV) {
		err = &Denial{Text: Reason(unix.EACCES), Outside: true}
	}
	return fd, err
}

func (g *Gate) lstat(path string, stat *unix.Stat_t) error {
	fd, err := g.openExact(path, unix.O_PATH|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0)
	if err != nil {
		return err
	}
	defer closeFD(fd)
	return unix.Fstat(fd, stat)
}

func (g *Gate) accessExact(path string, mode uint32) error {
	return g.onOpen(path, unix.O_PATH, func(fd int) error { return unix.Faccessat2(fd, "", mode, unix.AT_EMPTY_PATH) })
}

// respell has nothing to do, since the gate acts only where a file has one spelling.
func (g *Gate) respell(*place) {}

func renameNoReplace(fromDir int, from string, toDir int, to string) error {
	err := unix.Renameat2(fromDir, from, toDir, to, unix.RENAME_NOREPLACE)
	if !errors.Is(err, unix.EINVAL) {
		return err
	}
	// NFS lacks the flag.
	var stat unix.Stat_t
	if unix.Fstatat(toDir, to, &stat, unix.AT_SYMLINK_NOFOLLOW) == nil {
		return unix.EEXIST
	}
	return unix.Renameat(fromDir, from, toDir, to)
}

// chmodEntry never follows a link.
func chmodEntry(dir int, base string, mode uint32) error {
	err := unix.Fchmodat(dir, base, mode, unix.AT_SYMLINK_NOFOLLOW)
	if !errors.Is(err, unix.EOPNOTSUPP) {
		return err
	}
	// Before Linux 6.6 only a descriptor gives that promise, and only /proc that of an unreadable file.
	const flags = unix.O_NOFOLLOW | unix.O_CLOEXEC
	if fd, err := unix.Openat(dir, base, flags|unix.O_RDONLY|unix.O_NONBLOCK|unix.O_NOCTTY, 0); err == nil {
		defer closeFD(fd)
		return unix.Fchmod(fd, mode)
	}
	fd, err := unix.Openat(dir, base, flags|unix.O_PATH, 0)
	if err != nil {
		return err
	}
	defer closeFD(fd)
	return unix.Chmod("/proc/self/fd/"+strconv.Itoa(fd), mode)
}

// NeedsProc says whether a gate needs /proc to change the mode of a file that it cannot read.
func NeedsProc() bool {
	return errors.Is(unix.Fchmodat(-1, "", 0, unix.AT_SYMLINK_NOFOLLOW), unix.EOPNOTSUPP)
}

func (g *Gate) makeNode(dir int, base string, mode uint32) error {
	return unix.Mknodat(dir, base, mode, 0)
}

var direntBuffers = sync.Pool{New: func() any { return new([32 << 10]byte) }}

// readEntries lists an open directory, and closes it. os.File would examine entries of unknown type by path.
func readEntries(dir int) ([]Entry, error) {
	defer closeFD(dir)
	buffer := direntBuffers.Get().(*[32 << 10]byte)
	defer direntBuffers.Put(buffer)
	var entries []Entry
	for {
		n, err := unix.Getdents(dir, buffer[:])
		if n <= 0 {
			return entries, err
		}
		// struct linux_dirent64: inode, offset, length, type, name.
		for records := buffer[:n]; len(records) > 0; {
			size := binary.NativeEndian.Uint16(records[16:])
			name, _, _ := bytes.Cut(records[19:size], []byte{0})
			entry := Entry{Name: string(name), Ino: binary.NativeEndian.Uint64(records)}
			kind := uint32(records[18]) << 12
			records = records[size:]
			if entry.Name == "." || entry.Name == ".." {
				continue
			}
			var stat unix.Stat_t
			if kind == unix.DT_UNKNOWN && unix.Fstatat(dir, entry.Name, &stat, unix.AT_SYMLINK_NOFOLLOW) == nil {
				kind = kindOf(&stat)
			}
			entry.Type = FileMode(kind) & fs.ModeType
			entries = append(entries, entry)
		}
	}
}

func kindOf(stat *unix.Stat_t) uint32 { return stat.Mode & unix.S_IFMT }
func modeOf(stat *unix.Stat_t) uint32 { return stat.Mode }

func identityOf(stat *unix.Stat_t) identity { return identity{stat.Dev, stat.Ino} }

package filegate

import (
	"bytes"
	"crypto/rand"
	"encoding/binary"
	"os"
	"path"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

const (
	foldsCase   = true
	searchOnly  = unix.O_RDONLY | unix.O_NONBLOCK
	passedFlags = 0
	timeOmit    = -2 // UTIME_OMIT

	noFollowAny   = 0x20000000 // O_NOFOLLOW_ANY
	atNoFollowAny = 0x800      // AT_SYMLINK_NOFOLLOW_ANY
)

// openExact opens a clean path, and fails with ELOOP at any link.
func (g *Gate) openExact(path string, flag int, mode uint32) (int, error) {
	return unix.Open(path, flag&^unix.O_NOFOLLOW|noFollowAny, mode)
}

func (g *Gate) lstat(path string, stat *unix.Stat_t) error {
	return unix.Fstatat(unix.AT_FDCWD, path, stat, atNoFollowAny)
}

func (g *Gate) accessExact(path string, mode uint32) error {
	return unix.Faccessat(unix.AT_FDCWD, path, mode, atNoFollowAny)
}

// respell gives a place the spelling that the disk has for it. The file system ignores case and Unicode
// normalisation and has firm links, so `.ENV` would otherwise step around a rule on `.env`.
func (g *Gate) respell(p *place) {
	if p.path == "/" {
		return
	}
	if p.exists() && (p.isDir() || p.stat.Nlink == 1) {
		if stored, err := storedPath(p.path); err != nil {
			p.fault = err
		} else {
			p.path = stored
		}
		return
	}
	dir, base := g.look(path.Dir(p.path)), path.Base(p.path)
	if g.respell(dir); dir.fault != nil {
		p.fault = dir.fault
	}
	if p.exists() { // The kernel may report any name of a file that has several.
		entries, err := g.entries(dir.path)
		if err != nil {
			p.fault = err
		}
		base = storedName(entries, base, p.stat.Ino)
	}
	p.path = Join(dir.path, base)
}

func storedName(entries []Entry, typed string, ino uint64) string {
	found := typed
	for _, entry := range entries {
		switch {
		case entry.Name == typed, foldCase(entry.Name) == foldCase(typed) && entry.Ino == ino:
			return entry.Name
		case entry.Ino == ino:
			found = entry.Name
		}
	}
	return found
}

func storedPath(name string) (string, error) {
	pointer, err := unix.BytePtrFromString(name)
	if err != nil {
		return "", err
	}
	request := unix.Attrlist{Bitmapcount: unix.ATTR_BIT_MAP_COUNT, Commonattr: unix.ATTR_CMN_FULLPATH}
	// The reply is its length, then the offset and length of the text, counted from that pair.
	var reply [12 + unix.PathMax]byte
	_, _, errno := syscall.Syscall6(syscall.SYS_GETATTRLIST, uintptr(unsafe.Pointer(pointer)),
		uintptr(unsafe.Pointer(&request)), uintptr(unsafe.Pointer(&reply)), uintptr(len(reply)), unix.FSOPT_NOFOLLOW, 0)
	if errno != 0 {
		return "", errno
	}
	text, _, _ := bytes.Cut(reply[4+binary.NativeEndian.Uint32(reply[4:]):], []byte{0})
	return string(text), nil
}

func renameNoReplace(fromDir int, from string, toDir int, to string) error {
	return unix.RenameatxNp(fromDir, from, toDir, to, unix.RENAME_EXCL)
}

// chmodEntry never follows a link.
func chmodEntry(dir int, base string, mode uint32) error {
	return unix.Fchmodat(dir, base, mode, unix.AT_SYMLINK_NOFOLLOW)
}

// NeedsProc is about old Linux kernels.
func NeedsProc() bool { return false }

// makeNode cannot make a FIFO under a directory's descriptor here, and by path it could follow a link.
// So it makes the FIFO directly in the scratch folder, whose own path the agent cannot change, and moves it.
func (g *Gate) makeNode(dir int, base string, mode uint32) error {
	if mode&unix.S_IFMT != unix.S_IFIFO || g.settings.Scratch == "" {
		return unix.ENOTSUP
	}
	staged := Join(g.settings.Scratch, rand.Text())
	if err := unix.Mkfifo(staged, mode&^unix.S_IFMT); err != nil {
		return err
	}
	err := renameNoReplace(unix.AT_FDCWD, staged, dir, base)
	if err != nil {
		_ = unix.Unlink(staged)
	}
	return err
}

// readEntries lists an open directory, and closes it.
func readEntries(dir int) ([]Entry, error) {
	file := os.NewFile(uintptr(dir), "")
	defer func() { _ = file.Close() }()
	names, err := file.Readdirnames(-1)
	entries := make([]Entry, 0, len(names))
	for _, name := range names {
		entry := Entry{Name: name}
		var stat unix.Stat_t
		if unix.Fstatat(dir, name, &stat, unix.AT_SYMLINK_NOFOLLOW) == nil {
			entry.Type, entry.Ino = FileMode(modeOf(&stat)).Type(), stat.Ino
		}
		entries = append(entries, entry)
	}
	return entries, err
}

func kindOf(stat *unix.Stat_t) uint32 { return modeOf(stat) & unix.S_IFMT }
func modeOf(stat *unix.Stat_t) uint32 { return uint32(stat.Mode) }

func identityOf(stat *unix.Stat_t) identity { return identity{uint64(stat.Dev), stat.Ino} }

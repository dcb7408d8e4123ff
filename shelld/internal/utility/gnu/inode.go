package gnu

import (
	"errors"
	"io/fs"
	"os"
	"os/user"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"boxwood/services/filegate"
)

// An Identity tells one file from another.
type Identity struct{ Device, Number uint64 }

// An Inode is what stat says beyond fs.FileInfo.
type Inode struct {
	Identity
	Links, Special    uint64
	User, Group       uint32
	Blocks, BlockSize int64
	Accessed, Changed time.Time
}

// InodeOf returns the details of a file that the gate described.
func InodeOf(info fs.FileInfo) Inode {
	s, ok := info.Sys().(*unix.Stat_t)
	if !ok {
		return Inode{Links: 1, User: uint32(os.Getuid()), Group: uint32(os.Getgid()), Accessed: info.ModTime(), Changed: info.ModTime()}
	}
	return Inode{
		Identity: Identity{widen(s.Dev), s.Ino}, Links: widen(s.Nlink), Special: widen(s.Rdev),
		User: s.Uid, Group: s.Gid, Blocks: s.Blocks, BlockSize: int64(widen(s.Blksize)),
		Accessed: time.Unix(s.Atim.Unix()), Changed: time.Unix(s.Ctim.Unix()),
	}
}

// widen converts a field whose type depends on the system.
func widen[T int32 | int64 | uint16 | uint32 | uint64](n T) uint64 { return uint64(n) }

// Stat describes a file, or one of the shell's own descriptors such as /dev/stdin.
func (p *Program) Stat(name string, follow bool) (fs.FileInfo, error) {
	if info, ok := p.Device(name); ok {
		return info, nil
	}
	if follow {
		return p.Files.Stat(name)
	}
	return p.Files.Lstat(name)
}

// IsDir reports whether name leads to a directory.
func (p *Program) IsDir(name string) bool {
	info, err := p.Stat(name, true)
	return err == nil && info.IsDir()
}

// IsMissing reports whether err says that a name leads nowhere.
func IsMissing(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
}

// IsDenial reports whether err is a refusal by the policy.
func IsDenial(err error) bool {
	_, denied := errors.AsType[*filegate.Denial](err)
	return denied
}

// Base returns the last component of a name, as basename does.
func Base(name string) string {
	trimmed := strings.TrimRight(name, "/")
	if trimmed == "" {
		return name[:min(1, len(name))]
	}
	return trimmed[strings.LastIndexByte(trimmed, '/')+1:]
}

// Dir returns all but the last component of a name, as dirname does: uncleaned,
// so that it means what it did.
func Dir(name string) string {
	trimmed := strings.TrimRight(name, "/")
	dir := strings.TrimRight(trimmed[:strings.LastIndexByte(trimmed, '/')+1], "/")
	switch {
	case dir != "":
		return dir
	case strings.HasPrefix(name, "/"):
		return "/"
	}
	return "."
}

// A Kind names a type of file for find -type, ls -l and stat.
type Kind struct {
	Letter byte
	Name   string
	Bits   uint32
}

// KindOf returns the type of a file.
func KindOf(mode fs.FileMode) Kind {
	switch mode.Type() {
	case 0:
		return Kind{'f', "regular file", unix.S_IFREG}
	case fs.ModeDir:
		return Kind{'d', "directory", unix.S_IFDIR}
	case fs.ModeSymlink:
		return Kind{'l', "symbolic link", unix.S_IFLNK}
	case fs.ModeNamedPipe:
		return Kind{'p', "fifo", unix.S_IFIFO}
	case fs.ModeSocket:
		return Kind{'s', "socket", unix.S_IFSOCK}
	case fs.ModeDevice:
		return Kind{'b', "block special file", unix.S_IFBLK}
	}
	return Kind{'c', "character special file", unix.S_IFCHR}
}

// Describe names the type of a file, as stat does.
func Describe(info fs.FileInfo) string {
	if info.Mode().IsRegular() && info.Size() == 0 {
		return "regular empty file"
	}
	return KindOf(info.Mode()).Name
}

var accountNames sync.Map

func accountName(key string, lookUp func(id string) string) string {
	if name, ok := accountNames.Load(key); ok {
		return name.(string)
	}
	name := lookUp(key[1:])
	accountNames.Store(key, name)
	return name
}

// UserName returns a user's name, or the number if it has none.
func UserName(id uint32) string {
	return accountName("u"+strconv.Itoa(int(id)), func(id string) string {
		if u, err := user.LookupId(id); err == nil {
			return u.Username
		}
		return id
	})
}

// GroupName returns a group's name, or the number if it has none.
func GroupName(id uint32) string {
	return accountName("g"+strconv.Itoa(int(id)), func(id string) string {
		if g, err := user.LookupGroupId(id); err == nil {
			return g.Name
		}
		return id
	})
}

package filegate

import (
	"io/fs"
	"path"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

type identity struct{ dev, ino uint64 }

type info struct {
	name string
	stat *unix.Stat_t
}

func (i info) Name() string       { return path.Base(i.name) }
func (i info) Size() int64        { return i.stat.Size }
func (i info) Mode() fs.FileMode  { return FileMode(modeOf(i.stat)) }
func (i info) ModTime() time.Time { return time.Unix(i.stat.Mtim.Unix()) }
func (i info) IsDir() bool        { return kindOf(i.stat) == unix.S_IFDIR }
func (i info) Sys() any           { return i.stat }

// SameFile is os.SameFile for the gate's FileInfo and for that of an open file.
func SameFile(a, b fs.FileInfo) bool {
	first := identify(a)
	return first != identity{} && first == identify(b)
}

func identify(file fs.FileInfo) identity {
	switch stat := file.Sys().(type) {
	case *unix.Stat_t:
		return identityOf(stat)
	case *syscall.Stat_t:
		return identityOf(&unix.Stat_t{Dev: stat.Dev, Ino: stat.Ino})
	}
	return identity{}
}

var kinds = [...]fs.FileMode{
	unix.S_IFIFO >> 12:  fs.ModeNamedPipe,
	unix.S_IFCHR >> 12:  fs.ModeDevice | fs.ModeCharDevice,
	unix.S_IFDIR >> 12:  fs.ModeDir,
	unix.S_IFBLK >> 12:  fs.ModeDevice,
	unix.S_IFREG >> 12:  0,
	unix.S_IFLNK >> 12:  fs.ModeSymlink,
	unix.S_IFSOCK >> 12: fs.ModeSocket,
	unix.S_IFMT >> 12:   fs.ModeIrregular,
}

var specialBits = [...]struct {
	kernel uint32
	mode   fs.FileMode
}{{unix.S_ISUID, fs.ModeSetuid}, {unix.S_ISGID, fs.ModeSetgid}, {unix.S_ISVTX, fs.ModeSticky}}

// FileMode converts the kernel's st_mode.
func FileMode(kernel uint32) fs.FileMode {
	mode := fs.FileMode(kernel)&fs.ModePerm | kinds[kernel&unix.S_IFMT>>12]
	for _, bit := range specialBits {
		if kernel&bit.kernel != 0 {
			mode |= bit.mode
		}
	}
	return mode
}

// KernelMode is the inverse of FileMode.
func KernelMode(mode fs.FileMode) uint32 {
	kind := uint32(unix.S_IFREG)
	for i, known := range kinds {
		if known != 0 && known == mode.Type() {
			kind = uint32(i) << 12
		}
	}
	return kind | permissionBits(mode)
}

func permissionBits(mode fs.FileMode) uint32 {
	kernel := uint32(mode.Perm())
	for _, bit := range specialBits {
		if mode&bit.mode != 0 {
			kernel |= bit.kernel
		}
	}
	return kernel
}

package mount

import (
	iofs "io/fs"

	"github.com/hanwen/go-fuse/v2/fuse"
	"golang.org/x/sys/unix"

	"boxwood/services/filegate"
)

// OpenDir is not decided: programs open a directory to work in it, and only reading it lists it.
func (fs *fileSystem) OpenDir(_ <-chan struct{}, in *fuse.OpenIn, out *fuse.OpenOut) fuse.Status {
	n, _, err := fs.current(in.NodeId)
	if err == nil {
		fs.register(&handle{node: n, fd: -1}, out)
	}
	return fs.status(err)
}

func (fs *fileSystem) ReleaseDir(in *fuse.ReleaseIn) { fs.Release(nil, in) }

func (fs *fileSystem) FsyncDir(_ <-chan struct{}, in *fuse.FsyncIn) fuse.Status {
	_, path, err := fs.locate(in.NodeId)
	if err == nil {
		err = fs.plain.SyncDir(path)
	}
	return fs.status(err)
}

func (fs *fileSystem) ReadDir(interrupt <-chan struct{}, in *fuse.ReadIn, out *fuse.DirEntryList) fuse.Status {
	return fs.list(interrupt, in, func(_ folder, entry fuse.DirEntry) bool { return out.AddDirEntry(entry) })
}

// ReadDirPlus saves the kernel a Lookup of each entry. One that cannot be examined is only named.
func (fs *fileSystem) ReadDirPlus(interrupt <-chan struct{}, in *fuse.ReadIn, out *fuse.DirEntryList) fuse.Status {
	return fs.list(interrupt, in, func(dir folder, entry fuse.DirEntry) bool {
		found := out.AddDirLookupEntry(entry)
		if found != nil && entry.Name != "." && entry.Name != ".." {
			_ = fs.find(fs.plain, dir, entry.Name, found)
		}
		return found != nil
	})
}

func (fs *fileSystem) list(interrupt <-chan struct{}, in *fuse.ReadIn, add func(folder, fuse.DirEntry) bool) fuse.Status {
	if fs.noList {
		return fuse.EACCES
	}
	return fs.decided(interrupt, func(gate *filegate.Gate) error {
		return fs.withHandle(in.Fh, func(h *handle) error {
			dir, err := fs.enter(in.NodeId)
			if err == nil && (h.listing == nil || in.Offset == 0) {
				h.listing, err = fs.read(gate, dir)
			}
			for i := in.Offset; err == nil && i < uint64(len(h.listing)); i++ {
				entry := h.listing[i]
				if !add(dir, fuse.DirEntry{Name: entry.Name, Mode: filegate.KernelMode(entry.Type) & unix.S_IFMT, Ino: entry.Ino, Off: i + 1}) {
					break
				}
			}
			return err
		})
	})
}

func (fs *fileSystem) read(gate *filegate.Gate, dir folder) ([]filegate.Entry, error) {
	entries, err := gate.List(dir.path)
	if err != nil {
		return nil, err
	}
	fs.mu.Lock()
	defer fs.mu.Unlock()
	dots := []filegate.Entry{{Name: ".", Type: iofs.ModeDir, Ino: dir.stat.Ino}, {Name: "..", Type: iofs.ModeDir, Ino: dir.stat.Ino}}
	if dir.parent != nil {
		dots[1].Ino = dir.parent.stat.Ino
	}
	return append(dots, entries...), nil
}

package mount

import (
	"errors"

	"github.com/hanwen/go-fuse/v2/fuse"
	"golang.org/x/sys/unix"

	"boxwood/services/filegate"
)

// Lookup never lets the kernel remember an absence, so a file made outside is found at once.
func (fs *fileSystem) Lookup(_ <-chan struct{}, in *fuse.InHeader, name string, out *fuse.EntryOut) fuse.Status {
	dir, err := fs.enter(in.NodeId)
	if err != nil {
		return fs.status(err)
	}
	return fs.status(fs.find(fs.gate, dir, name, out))
}

func (fs *fileSystem) find(gate *filegate.Gate, dir folder, name string, out *fuse.EntryOut) error {
	stat, err := lookup(gate, dir.join(name))
	if errors.Is(err, unix.ENOTDIR) {
		return unix.ESTALE
	} else if err != nil {
		return err
	}
	fs.admit(dir, name, stat, out)
	return nil
}

// make creates an entry, and tells the kernel about it.
func (fs *fileSystem) make(interrupt <-chan struct{}, parent uint64, name string, out *fuse.EntryOut, act func(*filegate.Gate, string) error) fuse.Status {
	defer fs.occupy(parent)()
	return fs.decided(interrupt, func(gate *filegate.Gate) error {
		dir, err := fs.enter(parent)
		if err != nil {
			return err
		}
		if err := act(gate, dir.join(name)); err != nil {
			return stale(err)
		}
		return fs.find(fs.plain, dir, name, out)
	})
}

func (fs *fileSystem) Mkdir(interrupt <-chan struct{}, in *fuse.MkdirIn, name string, out *fuse.EntryOut) fuse.Status {
	return fs.make(interrupt, in.NodeId, name, out, func(gate *filegate.Gate, path string) error {
		return gate.Mkdir(path, filegate.FileMode(in.Mode))
	})
}

func (fs *fileSystem) Mknod(interrupt <-chan struct{}, in *fuse.MknodIn, name string, out *fuse.EntryOut) fuse.Status {
	return fs.make(interrupt, in.NodeId, name, out, func(gate *filegate.Gate, path string) error {
		return gate.Mknod(path, filegate.FileMode(in.Mode))
	})
}

func (fs *fileSystem) Symlink(interrupt <-chan struct{}, in *fuse.InHeader, target, name string, out *fuse.EntryOut) fuse.Status {
	return fs.make(interrupt, in.NodeId, name, out, func(gate *filegate.Gate, path string) error {
		return gate.Symlink(target, path)
	})
}

func (fs *fileSystem) Link(interrupt <-chan struct{}, in *fuse.LinkIn, name string, out *fuse.EntryOut) fuse.Status {
	defer fs.server.InodeNotify(in.Oldnodeid, attributesOnly, 0)
	return fs.make(interrupt, in.NodeId, name, out, func(gate *filegate.Gate, path string) error {
		n, source, err := fs.current(in.Oldnodeid)
		if err != nil {
			return err
		}
		fs.mu.Lock()
		n.shared = true
		fs.mu.Unlock()
		return gate.Link(source, path)
	})
}

func (fs *fileSystem) Unlink(interrupt <-chan struct{}, in *fuse.InHeader, name string) fuse.Status {
	return fs.unmake(interrupt, in.NodeId, name, (*filegate.Gate).Remove)
}

func (fs *fileSystem) Rmdir(interrupt <-chan struct{}, in *fuse.InHeader, name string) fuse.Status {
	return fs.unmake(interrupt, in.NodeId, name, (*filegate.Gate).Rmdir)
}

func (fs *fileSystem) unmake(interrupt <-chan struct{}, parent uint64, name string, act func(*filegate.Gate, string) error) fuse.Status {
	defer fs.occupy(parent)()
	return fs.decided(interrupt, func(gate *filegate.Gate) error {
		dir, path, err := fs.locate(parent)
		if err != nil {
			return err
		}
		if err := act(gate, path+"/"+name); err != nil {
			return stale(err)
		}
		fs.mu.Lock()
		defer fs.mu.Unlock()
		dir.remove(name)
		return nil
	})
}

func (fs *fileSystem) Rename(interrupt <-chan struct{}, in *fuse.RenameIn, oldName, newName string) fuse.Status {
	rename := (*filegate.Gate).Rename
	if in.Flags == unix.RENAME_NOREPLACE {
		rename = (*filegate.Gate).RenameNoReplace
	} else if in.Flags != 0 {
		return fuse.EINVAL
	}
	defer fs.occupy(in.NodeId)()
	defer fs.occupy(in.Newdir)()
	return fs.decided(interrupt, func(gate *filegate.Gate) error {
		oldDir, from, err := fs.locate(in.NodeId)
		if err != nil {
			return err
		}
		newDir, err := fs.enter(in.Newdir)
		if err != nil {
			return err
		}
		from, to := from+"/"+oldName, newDir.join(newName)
		if err := rename(gate, from, to); err != nil {
			return stale(err)
		}
		fs.mu.Lock()
		defer fs.mu.Unlock()
		newDir.remove(newName)
		if moved := oldDir.children[oldName]; moved != nil {
			moved.detach()
			fs.server.InodeNotify(moved.id, attributesOnly, 0) // The gate may have put a copy in its place.
			if !newDir.descendsFrom(moved) {                   // possible only if the tree was rearranged outside
				moved.attach(newDir.node, newName)
			}
		}
		return nil
	})
}

func (n *node) descendsFrom(ancestor *node) bool {
	for n != nil && n != ancestor {
		n = n.parent
	}
	return n != nil
}

// Readlink is not decided: the kernel sends it to follow a link, and what the link leads to is decided.
func (fs *fileSystem) Readlink(_ <-chan struct{}, in *fuse.InHeader) ([]byte, fuse.Status) {
	_, path, err := fs.current(in.NodeId)
	if err != nil {
		return nil, fs.status(err)
	}
	target, err := fs.plain.Readlink(path)
	return []byte(target), fs.status(stale(err))
}

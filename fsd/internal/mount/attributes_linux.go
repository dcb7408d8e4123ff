package mount

import (
	"errors"
	"time"

	"github.com/hanwen/go-fuse/v2/fuse"
	"golang.org/x/sys/unix"

	"boxwood/services/filegate"
)

// current is locate for a node whose path must still hold its file.
func (fs *fileSystem) current(id uint64) (*node, string, error) {
	n, path, err := fs.locate(id)
	if err != nil {
		return n, "", err
	}
	stat, err := lookup(fs.plain, path)
	if err != nil {
		return n, "", stale(err)
	}
	return n, path, fs.confirm(n, stat)
}

func (fs *fileSystem) confirm(n *node, stat *unix.Stat_t) error {
	fs.mu.Lock()
	defer fs.mu.Unlock()
	if !sameFile(&n.stat, stat) {
		return unix.ESTALE
	}
	n.update(stat)
	return nil
}

func (fs *fileSystem) GetAttr(_ <-chan struct{}, in *fuse.GetAttrIn, out *fuse.AttrOut) fuse.Status {
	return fs.status(fs.describe(in.NodeId, out))
}

func (fs *fileSystem) describe(id uint64, out *fuse.AttrOut) error {
	n, path, err := fs.locate(id)
	fs.mu.Lock()
	directory, removed := isDir(&n.stat), n.removed
	fs.mu.Unlock()
	// The root has no owner or mode until this reply, which the kernel drops if a notice overtakes it, and
	// then refuses entry. So the root's watch waits for a request that has been let in.
	if directory && err == nil && id != fuse.FUSE_ROOT_ID {
		fs.watcher.watch(n, path)
	}
	// An open file answers for itself, whatever has become of its name.
	if h := fs.anyHandle(n); h != nil {
		defer h.release()
		var stat unix.Stat_t
		if err = unix.Fstat(h.fd, &stat); err == nil {
			err = fs.confirm(n, &stat)
		}
	} else if !removed {
		_, _, err = fs.current(id)
	} else {
		err = nil
	}
	fs.mu.Lock()
	defer fs.mu.Unlock()
	out.Attr = attributes(&n.stat)
	if removed && len(n.open) == 0 {
		out.Nlink = 0
	}
	out.SetTimeout(n.lifetime())
	return err
}

func (fs *fileSystem) SetAttr(interrupt <-chan struct{}, in *fuse.SetAttrIn, out *fuse.AttrOut) fuse.Status {
	fs.watcher.echoing.Store(true)
	return fs.decided(interrupt, func(gate *filegate.Gate) error {
		if id, ok := in.GetFh(); ok && in.Valid&fuse.FATTR_SIZE != 0 {
			// ftruncate, of a descriptor whose writes were decided when it was opened.
			err := fs.withHandle(id, func(h *handle) error {
				defer fs.writing(h)()
				return unix.Ftruncate(h.fd, int64(in.Size))
			})
			if err != nil {
				return err
			}
			return fs.describe(in.NodeId, out)
		}
		n, path, err := fs.current(in.NodeId)
		if err == nil {
			err = stale(setByPath(gate, path, in))
		} else if h := fs.anyHandle(n); h != nil {
			defer h.release()
			err = setNameless(h, in, err)
		}
		if err != nil {
			return err
		}
		return fs.describe(in.NodeId, out)
	})
}

func setByPath(gate *filegate.Gate, path string, in *fuse.SetAttrIn) error {
	if size, ok := in.GetSize(); ok { // The times come with it, and the host sets those itself.
		return gate.Truncate(path, int64(size))
	}
	if uid, gid, ok := owner(in); ok {
		return gate.Lchown(path, uid, gid)
	}
	if mode, ok := in.GetMode(); ok {
		return gate.Chmod(path, filegate.FileMode(mode))
	}
	if atime, mtime, ok := times(in); ok {
		return gate.Lchtimes(path, atime, mtime)
	}
	return nil
}

// setNameless changes an open file that has no name left, and so no rule. For any other it gives lost.
func setNameless(h *handle, in *fuse.SetAttrIn, lost error) error {
	var stat unix.Stat_t
	if unix.Fstat(h.fd, &stat) != nil || stat.Nlink > 0 || in.Valid&fuse.FATTR_SIZE != 0 {
		return lost
	}
	var errs []error
	if uid, gid, ok := owner(in); ok {
		errs = append(errs, unix.Fchown(h.fd, uid, gid))
	}
	if mode, ok := in.GetMode(); ok {
		errs = append(errs, unix.Fchmod(h.fd, mode))
	}
	if atime, mtime, ok := times(in); ok {
		errs = append(errs, unix.UtimesNanoAt(h.fd, "", []unix.Timespec{filegate.Timespec(atime), filegate.Timespec(mtime)}, unix.AT_EMPTY_PATH))
	}
	return errors.Join(errs...)
}

func owner(in *fuse.SetAttrIn) (uid, gid int, ok bool) {
	user, hasUser := in.GetUID()
	group, hasGroup := in.GetGID()
	return int(int32(user)), int(int32(group)), hasUser || hasGroup // -1 for one that is not set
}

func times(in *fuse.SetAttrIn) (atime, mtime time.Time, ok bool) {
	atime, hasAtime := in.GetATime()
	mtime, hasMtime := in.GetMTime()
	return atime, mtime, hasAtime || hasMtime
}

package jail

import (
	"errors"
	"fmt"
	"path/filepath"

	"golang.org/x/sys/unix"

	"boxwood/services/sandbox"
)

// allowRemount prepares for a new mount of a served tree. A Landlock rule belongs to one file system's
// inode, and none can be added later, so the rule goes on the folder above.
func (r *root) allowRemount(n node) error {
	if !r.spec.Remount || !r.spec.CanRemount(n.at) {
		return nil
	}
	return r.allowInside(filepath.Dir(n.at), n.access&(sandbox.Read|sandbox.Write))
}

// Remount covers the dead mounts of a running sandbox with those that trees now name. The calling thread
// must be locked, be where Enter's was before it, and end afterwards. mounts is what Enter returned.
func Remount(mounts int, trees []sandbox.Served) error {
	clones := make([]int, len(trees))
	for i, tree := range trees {
		var err error
		if clones[i], err = cloneServed(tree.Mount, tree.Access); err != nil {
			return err
		}
		defer unix.Close(clones[i])
	}
	if err := errors.Join(unix.Unshare(unix.CLONE_FS), unix.Setns(mounts, unix.CLONE_NEWNS)); err != nil {
		return fmt.Errorf("joining the sandbox's mounts: %w", err)
	}
	for i, tree := range trees {
		target, err := openPath(unix.AT_FDCWD, tree.Path, false)
		if err == nil {
			err = errors.Join(attach(clones[i], target), unix.Close(target))
		}
		if err != nil {
			return fmt.Errorf("mounting %s: %w", tree.Path, err)
		}
	}
	return nil
}

func cloneServed(mount string, access sandbox.Access) (int, error) {
	fd, err := openPath(unix.AT_FDCWD, mount, false)
	if err != nil {
		return -1, err
	}
	defer unix.Close(fd)
	return clone(fd, attributes(unix.S_IFDIR, access), false)
}

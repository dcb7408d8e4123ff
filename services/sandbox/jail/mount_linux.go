package jail

import (
	"errors"
	"strings"

	"golang.org/x/sys/unix"
)

const inert = unix.MOUNT_ATTR_NOSUID | unix.MOUNT_ATTR_NODEV

var errBecameLink = errors.New("a part of the path has become a symbolic link since the box started")

// openPath opens a path without reading it. Unless links are to be followed, one in the last place is
// itself what is opened, and one before it is an error.
func openPath(dir int, path string, follow bool) (int, error) {
	how := unix.OpenHow{Flags: unix.O_PATH | unix.O_CLOEXEC}
	if !follow {
		how.Flags |= unix.O_NOFOLLOW
		how.Resolve = unix.RESOLVE_NO_SYMLINKS
	}
	fd, err := unix.Openat2(dir, path, &how)
	if err == unix.ELOOP && !follow {
		err = errBecameLink
	}
	return fd, err
}

// clone returns a detached mount of what fd names, with or without the mounts beneath it.
func clone(fd int, attributes uint64, recursive bool) (int, error) {
	flags := uint(unix.AT_EMPTY_PATH)
	if recursive {
		flags |= unix.AT_RECURSIVE
	}
	mount, err := unix.OpenTree(fd, "", flags|unix.OPEN_TREE_CLONE|unix.OPEN_TREE_CLOEXEC)
	if err != nil {
		return -1, err
	}
	if err := unix.MountSetattr(mount, "", flags, &unix.MountAttr{Attr_set: attributes}); err != nil {
		unix.Close(mount)
		return -1, err
	}
	return mount, nil
}

// newFileSystem returns a detached mount of a new file system.
func newFileSystem(name string, attributes int, options ...string) (int, error) {
	context, err := unix.Fsopen(name, unix.FSOPEN_CLOEXEC)
	if err != nil {
		return -1, err
	}
	defer unix.Close(context)
	for _, option := range options {
		key, value, _ := strings.Cut(option, "=")
		if err := unix.FsconfigSetString(context, key, value); err != nil {
			return -1, err
		}
	}
	if err := unix.FsconfigCreate(context); err != nil {
		return -1, err
	}
	return unix.Fsmount(context, unix.FSMOUNT_CLOEXEC, attributes)
}

func attach(mount, target int) error {
	return unix.MoveMount(mount, "", target, "", unix.MOVE_MOUNT_F_EMPTY_PATH|unix.MOVE_MOUNT_T_EMPTY_PATH)
}

// Pin mounts a path on itself. The kernel then lets nobody in this mount namespace, or in a later copy
// of it, rename or remove that entry, by whichever mount they reach it.
func Pin(path string) error {
	fd, err := openPath(unix.AT_FDCWD, path, false)
	if err != nil {
		return err
	}
	defer unix.Close(fd)
	mount, err := clone(fd, inert, true)
	if err != nil {
		return err
	}
	defer unix.Close(mount)
	return attach(mount, fd)
}

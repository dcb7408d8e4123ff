package jail

import (
	"errors"
	"path/filepath"

	"golang.org/x/sys/unix"

	"boxwood/services/sandbox"
)

func (r *root) add(n node) error {
	if n.at == "/" {
		if n.kind == folderNode {
			return nil
		}
		return errors.New("a sandbox cannot be given the whole machine; if HOME is /, set it to a folder of your own")
	}
	switch n.kind {
	case linkNode:
		_, err := r.create(n.at, unix.S_IFLNK, n.source)
		return err
	case folderNode:
		_, _ = r.create(n.at, unix.S_IFDIR, "") // whoever needs the folder reports its absence
		return nil
	case textNode:
		return r.addText(n)
	case freshNode:
		return r.addFresh(n)
	case scratchNode:
		return r.addScratch(n)
	case servedNode:
		return r.addServed(n)
	case maskNode:
		return r.addMask(n)
	default:
		return r.addGrant(n)
	}
}

// openSource opens the host's side of a node, and returns its type.
func openSource(n node) (fd int, format uint32, err error) {
	if fd, err = openPath(unix.AT_FDCWD, n.source, n.optional && n.kind != maskNode); err != nil {
		return -1, 0, err
	}
	var stat unix.Stat_t
	if err = unix.Fstat(fd, &stat); err == nil && stat.Mode&unix.S_IFMT == unix.S_IFLNK {
		err = errBecameLink
	}
	if err != nil {
		unix.Close(fd)
		return -1, 0, err
	}
	return fd, stat.Mode & unix.S_IFMT, nil
}

func (r *root) addGrant(n node) error {
	fd, format, err := openSource(n)
	if err != nil {
		if n.optional {
			return nil
		}
		return err
	}
	defer unix.Close(fd)
	above, folder := r.holderOf(n.at), format == unix.S_IFDIR
	granted := n.access
	if above.mirrors() && n.kind != coverNode {
		granted |= above.granted
	}
	// Where the host's tree is covered, Landlock cannot take back the reading that it allows above.
	if (above.kind == servedNode || above.kind == maskNode) && above.access.Has(sandbox.Read) && !granted.Has(sandbox.Read) && granted != sandbox.Connect {
		return nil
	}
	r.unlisted = r.unlisted || folder && !granted.Has(sandbox.List)
	if n.kind == coverNode || !above.mirrors() || granted.Has(sandbox.Write) != above.granted.Has(sandbox.Write) {
		mount, err := clone(fd, attributes(format, granted), true)
		if err == nil {
			err = r.place(mount, folder, holder{at: n.at, kind: n.kind, access: granted, granted: granted})
		}
		if err != nil {
			// There may be nothing to cover, and an optional path may lie behind a link.
			if n.optional || n.kind == coverNode && errors.Is(err, unix.ENOENT) {
				return nil
			}
			return err
		}
	} else {
		r.holders[n.at] = &holder{at: n.at, kind: n.kind, access: above.access | granted, granted: granted}
	}
	return r.rules.allow(fd, n.access, folder)
}

// attributes make a mount refuse what Landlock does not govern: changes of mode, owner and times. A
// device can be written on a read-only mount.
func attributes(format uint32, access sandbox.Access) uint64 {
	switch {
	case format == unix.S_IFCHR:
		return unix.MOUNT_ATTR_NOSUID | unix.MOUNT_ATTR_RDONLY
	case access.Has(sandbox.Write):
		return inert
	default:
		return inert | unix.MOUNT_ATTR_RDONLY
	}
}

func (r *root) addMask(n node) error {
	above := r.holderOf(n.at)
	if !above.mirrors() || n.readable && !above.granted.Has(sandbox.Write) {
		return nil
	}
	fd, format, err := openSource(n)
	if err == nil {
		defer unix.Close(fd)
		if format != unix.S_IFDIR {
			err = unix.ENOTDIR
		}
	}
	if err != nil {
		if n.optional {
			return nil
		}
		return err
	}
	r.pinAncestors(n.at)
	if !n.readable {
		return r.addFrame(n.at, maskNode, "mode=0711")
	}
	granted := above.granted &^ sandbox.Write
	mount, err := clone(fd, attributes(format, granted), true)
	if err != nil {
		return err
	}
	return r.place(mount, true, holder{at: n.at, kind: grantNode, granted: granted})
}

func (r *root) addServed(n node) error {
	mount, err := cloneServed(n.source, n.access)
	if err != nil {
		return err
	}
	r.unlisted = r.unlisted || !n.access.Has(sandbox.List)
	r.pinAncestors(n.at)
	if err := r.place(mount, true, holder{at: n.at, kind: servedNode, access: n.access}); err != nil {
		return err
	}
	return errors.Join(r.allowInside(n.at, n.access), r.allowRemount(n))
}

func (r *root) addFresh(n node) error {
	attributes := inert | unix.MOUNT_ATTR_NOEXEC
	switch n.source {
	case "proc":
		attributes |= unix.MOUNT_ATTR_RDONLY
	case "devpts":
		attributes &^= unix.MOUNT_ATTR_NODEV
	}
	mount, err := newFileSystem(n.source, attributes, n.options...)
	if err != nil {
		return err
	}
	if err := r.place(mount, true, holder{at: n.at, kind: freshNode, access: n.access}); err != nil {
		return err
	}
	return r.allowInside(n.at, n.access)
}

func (r *root) addScratch(n node) error {
	if r.holderOf(n.at).mirrors() {
		return errors.New("the host's /tmp cannot be a home or a workspace, since the box has its own; use a folder in it")
	}
	mount, err := r.scratchMount()
	if err != nil {
		return err
	}
	usable, h := n.at, holder{at: n.at, kind: scratchNode, access: n.access}
	if r.spec.ShadowsScratch() {
		usable, h.access = r.spec.TempDir, sandbox.Stat
	}
	if err := r.place(mount, true, h); err != nil {
		return err
	}
	if _, err := r.create(r.spec.TempDir, unix.S_IFDIR, ""); err != nil || usable == n.at && h.access == sandbox.Stat {
		return err
	}
	return r.allowInside(usable, n.access)
}

func (r *root) scratchMount() (int, error) {
	if r.spec.Scratch == sandbox.OwnScratch {
		return newFileSystem("tmpfs", inert, "mode=1777")
	}
	fd, err := openPath(unix.AT_FDCWD, r.spec.ScratchSource, false)
	if err != nil {
		return -1, err
	}
	defer unix.Close(fd)
	return clone(fd, inert, false)
}

func (r *root) allowInside(folder string, access sandbox.Access) error {
	fd, err := openPath(r.fd, "."+folder, false)
	if err != nil {
		return err
	}
	defer unix.Close(fd)
	return r.rules.allow(fd, access, true)
}

// addText gives way to a grant of the host's own file.
func (r *root) addText(n node) error {
	if made, err := r.create(n.at, unix.S_IFREG, ""); !made {
		return err
	}
	fd, err := unix.Openat(r.fd, filepath.Join(".", n.at), unix.O_WRONLY|unix.O_CLOEXEC|unix.O_NOFOLLOW, 0)
	if err != nil {
		return err
	}
	defer unix.Close(fd)
	if _, err := unix.Write(fd, []byte(n.source)); err != nil {
		return err
	}
	return r.rules.allow(fd, sandbox.Read, false)
}

package jail

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/sys/unix"

	"boxwood/services/sandbox"
)

// A holder is what the nodes beneath a path are placed in.
type holder struct {
	at     string
	kind   kind
	access sandbox.Access // with all that Landlock passes down from above
	// granted is the part of access that the profile asks for here, which decides whether the mount is writable.
	granted sandbox.Access
	// frame marks an empty file system of our own, in which mount points are made.
	frame bool
	mount int  // of a frame
	used  bool // something was made in it
}

// mirrors says that the host's tree is seen here under its own name.
func (h *holder) mirrors() bool { return h.kind == grantNode || h.kind == liftNode }

// seal makes a frame read-only. A mask refuses look-ups too, since git takes a missing file for a deleted one.
func (h *holder) seal() error {
	if h.kind == maskNode && !h.used {
		if err := unix.Fchmodat(h.mount, ".", 0, 0); err != nil {
			return err
		}
	}
	return unix.MountSetattr(h.mount, "", unix.AT_EMPTY_PATH, &unix.MountAttr{Attr_set: unix.MOUNT_ATTR_RDONLY})
}

// A root is a sandbox's file tree while it is built.
type root struct {
	spec    *Spec
	rules   *ruleset
	fd      int
	holders map[string]*holder
	frames  []*holder // made read-only at the end
	pins    []string  // the host's folders that must keep their names
	// unlisted says that some folder's names are kept from the process.
	unlisted bool
}

// buildRoot mounts a new root over the old one and enters it. The old tree stays mounted underneath,
// out of reach, where it holds the pins; detaching it would also cost a wait for every processor.
func buildRoot(spec *Spec, rules *ruleset) error {
	r := &root{spec: spec, rules: rules, holders: map[string]*holder{"/": {at: "/", kind: freshNode, frame: true}}}
	var err error
	if r.fd, err = newFileSystem("tmpfs", inert, "mode=0755"); err == nil {
		r.holders["/"].mount, r.frames = r.fd, []*holder{r.holders["/"]}
		defer r.closeFrames()
		err = unix.MoveMount(r.fd, "", unix.AT_FDCWD, "/", unix.MOVE_MOUNT_F_EMPTY_PATH)
	}
	if err != nil {
		return fmt.Errorf("mounting the sandbox's root: %w", err)
	}
	defer unix.Umask(unix.Umask(0))
	for _, n := range layout(spec) {
		if err := r.add(n); err != nil {
			return fmt.Errorf("mounting %s: %w", n.at, explain(n, err))
		}
	}
	slices.Sort(r.pins)
	for _, folder := range slices.Backward(slices.Compact(r.pins)) {
		if err := Pin(folder); err != nil {
			return fmt.Errorf("pinning %s: %w", folder, err)
		}
	}
	if spec.System && !r.unlisted {
		err = rules.allow(r.fd, sandbox.List, true)
	}
	err = errors.Join(err, unix.Fchdir(r.fd), unix.Chroot("."))
	for _, frame := range r.frames {
		err = errors.Join(err, frame.seal())
	}
	if err != nil {
		return fmt.Errorf("entering the sandbox's root: %w", err)
	}
	return nil
}

func (r *root) closeFrames() {
	for _, frame := range r.frames {
		unix.Close(frame.mount)
	}
}

func explain(n node, err error) error {
	if n.kind == freshNode && n.source == "proc" && errors.Is(err, os.ErrPermission) {
		return fmt.Errorf("the kernel refuses a fresh /proc while parts of this one are covered, as a container covers them (%w); "+
			"start the container with --security-opt systempaths=unconfined, or in Kubernetes with procMount: Unmasked", err)
	}
	return err
}

// holderOf returns the nearest holder at or above path.
func (r *root) holderOf(path string) *holder {
	for r.holders[path] == nil {
		path = filepath.Dir(path)
	}
	return r.holders[path]
}

// place puts a detached mount at a path, and closes it unless it is a frame.
func (r *root) place(mount int, folder bool, h holder) error {
	if h.frame {
		h.mount, r.frames = mount, append(r.frames, &h)
	} else {
		defer unix.Close(mount)
	}
	mode := uint32(unix.S_IFREG)
	if folder {
		mode = unix.S_IFDIR
	}
	if _, err := r.create(h.at, mode, ""); err != nil {
		return err
	}
	target, err := openPath(r.fd, h.at[1:], false)
	if err != nil {
		return err
	}
	defer unix.Close(target)
	h.access |= r.holderOf(filepath.Dir(h.at)).access
	r.holders[h.at] = &h
	return attach(mount, target)
}

// create makes an empty folder, an empty file or a link, with its parents. It makes nothing in the
// host's trees, and says whether it made the entry.
func (r *root) create(path string, mode uint32, linkTarget string) (bool, error) {
	parent := filepath.Dir(path)
	h := r.holderOf(path)
	if h.at == path || !h.frame && h.kind != scratchNode {
		return false, nil
	}
	if h.kind == scratchNode && parent != h.at {
		// Others can write to the scratch folder, so deeper mount points go in a frame.
		for filepath.Dir(parent) != h.at {
			parent = filepath.Dir(parent)
		}
		if err := r.addFrame(parent, freshNode, "mode=0755"); err != nil {
			return false, err
		}
		return r.create(path, mode, linkTarget)
	}
	h.used = true
	dir, err := openPath(r.fd, "."+parent, false)
	if errors.Is(err, unix.ENOENT) {
		if _, err = r.create(parent, unix.S_IFDIR, ""); err == nil {
			dir, err = openPath(r.fd, "."+parent, false)
		}
	}
	if err != nil {
		return false, err
	}
	defer unix.Close(dir)
	switch name := filepath.Base(path); mode {
	case unix.S_IFDIR:
		err = unix.Mkdirat(dir, name, 0o755)
	case unix.S_IFLNK:
		err = unix.Symlinkat(linkTarget, dir, name)
	default:
		err = unix.Mknodat(dir, name, unix.S_IFREG|0o644, 0)
	}
	if errors.Is(err, unix.EEXIST) {
		return false, nil
	}
	return err == nil, err
}

func (r *root) addFrame(path string, kind kind, mode string) error {
	mount, err := newFileSystem("tmpfs", inert, mode)
	if err != nil {
		return err
	}
	return r.place(mount, true, holder{at: path, kind: kind, frame: true})
}

// pinAncestors keeps the folders above path from being renamed, wherever the process could do that.
func (r *root) pinAncestors(path string) {
	for dir := filepath.Dir(path); dir != "/"; dir = filepath.Dir(dir) {
		if h := r.holderOf(filepath.Dir(dir)); h.mirrors() && h.granted.Has(sandbox.Write) {
			r.pins = append(r.pins, dir)
		}
	}
}

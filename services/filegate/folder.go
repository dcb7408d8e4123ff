package filegate

import (
	"path"

	"golang.org/x/sys/unix"
)

// heldFolder keeps a directory open for as long as the paths that it is given are entries of that directory.
type heldFolder struct {
	gate *Gate
	path string // empty while none is open
	fd   int
}

// parentOf gives a descriptor of the directory that holds a clean path, and the path's name there.
func (h *heldFolder) parentOf(clean string) (dir int, base string, err error) {
	parent, base := path.Split(clean)
	if parent != h.path {
		h.close()
		if h.fd, err = h.gate.openDecided(path.Clean(parent), searchOnly|unix.O_DIRECTORY, 0); err != nil {
			return -1, base, err
		}
		h.path = parent
	}
	return h.fd, base, nil
}

// look is Gate.look in one system call. It leaves the scratch folder, which has mounts to keep out of, to that.
func (h *heldFolder) look(clean string) *place {
	if h.gate.zoneOf(clean) == reach {
		if dir, base, err := h.parentOf(clean); err == nil && base != "" {
			p := &place{path: clean}
			p.absent = unix.Fstatat(dir, base, &p.stat, unix.AT_SYMLINK_NOFOLLOW)
			return p
		}
	}
	return h.gate.look(clean)
}

func (h *heldFolder) close() {
	if h.path != "" {
		closeFD(h.fd)
		h.path = ""
	}
}

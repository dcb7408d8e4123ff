package shell

import "syscall"

// Flock serves the utility of that name.
func (h handle) Flock(how int) error {
	if h.file == nil {
		return syscall.EBADF
	}
	return h.file.Flock(how)
}

package stream

import "golang.org/x/sys/unix"

// Flock is flock(2). The lock is the open file's, so it lasts as long as that has a holder.
func (f *File) Flock(how int) error {
	k, ok := f.device.(*kernelFile)
	if s, shields := f.device.(*shielded); shields {
		k = s.file
	} else if !ok {
		return unix.EBADF
	}
	_, err := k.use(func(fd int) (int, error) { return 0, unix.Flock(fd, how) })
	return err
}

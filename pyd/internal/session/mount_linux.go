package session

import "golang.org/x/sys/unix"

// mountOf tells the gate's descriptor of a file from another sandbox's.
func mountOf(fd int) (uint64, error) {
	var status unix.Statx_t
	err := unix.Statx(fd, "", unix.AT_EMPTY_PATH, unix.STATX_MNT_ID, &status)
	return status.Mnt_id, err
}

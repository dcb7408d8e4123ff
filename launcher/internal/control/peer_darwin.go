package control

import "golang.org/x/sys/unix"

func peerPid(fd int) (int, error) { return unix.GetsockoptInt(fd, unix.SOL_LOCAL, unix.LOCAL_PEERPID) }

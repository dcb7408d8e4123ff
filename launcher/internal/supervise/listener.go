package supervise

import (
	"net"
	"os"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// whenDialled calls act once a connection waits on a listener, which it leaves for the daemon to accept.
// If the listener cannot be watched, it acts at once.
func whenDialled(listener *os.File, act func()) (stop func()) {
	watched, err := pollable(listener)
	if err != nil {
		act()
		return func() {}
	}
	go func() {
		raw, _ := watched.SyscallConn() // it fails for a nil file only
		if raw.Read(func(fd uintptr) bool {
			n, _ := unix.Poll([]unix.PollFd{{Fd: int32(fd), Events: unix.POLLIN}}, 0)
			return n > 0
		}) == nil {
			act()
		}
	}()
	return func() { watched.Close() }
}

func pollable(listener *os.File) (*os.File, error) {
	fd, err := unix.FcntlInt(listener.Fd(), unix.F_DUPFD_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	err = syscall.SetNonblock(fd, true)
	return os.NewFile(uintptr(fd), "listener"), err
}

// turnAway closes the connections that wait for a daemon which could not start, so that their callers fail.
func turnAway(listeners []*os.File) {
	for _, file := range listeners {
		listener, err := net.FileListener(file)
		if err != nil {
			continue
		}
		for timer := time.AfterFunc(firstPause, func() { listener.Close() }); ; {
			conn, err := listener.Accept()
			if err != nil {
				timer.Reset(0)
				break
			}
			conn.Close()
		}
	}
}

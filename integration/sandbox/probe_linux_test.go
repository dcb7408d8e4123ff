package sandbox_test

import (
	"errors"
	"maps"
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

func errnoOf(_, _ uintptr, errno syscall.Errno) error {
	if errno == unix.EPERM || errno == unix.ENOSYS {
		return errno
	}
	return nil // the call got as far as its arguments
}

// forkInto counts a child that was made, even if it could not execute its program.
func forkInto(namespace uintptr) func(string) error {
	return func(string) error {
		_, err := syscall.ForkExec("/absent", nil, &syscall.ProcAttr{Sys: &syscall.SysProcAttr{Cloneflags: namespace}})
		if err == syscall.ENOENT {
			return nil
		}
		return err
	}
}

// kernelRefusals hold in every Linux sandbox.
var kernelRefusals = table{
	"namespace": refused, "pid-namespace": refused, "mount": refused, "capability": refused, "keyring": refused, "ring": refused,
	"packet-socket": refused, "vsock-socket": refused, "trace-init": refused, "filter-listener": refused,
}

func init() {
	maps.Copy(verbs, map[string]func(string) error{
		"namespace":     forkInto(unix.CLONE_NEWUSER),
		"pid-namespace": forkInto(unix.CLONE_NEWPID),
		"mount":         func(string) error { return second(unix.Fsopen("tmpfs", 0)) },
		"keyring":       func(string) error { return errnoOf(unix.Syscall(unix.SYS_KEYCTL, ^uintptr(0), 0, 0)) },
		"ring":          func(string) error { return errnoOf(unix.Syscall(unix.SYS_IO_URING_SETUP, 0, 0, 0)) },
		"filter-listener": func(string) error {
			return errnoOf(unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, unix.SECCOMP_FILTER_FLAG_NEW_LISTENER, 0))
		},
		"packet-socket": func(string) error { return second(unix.Socket(unix.AF_PACKET, unix.SOCK_RAW, 0)) },
		"vsock-socket":  func(string) error { return second(unix.Socket(unix.AF_VSOCK, unix.SOCK_STREAM, 0)) },
		"udp-socket":    func(string) error { return second(unix.Socket(unix.AF_INET, unix.SOCK_DGRAM, 0)) },
		"datagram-pair": func(string) error { return second(unix.Socketpair(unix.AF_UNIX, unix.SOCK_DGRAM, 0)) },
		"capability": func(string) error {
			var sets [2]unix.CapUserData
			if err := unix.Capget(&unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}, &sets[0]); err != nil || sets != [2]unix.CapUserData{} {
				return nil
			}
			return errors.New("none")
		},
		"trace-init": func(string) error { return second(os.Open("/proc/1/mem")) },
	})
}

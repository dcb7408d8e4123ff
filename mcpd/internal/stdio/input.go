package stdio

import (
	"context"
	"errors"
	"io"
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

// input reads the caller's descriptor until a context ends. The descriptor is shared, so it must keep
// its blocking mode, and a plain read would outlive the call and take what is meant for the next program.
type input struct {
	*os.File // a duplicate, which Go's poller watches
	raw      syscall.RawConn
}

func interruptible(ctx context.Context, file *os.File) (io.ReadCloser, error) {
	shared, err := file.SyscallConn()
	if err != nil {
		return nil, err
	}
	in := &input{}
	var watchErr error
	err = shared.Control(func(fd uintptr) { in.File, watchErr = watched(fd) })
	if err = errors.Join(err, watchErr); err != nil {
		return nil, err
	}
	context.AfterFunc(ctx, func() { in.Close() })
	in.raw, err = in.SyscallConn()
	return in, err
}

// watched duplicates a descriptor. The poller takes only one that is non-blocking at that moment.
func watched(fd uintptr) (*os.File, error) {
	flags, err := unix.FcntlInt(fd, unix.F_GETFL, 0)
	if err != nil {
		return nil, err
	}
	own, err := unix.FcntlInt(fd, unix.F_DUPFD_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	if flags&unix.O_NONBLOCK == 0 && unix.SetNonblock(own, true) == nil {
		defer unix.SetNonblock(own, false) //nolint:errcheck // the same call has just worked
	}
	return os.NewFile(uintptr(own), "input"), nil
}

func (in *input) Read(buffer []byte) (int, error) {
	if err := in.raw.Read(func(fd uintptr) bool {
		for {
			if n, err := unix.Poll([]unix.PollFd{{Fd: int32(fd), Events: unix.POLLIN}}, 0); !errors.Is(err, unix.EINTR) {
				return n != 0
			}
		}
	}); err != nil {
		return 0, err
	}
	return in.File.Read(buffer)
}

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
	file *os.File
	raw  syscall.RawConn
	wake *os.File // at its end once the context has ended
	stop func()
}

func interruptible(ctx context.Context, file *os.File) (io.ReadCloser, error) {
	raw, err := file.SyscallConn()
	if err != nil {
		return nil, err
	}
	wake, waker, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	ctx, stop := context.WithCancel(ctx)
	context.AfterFunc(ctx, func() { waker.Close() })
	return &input{file, raw, wake, stop}, nil
}

func (in *input) Read(buffer []byte) (int, error) {
	polled := []unix.PollFd{{Events: unix.POLLIN}, {Fd: int32(in.wake.Fd()), Events: unix.POLLIN}}
	var pollErr error
	err := in.raw.Control(func(fd uintptr) {
		polled[0].Fd = int32(fd)
		for pollErr = unix.EINTR; errors.Is(pollErr, unix.EINTR); {
			_, pollErr = unix.Poll(polled, -1)
		}
	})
	if err := errors.Join(err, pollErr); err != nil {
		return 0, err
	}
	if polled[1].Revents != 0 {
		return 0, context.Canceled
	}
	return in.file.Read(buffer)
}

func (in *input) Close() error {
	in.stop()
	return in.wake.Close()
}

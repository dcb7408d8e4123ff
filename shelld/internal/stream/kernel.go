package stream

import (
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"
)

const (
	// pollInterval bounds how long a cancelled wait lasts. A descriptor that
	// other processes share cannot be made non-blocking for Go's poller.
	pollInterval = 50 * time.Millisecond
	// atomicWrite is what a writable pipe takes without blocking on any system.
	atomicWrite = 512
	writeChunk  = 256 << 10
)

// ErrLimit is the error of a write past a file's limit.
var ErrLimit = errors.New("output limit reached")

type kernelFile struct {
	file *os.File
	// waits is false for files and for devices such as /dev/null.
	waits bool
	mode  fs.FileMode
	room  atomic.Int64
}

// FromOS takes over an open file, through which at most limit bytes may be
// written. The limit does not apply to a device that keeps nothing.
func FromOS(f *os.File, limit int64) *File { return newFile(newKernelFile(f, limit)) }

const unlimited = 1 << 62

func newKernelFile(f *os.File, limit int64) *kernelFile {
	k := &kernelFile{file: f, waits: true, mode: fs.ModeIrregular}
	if info, err := f.Stat(); err == nil {
		k.mode = info.Mode()
		k.waits = !k.mode.IsDir() && !k.mode.IsRegular()
		if k.mode&fs.ModeCharDevice != 0 && !k.IsTerminal() {
			k.waits, limit = false, unlimited
		}
	}
	k.room.Store(limit)
	return k
}

// use calls op with the descriptor, which cannot be closed and reused meanwhile.
func (k *kernelFile) use(op func(fd int) (int, error)) (n int, err error) {
	raw, err := k.file.SyscallConn()
	if err != nil {
		return 0, unix.EBADF
	}
	if raw.Control(func(fd uintptr) { n, err = op(int(fd)) }) != nil {
		return 0, unix.EBADF
	}
	return max(n, 0), err
}

func (k *kernelFile) poll(event int16, wait time.Duration) bool {
	n, err := k.use(func(fd int) (int, error) {
		return unix.Poll([]unix.PollFd{{Fd: int32(fd), Events: event}}, int(wait.Milliseconds()))
	})
	return n > 0 || err != nil && !errors.Is(err, unix.EINTR)
}

func (k *kernelFile) await(ctx context.Context, event int16) error {
	for ctx.Err() == nil {
		if !k.waits || k.poll(event, pollInterval) {
			return nil
		}
	}
	return ctx.Err()
}

func retry(err error) bool { return errors.Is(err, unix.EAGAIN) || errors.Is(err, unix.EINTR) }

func (k *kernelFile) Read(ctx context.Context, p []byte) (int, error) {
	for len(p) > 0 {
		if err := k.await(ctx, unix.POLLIN); err != nil {
			return 0, err
		}
		n, err := k.use(func(fd int) (int, error) { return unix.Read(fd, p) })
		if n == 0 && err == nil {
			return 0, io.EOF
		}
		if !retry(err) {
			return n, err
		}
	}
	return 0, nil
}

func (k *kernelFile) Write(ctx context.Context, p []byte) (int, error) {
	if k.room.Add(-int64(len(p))) < 0 {
		return 0, ErrLimit
	}
	written := 0
	for written < len(p) {
		if err := k.await(ctx, unix.POLLOUT); err != nil {
			return written, err
		}
		n, err := k.writeSome(ctx, p[written:])
		written += n
		if err != nil && !retry(err) {
			return written, err
		}
	}
	return written, nil
}

// writeSome leaves a write that may block to another goroutine, so that a
// reader that has stalled cannot keep a killed command alive.
func (k *kernelFile) writeSome(ctx context.Context, p []byte) (int, error) {
	if !k.waits || len(p) <= atomicWrite {
		return k.use(func(fd int) (int, error) { return unix.Write(fd, p) })
	}
	type result struct {
		n   int
		err error
	}
	own, done := bytes.Clone(p[:min(len(p), writeChunk)]), make(chan result, 1)
	go func() {
		n, err := k.use(func(fd int) (int, error) { return unix.Write(fd, own) })
		done <- result{n, err}
	}()
	select {
	case r := <-done:
		return r.n, r.err
	case <-ctx.Done():
		return 0, ctx.Err()
	}
}

func (k *kernelFile) Seek(offset int64, whence int) (int64, error) {
	return k.file.Seek(offset, whence)
}

func (k *kernelFile) Stat() (fs.FileInfo, error) { return k.file.Stat() }

func (k *kernelFile) Ready() bool { return !k.waits || k.poll(unix.POLLIN, 0) }

func (k *kernelFile) IsRegular() bool { return k.mode.IsRegular() }

func (k *kernelFile) IsTerminal() bool {
	_, err := k.use(func(fd int) (int, error) {
		_, err := unix.IoctlGetWinsize(fd, unix.TIOCGWINSZ)
		return 0, err
	})
	return err == nil
}

// Kernel refuses a directory: its descriptor would open the whole tree to
// another process, around the gate.
func (k *kernelFile) Kernel(context.Context) (*os.File, error) {
	if k.mode.IsDir() {
		return nil, unix.EISDIR
	}
	return k.file, nil
}

func (k *kernelFile) close() { _ = k.file.Close() }

package stream

import (
	"context"
	"errors"
	"io"
)

// maxKernelPipe is the most that a process can make a pipe hold.
const maxKernelPipe = 1 << 20

// Funnel returns a pipe whose bytes go on to f, for a process that must not hold f itself. Once that
// process has ended, finish takes over the pipe and returns when all that it wrote is in f. Whatever
// the process left running can write on.
func (f *File) Funnel() (pipe *File, finish func() error) {
	r, w := Pipe()
	running, end := context.WithCancel(context.Background())
	flushed, to := make(chan error, 1), Blocking{f.Hold()}
	go func() {
		defer f.Release()
		defer r.Release()
		buffer := make([]byte, maxKernelPipe)
		pass := func(ctx context.Context) error {
			n, err := r.Read(ctx, buffer)
			if err == nil {
				_, err = to.Write(buffer[:n])
			}
			return err
		}
		var err error
		for err == nil {
			err = pass(running)
		}
		if errors.Is(err, context.Canceled) {
			// One read empties the pipe.
			if err = nil; r.Ready() {
				err = pass(context.Background())
			}
		}
		for flushed <- err; err == nil; {
			err = pass(context.Background())
		}
	}()
	return w, func() error {
		w.Release()
		end()
		if err := <-flushed; !errors.Is(err, io.EOF) {
			return err
		}
		return nil
	}
}

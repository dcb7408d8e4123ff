package stream

import (
	"bytes"
	"context"
	"io"
	"io/fs"
	"os"
	"sync"
	"time"

	"golang.org/x/sys/unix"
)

const pipeCapacity = 256 << 10

// pipe lives in memory until a real process needs one of its ends; from then
// on both ends are those of a kernel pipe.
type pipe struct {
	mu                     sync.Mutex
	changed                sync.Cond
	buffer                 bytes.Buffer
	readerGone, writerGone bool
	reader, writer         *kernelFile
	// moved closes once the buffer's bytes are in the kernel pipe.
	moved chan struct{}
}

func newPipe() *pipe {
	p := &pipe{}
	p.changed.L = &p.mu
	return p
}

// Pipe returns the two ends of a new pipe.
func Pipe() (r, w *File) {
	p := newPipe()
	return newFile(readEnd{pipeEnd{p}}), newFile(writeEnd{pipeEnd{p}})
}

// Text returns a file that reads as text.
func Text(text string) *File {
	p := newPipe()
	p.buffer.WriteString(text)
	p.writerGone = true
	return newFile(readEnd{pipeEnd{p}})
}

// await is called with the lock held.
func (p *pipe) await(ctx context.Context, ready func() bool) error {
	if !ready() {
		defer context.AfterFunc(ctx, func() { p.update(func() {}) })()
		for !ready() && ctx.Err() == nil {
			p.changed.Wait()
		}
	}
	return ctx.Err()
}

func (p *pipe) update(change func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	change()
	p.changed.Broadcast()
}

func (p *pipe) readable() bool { return p.buffer.Len() > 0 || p.writerGone || p.reader != nil }

func (p *pipe) writable() bool {
	return p.buffer.Len() < pipeCapacity || p.readerGone || p.writer != nil
}

func (p *pipe) moveToKernel() (err error) {
	p.update(func() {
		if p.reader != nil {
			return
		}
		// Unlike os.Pipe's, these ends block, as other programs expect.
		var ends [2]int
		if err = unix.Pipe(ends[:]); err != nil {
			return
		}
		unix.CloseOnExec(ends[0])
		unix.CloseOnExec(ends[1])
		p.reader = newKernelFile(os.NewFile(uintptr(ends[0]), "pipe"), unlimited)
		p.writer = newKernelFile(os.NewFile(uintptr(ends[1]), "pipe"), unlimited)
		p.moved = make(chan struct{})
		if p.readerGone {
			p.reader.close()
		}
		rest, writerGone := p.buffer.Bytes(), p.writerGone
		p.buffer = bytes.Buffer{}
		go func() {
			// The only failure is a reader that has gone.
			_, _ = p.writer.Write(context.Background(), rest)
			if writerGone {
				p.writer.close()
			}
			close(p.moved)
		}()
	})
	return err
}

func (p *pipe) awaitMove(ctx context.Context) error {
	select {
	case <-p.moved:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

type pipeEnd struct{ *pipe }

func (pipeEnd) Read(context.Context, []byte) (int, error)  { return 0, unix.EBADF }
func (pipeEnd) Write(context.Context, []byte) (int, error) { return 0, unix.EBADF }
func (pipeEnd) Seek(int64, int) (int64, error)             { return 0, unix.ESPIPE }
func (pipeEnd) Stat() (fs.FileInfo, error)                 { return pipeInfo{}, nil }
func (pipeEnd) Ready() bool                                { return true }
func (pipeEnd) IsRegular() bool                            { return false }
func (pipeEnd) IsTerminal() bool                           { return false }

type readEnd struct{ pipeEnd }

func (e readEnd) Read(ctx context.Context, into []byte) (int, error) {
	e.mu.Lock()
	err := e.await(ctx, e.readable)
	if kernel := e.reader; err == nil && kernel != nil {
		e.mu.Unlock()
		return kernel.Read(ctx, into)
	}
	defer e.mu.Unlock()
	if err != nil {
		return 0, err
	}
	if e.buffer.Len() == 0 {
		return 0, io.EOF
	}
	n, _ := e.buffer.Read(into)
	if e.writable() {
		e.changed.Broadcast()
	}
	return n, nil
}

func (e readEnd) Ready() bool {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.reader != nil {
		return e.reader.Ready()
	}
	return e.readable()
}

func (e readEnd) Kernel(context.Context) (*os.File, error) {
	if err := e.moveToKernel(); err != nil {
		return nil, err
	}
	return e.reader.file, nil
}

func (e readEnd) close() {
	e.update(func() {
		e.readerGone, e.buffer = true, bytes.Buffer{}
		if e.reader != nil {
			e.reader.close()
		}
	})
}

type writeEnd struct{ pipeEnd }

func (e writeEnd) Write(ctx context.Context, from []byte) (written int, err error) {
	e.mu.Lock()
	for written < len(from) && err == nil {
		if err = e.await(ctx, e.writable); err != nil {
			break
		}
		if e.writer != nil {
			e.mu.Unlock()
			if err := e.awaitMove(ctx); err != nil {
				return written, err
			}
			n, err := e.writer.Write(ctx, from[written:])
			return written + n, err
		}
		if e.readerGone {
			err = unix.EPIPE
			break
		}
		n, _ := e.buffer.Write(from[written:min(len(from), written+pipeCapacity)])
		written += n
		e.changed.Broadcast()
	}
	e.mu.Unlock()
	return written, err
}

func (e writeEnd) Kernel(ctx context.Context) (*os.File, error) {
	if err := e.moveToKernel(); err != nil {
		return nil, err
	}
	return e.writer.file, e.awaitMove(ctx)
}

func (e writeEnd) close() {
	e.update(func() {
		e.writerGone = true
		if e.writer != nil {
			go func() {
				<-e.moved
				e.writer.close()
			}()
		}
	})
}

type pipeInfo struct{}

func (pipeInfo) Name() string       { return "pipe" }
func (pipeInfo) Size() int64        { return 0 }
func (pipeInfo) Mode() fs.FileMode  { return fs.ModeNamedPipe | 0o600 }
func (pipeInfo) ModTime() time.Time { return time.Now() }
func (pipeInfo) IsDir() bool        { return false }
func (pipeInfo) Sys() any           { return &unix.Stat_t{Mode: unix.S_IFIFO | 0o600, Nlink: 1} }

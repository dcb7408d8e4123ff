package stream

import (
	"context"
	"io"
	"io/fs"
	"os"
	"sync"
	"sync/atomic"
)

// shielded is a file that may only be read. Any descriptor of it would also
// allow fchmod and futimens, so another process gets a pipe that is fed from
// it. From then on the shell reads that pipe too, and they share a position.
type shielded struct {
	file *kernelFile
	feed sync.Once
	pipe atomic.Pointer[File]
}

// ReadOnly takes over a file that was opened for reading alone.
func ReadOnly(f *os.File) *File {
	k := newKernelFile(f, unlimited)
	if !k.IsRegular() {
		return newFile(k)
	}
	return newFile(&shielded{file: k})
}

func (s *shielded) current() device {
	if pipe := s.pipe.Load(); pipe != nil {
		return pipe.device
	}
	return s.file
}

func (s *shielded) Read(ctx context.Context, p []byte) (int, error) { return s.current().Read(ctx, p) }
func (s *shielded) Write(ctx context.Context, p []byte) (int, error) {
	return s.current().Write(ctx, p)
}
func (s *shielded) Seek(offset int64, whence int) (int64, error) {
	return s.current().Seek(offset, whence)
}
func (s *shielded) Stat() (fs.FileInfo, error) { return s.current().Stat() }
func (s *shielded) Ready() bool                { return s.current().Ready() }
func (s *shielded) IsRegular() bool            { return s.current().IsRegular() }
func (s *shielded) IsTerminal() bool           { return false }

func (s *shielded) Kernel(ctx context.Context) (*os.File, error) {
	s.feed.Do(func() {
		r, w := Pipe()
		s.pipe.Store(r)
		go func() {
			defer w.Release()
			// It ends at the file's end, or when the last reader has gone.
			_, _ = io.Copy(Blocking{w}, s.file.file)
		}()
	})
	return s.current().Kernel(ctx)
}

func (s *shielded) close() {
	s.pipe.Load().Release()
	s.file.close()
}

// Blocking reads and writes a pipe's end until the other end closes.
type Blocking struct{ File *File }

func (b Blocking) Read(p []byte) (int, error)  { return b.File.Read(context.Background(), p) }
func (b Blocking) Write(p []byte) (int, error) { return b.File.Write(context.Background(), p) }

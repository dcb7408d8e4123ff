// Package spool holds a request's body so that it can be measured and read before it is sent: a small one
// in memory, a large one in a file that has no name.
package spool

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"sync/atomic"
)

const inMemory = 256 << 10

// ErrFull says that the bodies now held fill the spool.
var ErrFull = errors.New("too many large request bodies are in flight; send fewer at once")

// TooLargeError says that one body passed its limit.
type TooLargeError struct{ Limit int64 }

func (e TooLargeError) Error() string {
	return fmt.Sprintf("the body is over the limit of %d MiB for one that must be read before it is sent", e.Limit>>20)
}

// Spool is a folder, and a bound on the bytes that it holds at once.
type Spool struct {
	Dir      string
	Capacity int64
	used     atomic.Int64
}

// Body is a whole body. It must be closed.
type Body struct {
	spool *Spool
	small []byte
	file  *os.File
	size  int64
}

// Hold reads r to its end.
func (s *Spool) Hold(r io.Reader, limit int64) (*Body, error) {
	b := &Body{spool: s}
	err := b.fill(io.LimitReader(r, limit+1))
	if err == nil && b.size > limit {
		err = TooLargeError{limit}
	}
	if err != nil {
		b.Close()
		return nil, err
	}
	return b, nil
}

func (b *Body) fill(r io.Reader) (err error) {
	start, err := io.ReadAll(io.LimitReader(r, inMemory+1))
	if err != nil {
		return err
	}
	if len(start) <= inMemory {
		b.small = start
		return b.reserve(len(start))
	}
	if b.file, err = os.CreateTemp(b.spool.Dir, "body-"); err == nil {
		err = os.Remove(b.file.Name())
	}
	if err != nil {
		return fmt.Errorf("cannot spool the body: %w", err)
	}
	_, err = io.Copy(fileWriter{b}, io.MultiReader(bytes.NewReader(start), r))
	return err
}

func (b *Body) reserve(size int) error {
	if b.size += int64(size); size > 0 && b.spool.used.Add(int64(size)) > b.spool.Capacity {
		return ErrFull
	}
	return nil
}

type fileWriter struct{ body *Body }

func (w fileWriter) Write(p []byte) (int, error) {
	if err := w.body.reserve(len(p)); err != nil {
		return 0, err
	}
	return w.body.file.Write(p)
}

// Size returns the body's length.
func (b *Body) Size() int64 { return b.size }

// Open returns a reader at the start of the body.
func (b *Body) Open() io.Reader {
	if b.file == nil {
		return bytes.NewReader(b.small)
	}
	return io.NewSectionReader(b.file, 0, b.size)
}

// Close gives the body's room back.
func (b *Body) Close() {
	b.spool.used.Add(-b.size)
	if b.file != nil {
		_ = b.file.Close() // nothing in it is wanted
	}
}

// Package stream gives the shell what the kernel gives bash: open files that
// several descriptors share, pipes, and a table of descriptors. Every wait ends
// with its context, which is how a command that is only a goroutine is killed.
package stream

import (
	"context"
	"io/fs"
	"os"
	"sync/atomic"
)

// File is an open file description. It closes when its last holder releases it.
type File struct {
	device
	holders atomic.Int32
	// Name, which is absolute, and Flag say how the gate opened a file whose Kernel descriptor is its own.
	Name string
	Flag int
}

type device interface {
	Read(ctx context.Context, p []byte) (int, error)
	Write(ctx context.Context, p []byte) (int, error)
	Seek(offset int64, whence int) (int64, error)
	Stat() (fs.FileInfo, error)
	// Ready reports whether Read would return at once.
	Ready() bool
	IsTerminal() bool
	IsRegular() bool
	// Kernel returns a descriptor for another process. It stays the File's.
	Kernel(ctx context.Context) (*os.File, error)
	close()
}

func newFile(d device) *File {
	f := &File{device: d}
	f.holders.Store(1)
	return f
}

// Hold adds a holder.
func (f *File) Hold() *File {
	f.holders.Add(1)
	return f
}

// Release removes a holder. A nil File is a closed descriptor.
func (f *File) Release() {
	if f != nil && f.holders.Add(-1) == 0 {
		f.close()
	}
}

// Table maps descriptor numbers to files, and holds each.
type Table map[int]*File

// Clone returns a table that holds the same files.
func (t Table) Clone() Table {
	clone := make(Table, len(t))
	for n, f := range t {
		clone[n] = f.Hold()
	}
	return clone
}

// Swap takes over the caller's hold on f, and hands over the table's hold on
// the file that was at n. Nil means closed.
func (t Table) Swap(n int, f *File) *File {
	old := t[n]
	if f == nil {
		delete(t, n)
	} else {
		t[n] = f
	}
	return old
}

// Set is Swap, and releases the file that was at n.
func (t Table) Set(n int, f *File) { t.Swap(n, f).Release() }

// Close releases every file.
func (t Table) Close() {
	for n := range t {
		t.Set(n, nil)
	}
}

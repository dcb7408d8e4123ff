// Package filegate is the only code that resolves a path, asks the policy about it, acts, and reports.
//
// Methods mirror package os. A name is absolute or relative to Dir; pass it as the user typed it, and
// never through filepath.Clean or filepath.Join, which change the meaning of `..` after a link and of a
// trailing slash (see Join). Errors are *fs.PathError around a syscall.Errno or a *Denial.
package filegate

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"time"
)

// Gate is immutable and safe for concurrent use; For, In and WithUmask return cheap copies.
type Gate struct {
	dir   string
	umask fs.FileMode
}

// Denial is a refusal by the policy or by a floor. It matches fs.ErrPermission, and its text is the verdict's.
type Denial struct{ Text string }

func (d *Denial) Error() string        { return d.Text }
func (d *Denial) Is(target error) bool { return target == fs.ErrPermission }

// Reason words an error as the C library does ("No such file or directory"), or gives a denial's text.
func Reason(err error) string { return err.Error() }

// Join puts name under dir without cleaning either.
func Join(dir, name string) string { return dir + "/" + name }

// Entry is one name in a directory. Type holds only the fs.ModeType bits.
type Entry struct {
	Name string
	Type fs.FileMode
}

// Result is one answer of a batch, whose items are decided independently in one request.
type Result[T any] struct {
	Value T
	Err   error
}

// Modes of Access.
const (
	Executable = 1
	Writable   = 2
	Readable   = 4
)

// For returns a gate that asks on behalf of a caller, and stops waiting when ctx ends.
func (g *Gate) For(ctx context.Context, caller, traceparent string) *Gate { return g }

// WithContext returns a gate that stops waiting when ctx ends.
func (g *Gate) WithContext(ctx context.Context) *Gate { return g }

// In returns a gate whose relative names start at dir, an absolute path. It asks nothing: see Chdir.
func (g *Gate) In(dir string) *Gate { return g }

// WithUmask returns a gate that clears mask from the mode of what it creates.
func (g *Gate) WithUmask(mask fs.FileMode) *Gate { return g }

func (g *Gate) Dir() string        { return g.dir }
func (g *Gate) Umask() fs.FileMode { return g.umask }

// Spell gives a resolved path as policies read it, with `~` for the operator's home.
func (g *Gate) Spell(path string) string { return path }

var errSoon = errors.ErrUnsupported

func (g *Gate) Open(name string) (*os.File, error)   { return nil, errSoon }
func (g *Gate) Create(name string) (*os.File, error) { return nil, errSoon }
func (g *Gate) OpenFile(name string, flag int, perm fs.FileMode) (*os.File, error) {
	return nil, errSoon
}
func (g *Gate) ReadFile(name string) ([]byte, error)                       { return nil, errSoon }
func (g *Gate) WriteFile(name string, data []byte, perm fs.FileMode) error { return errSoon }

// Stat and Lstat give a FileInfo whose Sys is a *unix.Stat_t (golang.org/x/sys; Atim, Mtim, Ctim on both systems).
func (g *Gate) Stat(name string) (fs.FileInfo, error)  { return nil, errSoon }
func (g *Gate) Lstat(name string) (fs.FileInfo, error) { return nil, errSoon }

// SameFile is os.SameFile for the gate's FileInfo and for that of an open file.
func SameFile(a, b fs.FileInfo) bool { return false }

// List gives a directory's entries, sorted by name.
func (g *Gate) List(name string) ([]Entry, error) { return nil, errSoon }

// OpenEach opens files for reading; keep a batch to a few hundred, since each holds a descriptor.
func (g *Gate) OpenEach(names []string) []Result[*os.File]     { return nil }
func (g *Gate) ListEach(names []string) []Result[[]Entry]      { return nil }
func (g *Gate) StatEach(names []string) []Result[fs.FileInfo]  { return nil }
func (g *Gate) LstatEach(names []string) []Result[fs.FileInfo] { return nil }

func (g *Gate) Readlink(name string) (string, error) { return "", errSoon }

// Realpath resolves every link. With mustExist false, missing components are kept as written.
func (g *Gate) Realpath(name string, mustExist bool) (string, error) { return "", errSoon }

// Chdir asks change_dir, and gives the resolved directory to pass to In.
func (g *Gate) Chdir(name string) (string, error) { return "", errSoon }

// Access is access(2); mode 0 tests existence.
func (g *Gate) Access(name string, mode uint32) error { return errSoon }

// Program resolves an executable file for shell:spawn, which is the decision: it asks nothing itself.
func (g *Gate) Program(name string) (string, error) { return "", errSoon }

func (g *Gate) Mkdir(name string, perm fs.FileMode) error    { return errSoon }
func (g *Gate) MkdirAll(name string, perm fs.FileMode) error { return errSoon }
func (g *Gate) Mkfifo(name string, perm fs.FileMode) error   { return errSoon }

// Remove unlinks anything but a directory; Rmdir removes an empty directory.
func (g *Gate) Remove(name string) error { return errSoon }
func (g *Gate) Rmdir(name string) error  { return errSoon }

// RemoveAll removes files and trees, decided whole: one refusal and nothing is deleted. A missing name is
// an error (fs.ErrNotExist). visit, if not nil, hears of each entry removed, children first.
func (g *Gate) RemoveAll(name string, visit func(name string, isDir bool)) error { return errSoon }

// RemoveTrees is RemoveAll of several names, decided as one whole. It gives an error for each name.
func (g *Gate) RemoveTrees(names []string, visit func(name string, isDir bool)) []error { return nil }

// Rename fails with syscall.EXDEV across file systems, as between /tmp and the workspace.
func (g *Gate) Rename(from, to string) error    { return errSoon }
func (g *Gate) Link(from, to string) error      { return errSoon }
func (g *Gate) Symlink(target, to string) error { return errSoon }

func (g *Gate) Chmod(name string, mode fs.FileMode) error { return errSoon }

// Chtimes leaves a zero time unchanged; Lchtimes does not follow a final link.
func (g *Gate) Chtimes(name string, atime, mtime time.Time) error  { return errSoon }
func (g *Gate) Lchtimes(name string, atime, mtime time.Time) error { return errSoon }
func (g *Gate) Truncate(name string, size int64) error             { return errSoon }

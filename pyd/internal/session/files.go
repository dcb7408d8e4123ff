package session

import (
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strconv"
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"

	"boxwood/pyd/internal/wire"
	"boxwood/services/filegate"
	"boxwood/services/link"
)

var errTooLong = fmt.Errorf("%w: the listing is over %d MiB, the limit of the box's Python; use find", syscall.EOVERFLOW, link.MaxBytes>>20)

// reply is an error number, 0 for none, and then the error's text or the results.
type reply struct {
	fields []string
	file   *os.File
	err    error
}

func (r reply) send(conn *link.Conn) error {
	switch {
	case r.err != nil:
		return wire.Send(conn, []string{strconv.Itoa(int(filegate.Errno(r.err))), textOf(r.err)})
	case r.file != nil:
		defer r.file.Close()
		return wire.Send(conn, []string{"0"}, r.file)
	}
	size := 0
	for _, field := range r.fields {
		size += len(field) + 1
	}
	if size+2 > link.MaxBytes {
		return reply{err: errTooLong}.send(conn)
	}
	return wire.Send(conn, append([]string{"0"}, r.fields...))
}

// textOf leaves the wording of a plain error number to the interpreter's C library.
func textOf(err error) string {
	text := filegate.Reason(err)
	if errno, ok := errors.AsType[syscall.Errno](err); ok && text == filegate.Reason(errno) {
		return ""
	}
	return text
}

// An operation takes a path, or two, and then numbers.
type operation struct {
	paths, numbers int
	run            func(g *filegate.Gate, path []string, n []int) reply
}

func perform(g *filegate.Gate, verb string, message *wire.Message) reply {
	op, known := operations[verb]
	if !known {
		return reply{err: syscall.ENOSYS}
	}
	paths, numbers := make([]string, op.paths), make([]int, op.numbers)
	for i := range paths {
		paths[i] = message.Text()
	}
	for i := range numbers {
		numbers[i] = message.Int()
	}
	if message.Err != nil {
		return reply{err: message.Err}
	}
	return op.run(g, paths, numbers)
}

type gate = *filegate.Gate

var operations = map[string]operation{
	"open": {1, 2, func(g gate, p []string, n []int) reply {
		file, err := g.OpenFile(p[0], n[0], mode(n[1]))
		return reply{file: file, err: err}
	}},
	"unnamed": {1, 0, func(g gate, p []string, _ []int) reply {
		file, err := g.OpenUnnamed(p[0])
		return reply{file: file, err: err}
	}},
	"stat":     {1, 0, func(g gate, p []string, _ []int) reply { return described(g.Stat(p[0])) }},
	"lstat":    {1, 0, func(g gate, p []string, _ []int) reply { return described(g.Lstat(p[0])) }},
	"statfs":   {1, 0, func(g gate, p []string, _ []int) reply { return measured(g.Statfs(p[0])) }},
	"list":     {1, 0, func(g gate, p []string, _ []int) reply { return listed(g.List(p[0])) }},
	"readlink": {1, 0, func(g gate, p []string, _ []int) reply { return text(g.Readlink(p[0])) }},
	"realpath": {1, 1, func(g gate, p []string, n []int) reply { return text(g.Realpath(p[0], n[0] != 0)) }},
	"chdir":    {1, 0, func(g gate, p []string, _ []int) reply { return text(g.Chdir(p[0])) }},
	"access":   {1, 1, func(g gate, p []string, n []int) reply { return done(g.Access(p[0], uint32(n[0]))) }},
	"mkdir":    {1, 1, func(g gate, p []string, n []int) reply { return done(g.Mkdir(p[0], mode(n[0]))) }},
	"mknod":    {1, 1, func(g gate, p []string, n []int) reply { return done(g.Mknod(p[0], mode(n[0]))) }},
	"unlink":   {1, 0, func(g gate, p []string, _ []int) reply { return done(g.Remove(p[0])) }},
	"rmdir":    {1, 0, func(g gate, p []string, _ []int) reply { return done(g.Rmdir(p[0])) }},
	"rename":   {2, 0, func(g gate, p []string, _ []int) reply { return done(g.Rename(p[0], p[1])) }},
	"link":     {2, 0, func(g gate, p []string, _ []int) reply { return done(g.Link(p[0], p[1])) }},
	"symlink":  {2, 0, func(g gate, p []string, _ []int) reply { return done(g.Symlink(p[0], p[1])) }},
	"chmod":    {1, 1, func(g gate, p []string, n []int) reply { return done(g.Chmod(p[0], mode(n[0]))) }},
	"chown":    {1, 2, func(g gate, p []string, n []int) reply { return done(g.Chown(p[0], n[0], n[1])) }},
	"lchown":   {1, 2, func(g gate, p []string, n []int) reply { return done(g.Lchown(p[0], n[0], n[1])) }},
	"utime":    {1, 2, func(g gate, p []string, n []int) reply { return done(g.Chtimes(p[0], at(n[0]), at(n[1]))) }},
	"lutime":   {1, 2, func(g gate, p []string, n []int) reply { return done(g.Lchtimes(p[0], at(n[0]), at(n[1]))) }},
	"truncate": {1, 1, func(g gate, p []string, n []int) reply { return done(g.Truncate(p[0], int64(n[0]))) }},
}

func mode(kernel int) fs.FileMode        { return filegate.FileMode(uint32(kernel)) }
func at(nanoseconds int) time.Time       { return time.Unix(0, int64(nanoseconds)) }
func done(err error) reply               { return reply{err: err} }
func text(value string, err error) reply { return reply{fields: []string{value}, err: err} }

// described gives the C structure itself, for SQLite, and then its fields.
//
//nolint:unconvert // the fields' types differ between systems
func described(info fs.FileInfo, err error) reply {
	if denial, ok := errors.AsType[*filegate.Denial](err); ok && denial.Outside {
		return reply{err: syscall.EXDEV} // the shim then answers for the interpreter's own sandbox
	}
	if err != nil {
		return reply{err: err}
	}
	s := info.Sys().(*unix.Stat_t)
	raw := unsafe.Slice((*byte)(unsafe.Pointer(s)), unsafe.Sizeof(*s))
	fields := []string{hex.EncodeToString(raw), strconv.Itoa(int(s.Mode)), strconv.FormatUint(s.Ino, 10)}
	return reply{fields: append(fields, wire.Ints(int64(s.Dev), int64(s.Nlink), int64(s.Uid), int64(s.Gid), s.Size,
		s.Atim.Nano(), s.Mtim.Nano(), s.Ctim.Nano(), int64(s.Blksize), s.Blocks, int64(s.Rdev))...)}
}

// measured gives the fields of statvfs.
//
//nolint:unconvert // the fields' types differ between systems
func measured(s *unix.Statfs_t, err error) reply {
	const longestName = 255
	return reply{err: err, fields: wire.Ints(int64(s.Bsize), int64(s.Bsize), int64(s.Blocks), int64(s.Bfree),
		int64(s.Bavail), int64(s.Files), int64(s.Ffree), int64(s.Ffree), 0, longestName)}
}

func listed(entries []filegate.Entry, err error) reply {
	fields := make([]string, 0, 3*len(entries))
	for _, entry := range entries {
		fields = append(fields, entry.Name, strconv.Itoa(int(filegate.KernelMode(entry.Type))), strconv.FormatUint(entry.Ino, 10))
	}
	return reply{fields: fields, err: err}
}

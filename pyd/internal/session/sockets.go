package session

import (
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"syscall"

	"golang.org/x/sys/unix"
)

var errSocket = fmt.Errorf("%w: the box's Python gives a program a Unix socket only as stdin; use a pipe", syscall.EPERM)

// inherited are the descriptors that a command started with.
type inherited []fs.FileInfo

func inherit(files []*os.File) (all inherited) {
	for _, file := range files {
		if info, err := file.Stat(); err == nil {
			all = append(all, info)
		}
	}
	return all
}

// screen keeps a command's own Unix sockets from another program. Over one it could send an open file, which
// a tool could reopen for more than was decided. As stdin, which asyncio makes a socket, it becomes a pipe.
func (from inherited) screen(numbers []int, files []*os.File) error {
	for i, file := range files {
		info, err := file.Stat()
		if err != nil {
			return err
		}
		same := func(other fs.FileInfo) bool { return os.SameFile(info, other) }
		if !carriesFiles(file, info) || slices.ContainsFunc(from, same) {
			continue
		}
		if numbers[i] != 0 {
			return errSocket
		}
		reader, writer, err := os.Pipe()
		if err != nil {
			return err
		}
		_ = reader.Fd() // makes it block, as a program expects
		files[i] = reader
		go func() {
			defer file.Close()
			defer writer.Close()
			_, _ = io.Copy(struct{ io.Writer }{writer}, struct{ io.Reader }{file}) // either end may stop early
		}()
	}
	return nil
}

// carriesFiles says whether descriptors can be sent over a file.
func carriesFiles(file *os.File, info fs.FileInfo) bool {
	return info.Mode()&fs.ModeSocket != 0 && !isInternet(file)
}

func isInternet(file *os.File) (yes bool) {
	raw, err := file.SyscallConn()
	return err == nil && raw.Control(func(fd uintptr) {
		switch address, _ := unix.Getsockname(int(fd)); address.(type) {
		case *unix.SockaddrInet4, *unix.SockaddrInet6:
			yes = true
		}
	}) == nil && yes
}

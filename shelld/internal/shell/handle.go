package shell

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"

	"boxwood/services/filegate"
	"boxwood/shelld/internal/process"
	"boxwood/shelld/internal/stream"
)

// handle is one process's use of a file, which is nil for a closed descriptor.
type handle struct {
	proc *process.Process
	file *stream.File
}

func (s *shell) stream(descriptor int) handle { return handle{s.proc, s.fds[descriptor]} }

func (h handle) Read(p []byte) (int, error) {
	if h.file == nil {
		return 0, syscall.EBADF
	}
	n, err := h.file.Read(h.proc.Context(), p)
	h.proc.Group.Charge.Add(int64(n))
	return n, err
}

func (h handle) Write(p []byte) (int, error) {
	if h.file == nil {
		return 0, syscall.EBADF
	}
	n, err := h.file.Write(h.proc.Context(), p)
	switch {
	case err == nil:
	case errors.Is(err, syscall.EPIPE):
		h.proc.Signal(syscall.SIGPIPE)
	case errors.Is(err, stream.ErrLimit):
		h.proc.Group.Kill(outputLimitReason)
	}
	return n, err
}

func (h handle) Seek(offset int64, whence int) (int64, error) {
	if h.file == nil {
		return 0, syscall.EBADF
	}
	return h.file.Seek(offset, whence)
}

func (h handle) Stat() (fs.FileInfo, error) {
	if h.file == nil {
		return nil, syscall.EBADF
	}
	return h.file.Stat()
}

func (h handle) IsTerminal() bool { return h.file != nil && h.file.IsTerminal() }

// Close leaves the file to its descriptor.
func (h handle) Close() error { return nil }

// ownedHandle is a file that a utility opened.
type ownedHandle struct {
	handle
	closed atomic.Bool
}

func (h *ownedHandle) Close() error {
	if !h.closed.Swap(true) {
		h.file.Release()
	}
	return nil
}

// descriptorNamed reads /dev/stdin, /dev/fd/N and their like.
func descriptorNamed(name string) (int, bool) {
	switch name {
	case "/dev/stdin":
		return 0, true
	case "/dev/stdout":
		return 1, true
	case "/dev/stderr":
		return 2, true
	}
	for _, folder := range []string{"/dev/fd/", "/proc/self/fd/"} {
		if number, ok := strings.CutPrefix(name, folder); ok {
			n, err := strconv.Atoi(number)
			return n, err == nil
		}
	}
	return 0, false
}

// open shares the file of a descriptor that is named, so that a name can give
// no more access than was decided when the file was opened.
func (s *shell) open(name string, flag int, perm fs.FileMode) (*stream.File, error) {
	if descriptor, ok := descriptorNamed(name); ok {
		if s.fds[descriptor] == nil {
			return nil, &fs.PathError{Op: "open", Path: name, Err: syscall.ENOENT}
		}
		return s.fds[descriptor].Hold(), nil
	}
	file, err := s.files().OpenFile(name, flag, perm)
	if err != nil {
		return nil, err
	}
	var opened *stream.File
	if flag&(os.O_WRONLY|os.O_RDWR) != 0 {
		opened = stream.FromOS(file, MaxFileOutput)
	} else if opened = stream.ReadOnly(file); opened.IsRegular() {
		return opened, nil
	}
	if opened.Name, opened.Flag = name, flag; !path.IsAbs(name) {
		opened.Name = filegate.Join(s.dir, name)
	}
	return opened, nil
}

func (s *shell) stat(name string) (fs.FileInfo, error) {
	if descriptor, ok := descriptorNamed(name); ok {
		if s.fds[descriptor] == nil {
			return nil, os.ErrNotExist
		}
		return s.fds[descriptor].Stat()
	}
	return s.files().Stat(name)
}

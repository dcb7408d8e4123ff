package command

import (
	"errors"
	"io/fs"
	"os"
	"strings"
	"syscall"
)

// Reason words an error as strerror does ("No such file or directory"),
// without Go's operation and path. Any other error, such as a denial, keeps
// its own text.
func Reason(err error) string {
	switch e := err.(type) {
	case *fs.PathError:
		return Reason(e.Err)
	case *os.LinkError:
		return Reason(e.Err)
	case *os.SyscallError:
		return Reason(e.Err)
	case syscall.Errno:
		text := e.Error()
		return strings.ToUpper(text[:1]) + text[1:]
	}
	if errors.Is(err, fs.ErrClosed) {
		return Reason(syscall.EBADF)
	}
	return err.Error()
}

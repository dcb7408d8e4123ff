package filegate

import (
	"errors"
	"io/fs"
	"os"
	"strings"
	"syscall"
)

// Reason gives a denial's text, or words an error as the C library does ("No such file or directory").
func Reason(err error) string {
	for {
		if errno, ok := err.(syscall.Errno); ok { //nolint:errorlint // an error that adds words to a number keeps them
			text := errno.Error()
			return strings.ToUpper(text[:1]) + text[1:]
		}
		switch err.(type) { //nolint:errorlint // as above
		case *fs.PathError, *os.LinkError, *os.SyscallError:
			err = errors.Unwrap(err)
		default:
			return err.Error()
		}
	}
}

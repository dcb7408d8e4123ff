package filegate

import (
	"errors"
	"io/fs"
	"syscall"
)

// Denial is a refusal by the policy or by a floor. It matches fs.ErrPermission, and its text is the verdict's.
type Denial struct {
	Text string
	// Outside says that the path is beyond the reach, so that no rule had a say.
	Outside bool
}

func (d *Denial) Error() string { return d.Text }

// Unwrap gives the error that a native program sees.
func (d *Denial) Unwrap() error { return syscall.EACCES }

// Errno gives the number that stands for one of the gate's errors, and 0 for nil.
func Errno(err error) syscall.Errno {
	if err == nil {
		return 0
	}
	if errno, ok := errors.AsType[syscall.Errno](err); ok {
		return errno
	}
	return syscall.EIO
}

// errChanged says that a path is no longer what was decided, and that nothing was done.
var errChanged = errors.New("the path changed while it was being decided")

// maxAttempts bounds how often an operation on a path that keeps changing is decided again.
const maxAttempts = 16

// settle repeats an operation until its paths hold still, and names it in any error.
func settle(op, name string, attempt func() error) error {
	for range maxAttempts {
		if err := attempt(); !errors.Is(err, errChanged) {
			return pathError(op, name, err)
		}
	}
	return pathError(op, name, syscall.EBUSY)
}

func pathError(op, name string, err error) error {
	if err == nil {
		return nil
	}
	return &fs.PathError{Op: op, Path: name, Err: err}
}

package grants

import (
	"errors"
	"fmt"
	"os"
	"runtime"
)

// FileGate returns the reason why this machine cannot serve a tree through fsd, if there is one.
func FileGate() error {
	if runtime.GOOS != "linux" {
		return errors.New("only Linux has one")
	}
	device, err := os.OpenFile("/dev/fuse", os.O_RDWR, 0)
	if err != nil {
		return fmt.Errorf("/dev/fuse cannot be opened (%w)", errors.Unwrap(err))
	}
	return device.Close()
}

package boxtest

import (
	"os"
	"testing"
)

// HasGate reports whether this user can have fsd serve a tree.
func HasGate() bool {
	device, err := os.OpenFile("/dev/fuse", os.O_RDWR, 0)
	return err == nil && device.Close() == nil
}

// NeedGate skips the test unless HasGate.
func NeedGate(t testing.TB) {
	t.Helper()
	if !HasGate() {
		t.Skip("there is no file gate for native programs: /dev/fuse cannot be opened")
	}
}

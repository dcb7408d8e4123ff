package secrets

import "syscall"

// macOS has no signal for a parent's death; the command ends when it writes to the closed pipe.
func endsWithLauncher() *syscall.SysProcAttr { return nil }

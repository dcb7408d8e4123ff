package secrets

import "syscall"

func endsWithLauncher() *syscall.SysProcAttr { return &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL} }

package rulebook

import "golang.org/x/sys/unix"

// bootID names this boot of the machine.
func bootID() (string, error) { return unix.Sysctl("kern.bootsessionuuid") }

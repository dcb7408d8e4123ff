package seatbelt

import (
	"slices"

	"boxwood/services/sandbox"
)

// base is what any program needs to start. On macOS even a Go program is linked to the system's libraries.
const base = `(version 1)
(deny default)
(allow file-read* (literal "/"))
(allow file-read-metadata (literal "/etc") (literal "/tmp") (literal "/var"))
(allow signal process-info* (target same-sandbox))
(allow sysctl-read (sysctl-name-prefix "hw.") (sysctl-name-prefix "kern.os") (sysctl-name-prefix "machdep.cpu.")
  (sysctl-name "kern.hostname" "kern.version" "kern.argmax" "kern.maxfilesperproc" "kern.usrstack64" "kern.ipc.somaxconn"))
`

const forking = `(allow process-fork)
(allow ipc-posix-sem ipc-posix-shm)
`

// system adds user names, and terminals that the process opens itself: those carry the extension.
const system = `(allow mach-lookup (global-name "com.apple.system.opendirectoryd.libinfo"))
(allow pseudo-tty)
(allow file-read* file-write-data file-ioctl (literal "/dev/ptmx") (literal "/dev/tty") (subpath "/dev/fd"))
(allow file-read* file-write* file-ioctl (require-all (regex #"^/dev/ttys[0-9]+$") (extension "com.apple.sandbox.pty")))
`

// resolver is how the host's network looks up names and checks certificates.
const resolver = `(allow network-outbound (remote unix-socket (literal "/private/var/run/mDNSResponder")))
(allow mach-lookup (global-name "com.apple.trustd.agent" "com.apple.SystemConfiguration.DNSConfiguration"))
(allow sysctl-read (sysctl-name-prefix "net."))
(allow system-socket (socket-domain AF_ROUTE))
(allow file-read* (literal "/private/etc/hosts") (literal "/private/etc/resolv.conf") (literal "/private/var/run/resolv.conf"))
`

const fixedMetadata = "(deny file-write-mode file-write-owner file-write-times file-write-flags file-write-xattr)\n"

const noTyping = "(deny file-ioctl (ioctl-command TIOCSTI))\n"

var (
	libraries = []string{"/System/Library", "/System/Cryptexes", "/System/Volumes/Preboot/Cryptexes", "/usr/lib", "/var/db/dyld"}
	locales   = []string{"/usr/share/icu", "/usr/share/zoneinfo", "/var/db/timezone", "/etc/localtime"}
	programs  = []string{
		"/bin", "/sbin", "/usr/bin", "/usr/sbin", "/usr/libexec", "/Library/Frameworks", "/Library/Developer/CommandLineTools",
	}
	settings = []string{"/usr/share", "/etc/ssl", "/var/select"}
)

// RealShells are the programs that the agent is denied, so that it uses the box's shell.
var RealShells = []string{"/bin/sh", "/bin/bash", "/bin/zsh", "/bin/dash", "/bin/ksh", "/bin/csh", "/bin/tcsh"}

func systemGrants(p *sandbox.Profile, run Run) []sandbox.Grant {
	grants := slices.Concat(sandbox.Trees(sandbox.Read, libraries...), sandbox.Trees(sandbox.Read|sandbox.Write, sandbox.Devices...))
	if p.Libraries || p.System {
		grants = append(grants, sandbox.Trees(sandbox.Read, locales...)...)
	}
	if p.System {
		grants = slices.Concat(grants, sandbox.Trees(sandbox.Exec, programs...), sandbox.Trees(sandbox.Read, settings...))
	}
	if p.Scratch == sandbox.SharedScratch {
		scratch := sandbox.Grant{Path: run.Scratch, Access: sandbox.Read | sandbox.Write}
		if p.RunScratch {
			scratch.Access |= sandbox.Exec
		}
		grants = append(grants, scratch)
	}
	return grants
}

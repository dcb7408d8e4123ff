package space

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"boxwood/launcher/internal/space/protocol"
	"boxwood/services/link"
	"boxwood/services/sandbox"
)

// Place returns the run's own folder, and where sandboxes see the scratch folder. The keeper mounts over
// the first, so the host never sees what it holds.
func Place(boxDir string) (dir, scratch string, err error) {
	dir = filepath.Join(boxDir, "run", "space")
	return dir, sandbox.LinuxScratch, os.MkdirAll(dir, 0o700)
}

// SocketDir returns the host's folder for the sockets that the agent reaches.
func SocketDir(boxDir, _ string) string { return filepath.Join(boxDir, "run") }

// keeperAttributes make the keeper the first process of a PID namespace, whose end is the end of all in it.
func keeperAttributes() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{
		Setsid: true, Pdeathsig: syscall.SIGKILL,
		Cloneflags:  unix.CLONE_NEWUSER | unix.CLONE_NEWPID | unix.CLONE_NEWNS,
		UidMappings: identityMap("uid_map", os.Geteuid()), GidMappings: identityMap("gid_map", os.Getegid()),
		AmbientCaps: []uintptr{unix.CAP_SYS_ADMIN, unix.CAP_SYS_CHROOT, unix.CAP_SETPCAP, unix.CAP_NET_ADMIN, unix.CAP_NET_BIND_SERVICE},
	}
}

// needsInit is true where there are orphans to reap, or a /proc, which shows the PID namespace of its mounter.
func needsInit(profile *sandbox.Profile) bool { return profile.Fork || profile.Proc }

// slackenTimers lets the kernel wake the launcher, and what inherits from it, a little late from a sleep, and
// returns the slack that it had. After each message, Go's monitor thread otherwise naps and wakes every 70 µs,
// which doubles the cost of a round trip on the bus.
func slackenTimers() time.Duration {
	usual, _ := unix.PrctlRetInt(unix.PR_GET_TIMERSLACK, 0, 0, 0, 0)
	_, _, _ = syscall.AllThreadsSyscall(unix.SYS_PRCTL, unix.PR_SET_TIMERSLACK, uintptr(time.Millisecond), 0) // it is a matter of speed alone
	return time.Duration(usual)
}

// identityMap keeps the operator's id, and for root every id that it has itself.
func identityMap(file string, id int) []syscall.SysProcIDMap {
	own := []syscall.SysProcIDMap{{ContainerID: id, HostID: id, Size: 1}}
	var sets [2]unix.CapUserData
	const setIDs = 1<<unix.CAP_SETUID | 1<<unix.CAP_SETGID
	if unix.Capget(&unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}, &sets[0]) != nil || sets[0].Effective&setIDs != setIDs {
		return own
	}
	text, err := os.ReadFile("/proc/self/" + file)
	if err != nil {
		return own
	}
	var all []syscall.SysProcIDMap
	for line := range strings.Lines(string(text)) {
		var first, outside, size int
		if _, err := fmt.Sscan(line, &first, &outside, &size); err != nil {
			return own
		}
		all = append(all, syscall.SysProcIDMap{ContainerID: first, HostID: first, Size: size})
	}
	return all
}

// namespaceSwitches are the settings by which distributions refuse user namespaces.
var namespaceSwitches = []struct{ file, refusing, fix string }{
	{"kernel/apparmor_restrict_unprivileged_userns", "1",
		"AppArmor restricts them, as on Ubuntu 24.04: install Boxwood's .deb, whose profile allows them to box-launch, " +
			"or run `sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0`"},
	{"kernel/unprivileged_userns_clone", "0", "run `sudo sysctl kernel.unprivileged_userns_clone=1`"},
	{"user/max_user_namespaces", "0", "run `sudo sysctl user.max_user_namespaces=15000`"},
}

func refusedNamespaces(err error) error {
	fix := "in a container, start it with --security-opt seccomp=unconfined --security-opt apparmor=unconfined " +
		"--security-opt systempaths=unconfined; a box cannot run inside another box"
	for _, s := range namespaceSwitches {
		if value, _ := os.ReadFile("/proc/sys/" + s.file); strings.TrimSpace(string(value)) == s.refusing {
			fix = s.fix
		}
	}
	return fmt.Errorf("the kernel refused the box its user namespaces (%w); %s", err, fix)
}

func render(*protocol.Start) error { return nil }

// A leader is the first process of a sandbox's PID namespace, whose end is the end of all in it. It is held
// by a descriptor, which never comes to mean another process; os.Process would fork once to test for those.
type leader struct{ pidfd *os.File }

func findLeader(pid int) *leader {
	fd, _ := unix.PidfdOpen(pid, 0) // if it has ended, the file is nil and refuses every use
	return &leader{os.NewFile(uintptr(fd), "pidfd")}
}

func (l *leader) kill(conn *link.Conn) {
	raw, err := l.pidfd.SyscallConn()
	if err != nil {
		_ = conn.CloseWrite() // its box-init then ends it
		return
	}
	_ = raw.Control(func(fd uintptr) { _ = unix.PidfdSendSignal(int(fd), unix.SIGKILL, nil, 0) }) // it may have ended
}

func (l *leader) release() { l.pidfd.Close() }

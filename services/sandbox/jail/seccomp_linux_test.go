package jail

import (
	"encoding/binary"
	"testing"

	"golang.org/x/net/bpf"
	"golang.org/x/sys/unix"

	"boxwood/services/sandbox"
)

// decide runs a filter on one call. The machine loads words big-endian, as from a packet.
func decide(t *testing.T, p sandbox.Profile, arch, number uint32, args ...uint32) uint32 {
	t.Helper()
	var instructions []bpf.Instruction
	for _, raw := range filter(policyFor(&p, true)) {
		instructions = append(instructions, bpf.RawInstruction{Op: raw.Code, Jt: raw.Jt, Jf: raw.Jf, K: raw.K}.Disassemble())
	}
	machine, err := bpf.NewVM(instructions)
	if err != nil {
		t.Fatal(err)
	}
	data := make([]byte, 64)
	binary.BigEndian.PutUint32(data[numberField:], number)
	binary.BigEndian.PutUint32(data[archField:], arch)
	for i, arg := range args {
		binary.BigEndian.PutUint32(data[firstArgument+8*i:], arg)
	}
	action, err := machine.Run(data)
	if err != nil {
		t.Fatal(err)
	}
	return uint32(action)
}

func TestTheFilter(t *testing.T) {
	// The daemon has the longest filter, in which a jump would overflow first.
	agent, daemon := sandbox.Profile{Fork: true, Network: sandbox.Loopback}, sandbox.Profile{FixedMetadata: true}
	for name, test := range map[string]struct {
		call          []uint32
		agent, daemon program
	}{
		"read":                                {[]uint32{unix.SYS_READ}, allowed, allowed},
		"an unknown call":                     {[]uint32{newestCall + 1}, absent, absent},
		"x32":                                 {[]uint32{1<<30 | unix.SYS_READ}, absent, absent},
		"io_uring":                            {[]uint32{unix.SYS_IO_URING_SETUP}, absent, absent},
		"unshare":                             {[]uint32{unix.SYS_UNSHARE}, refused, refused},
		"a thread":                            {[]uint32{unix.SYS_CLONE, unix.CLONE_THREAD | unix.CLONE_VM}, allowed, allowed},
		"a child":                             {[]uint32{unix.SYS_CLONE, uint32(unix.SIGCHLD)}, allowed, refused},
		"a namespace":                         {[]uint32{unix.SYS_CLONE, unix.CLONE_NEWUSER}, refused, refused},
		"a PID namespace in a user namespace": {[]uint32{unix.SYS_CLONE, unix.CLONE_NEWPID | unix.CLONE_NEWUSER}, refused, refused},
		"a filter of its own":                 {[]uint32{unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, unix.SECCOMP_FILTER_FLAG_TSYNC}, allowed, allowed},
		"a filter's listener":                 {[]uint32{unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, unix.SECCOMP_FILTER_FLAG_NEW_LISTENER}, refused, refused},
		"typing":                              {[]uint32{unix.SYS_IOCTL, 0, unix.TIOCSTI}, refused, refused},
		"a window's size":                     {[]uint32{unix.SYS_IOCTL, 0, unix.TIOCGWINSZ}, allowed, allowed},
		"file flags":                          {[]uint32{unix.SYS_IOCTL, 0, unix.FS_IOC_SETFLAGS}, allowed, refused},
		"fchmod":                              {[]uint32{unix.SYS_FCHMOD}, allowed, refused},
		"tcp":                                 {[]uint32{unix.SYS_SOCKET, unix.AF_INET}, allowed, refused},
		"vsock":                               {[]uint32{unix.SYS_SOCKET, unix.AF_VSOCK}, refused, refused},
		"routes":                              {[]uint32{unix.SYS_SOCKET, unix.AF_NETLINK, 0, unix.NETLINK_ROUTE}, allowed, refused},
		"netfilter":                           {[]uint32{unix.SYS_SOCKET, unix.AF_NETLINK, 0, unix.NETLINK_NETFILTER}, refused, refused},
		"connect":                             {[]uint32{unix.SYS_CONNECT}, allowed, refused},
		"a stream pair":                       {[]uint32{unix.SYS_SOCKETPAIR, unix.AF_UNIX, unix.SOCK_STREAM | unix.SOCK_CLOEXEC}, allowed, allowed},
		"a datagram pair":                     {[]uint32{unix.SYS_SOCKETPAIR, unix.AF_UNIX, unix.SOCK_DGRAM}, allowed, refused},
	} {
		if got := decide(t, agent, auditArch, test.call[0], test.call[1:]...); got != test.agent[0].K {
			t.Errorf("%s: the agent gets %#x", name, got)
		}
		if got := decide(t, daemon, auditArch, test.call[0], test.call[1:]...); got != test.daemon[0].K {
			t.Errorf("%s: a daemon gets %#x", name, got)
		}
	}
	for _, p := range []sandbox.Profile{agent, daemon} {
		if got := decide(t, p, unix.AUDIT_ARCH_I386, unix.SYS_READ); got != unix.SECCOMP_RET_KILL_PROCESS {
			t.Errorf("another architecture gets %#x", got)
		}
	}
}

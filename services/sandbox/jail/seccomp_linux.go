package jail

import (
	"fmt"
	"slices"
	"unsafe"

	"golang.org/x/sys/unix"
)

type program = []unix.SockFilter

// Offsets in the kernel's seccomp_data. Every argument that is tested is a 32-bit one, and both
// architectures are little-endian.
const (
	numberField   = 0
	archField     = 4
	firstArgument = 16
)

var (
	allowed = verdict(unix.SECCOMP_RET_ALLOW)
	refused = verdict(unix.SECCOMP_RET_ERRNO | uint32(unix.EPERM))
	absent  = verdict(unix.SECCOMP_RET_ERRNO | uint32(unix.ENOSYS))
)

func verdict(action uint32) program { return program{{Code: unix.BPF_RET | unix.BPF_K, K: action}} }

func load(offset uint32) program {
	return program{{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, K: offset}}
}

func argument(index uint32) program { return load(firstArgument + 8*index) }

// when runs then, which ends in a verdict, if the loaded value passes the test against any of values.
func when(test uint16, values []uint32, then ...program) program {
	body := slices.Concat(then...)
	var tests program
	for i, value := range values {
		tests = append(tests, unix.SockFilter{Code: unix.BPF_JMP | test | unix.BPF_K, K: value, Jt: uint8(len(values) - 1 - i)})
	}
	if len(tests) == 0 {
		return nil
	}
	tests[len(tests)-1].Jf = uint8(len(body))
	return append(tests, body...)
}

func is(value uint32, then ...program) program { return when(unix.BPF_JEQ, []uint32{value}, then...) }

// filter renders a policy. Calls that it decides by number alone cost nothing: the kernel caches them.
func filter(policy callPolicy) program {
	namespaces, otherClones, otherPairs := uint32(namespaceFlags), allowed, allowed
	if policy.threadsOnly {
		// The program starts in a new PID namespace. The kernel refuses it another, for want of the capability.
		namespaces &^= unix.CLONE_NEWPID
		otherClones = slices.Concat(when(unix.BPF_JSET, []uint32{unix.CLONE_THREAD | unix.CLONE_NEWPID}, allowed), refused)
	}
	if !slices.Contains(policy.families, unix.AF_UNIX) {
		// A datagram socket can send to any name, although it was made as one of a pair.
		typeAlone := program{{Code: unix.BPF_ALU | unix.BPF_AND | unix.BPF_K, K: 0xf}}
		otherPairs = slices.Concat(argument(1), typeAlone, when(unix.BPF_JEQ, []uint32{unix.SOCK_STREAM, unix.SOCK_SEQPACKET}, allowed), refused)
	}
	routesOnly := is(unix.AF_NETLINK, argument(2), is(unix.NETLINK_ROUTE, allowed), refused)
	return slices.Concat(
		load(archField),
		is(auditArch,
			load(numberField),
			when(unix.BPF_JGT, []uint32{newestCall}, absent), // also every call of the x32 ABI
			when(unix.BPF_JEQ, absentCalls, absent),
			when(unix.BPF_JEQ, policy.refused, refused),
			is(unix.SYS_IOCTL, argument(1), when(unix.BPF_JEQ, policy.ioctls, refused), allowed),
			is(unix.SYS_CLONE, argument(0), when(unix.BPF_JSET, []uint32{namespaces}, refused), otherClones),
			// Whoever is given a filter's listener can put descriptors into the process that made it.
			is(unix.SYS_SECCOMP, argument(1), when(unix.BPF_JSET, []uint32{unix.SECCOMP_FILTER_FLAG_NEW_LISTENER}, refused), allowed),
			is(unix.SYS_SOCKET, argument(0), when(unix.BPF_JEQ, policy.families, routesOnly, allowed), refused),
			is(unix.SYS_SOCKETPAIR, argument(0), is(unix.AF_UNIX, otherPairs), refused),
			allowed),
		verdict(unix.SECCOMP_RET_KILL_PROCESS))
}

func installFilter(policy callPolicy) error {
	instructions := filter(policy)
	header := unix.SockFprog{Len: uint16(len(instructions)), Filter: &instructions[0]}
	if _, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, 0, uintptr(unsafe.Pointer(&header))); errno != 0 {
		return fmt.Errorf("installing the seccomp filter: %w; use a kernel built with CONFIG_SECCOMP_FILTER", errno)
	}
	return nil
}

package jail

import (
	"slices"

	"golang.org/x/sys/unix"

	"boxwood/services/sandbox"
)

// newestCall is the last system call that these lists were checked against. Later ones do not exist inside.
const newestCall = unix.SYS_FILE_SETATTR

// absentCalls fail as if the kernel lacked them, so that programs fall back on older ones.
var absentCalls = []uint32{
	unix.SYS_CLONE3, // its flags are in memory, where a filter cannot read them
	// A ring makes sockets without passing the filter.
	unix.SYS_IO_URING_SETUP, unix.SYS_IO_URING_ENTER, unix.SYS_IO_URING_REGISTER,
}

// refusedCalls are refused in every sandbox.
var refusedCalls = []uint32{
	unix.SYS_UNSHARE, unix.SYS_SETNS, unix.SYS_CHROOT, unix.SYS_PIVOT_ROOT,
	unix.SYS_MOUNT, unix.SYS_UMOUNT2, unix.SYS_OPEN_TREE, unix.SYS_OPEN_TREE_ATTR, unix.SYS_MOVE_MOUNT,
	unix.SYS_FSOPEN, unix.SYS_FSCONFIG, unix.SYS_FSMOUNT, unix.SYS_FSPICK, unix.SYS_MOUNT_SETATTR,
	unix.SYS_OPEN_BY_HANDLE_AT, unix.SYS_FANOTIFY_INIT, unix.SYS_QUOTACTL, unix.SYS_QUOTACTL_FD,
	// The operator's session keyring is inherited through every namespace.
	unix.SYS_KEYCTL, unix.SYS_ADD_KEY, unix.SYS_REQUEST_KEY,
	unix.SYS_BPF, unix.SYS_PERF_EVENT_OPEN, unix.SYS_USERFAULTFD, unix.SYS_SYSLOG,
	unix.SYS_INIT_MODULE, unix.SYS_FINIT_MODULE, unix.SYS_DELETE_MODULE, unix.SYS_KEXEC_LOAD, unix.SYS_KEXEC_FILE_LOAD,
	unix.SYS_REBOOT, unix.SYS_SWAPON, unix.SYS_SWAPOFF, unix.SYS_ACCT,
}

// refusedIoctls would type into a terminal, or change how the kernel reads it.
var refusedIoctls = []uint32{unix.TIOCSTI, unix.TIOCLINUX, unix.TIOCSETD, unix.TIOCCONS}

var processCalls = []uint32{
	unix.SYS_EXECVEAT, unix.SYS_PTRACE, unix.SYS_PROCESS_VM_READV, unix.SYS_PROCESS_VM_WRITEV, unix.SYS_PIDFD_GETFD,
}

var metadataCalls = []uint32{
	unix.SYS_FCHMOD, unix.SYS_FCHMODAT, unix.SYS_FCHMODAT2, unix.SYS_FCHOWN, unix.SYS_FCHOWNAT, unix.SYS_UTIMENSAT,
	unix.SYS_SETXATTR, unix.SYS_LSETXATTR, unix.SYS_FSETXATTR, unix.SYS_SETXATTRAT, unix.SYS_FILE_SETATTR,
	unix.SYS_REMOVEXATTR, unix.SYS_LREMOVEXATTR, unix.SYS_FREMOVEXATTR, unix.SYS_REMOVEXATTRAT,
}

var metadataIoctls = []uint32{
	unix.FS_IOC_SETFLAGS, unix.FS_IOC_ENABLE_VERITY, unix.FS_IOC_SET_ENCRYPTION_POLICY,
	0x401c5820, // FS_IOC_FSSETXATTR
	0x40087602, // FS_IOC_SETVERSION
	0x40086604, // EXT4_IOC_SETVERSION
}

const namespaceFlags = unix.CLONE_NEWNS | unix.CLONE_NEWCGROUP | unix.CLONE_NEWUTS | unix.CLONE_NEWIPC |
	unix.CLONE_NEWUSER | unix.CLONE_NEWPID | unix.CLONE_NEWNET

// A callPolicy is what the filter of one profile refuses.
type callPolicy struct {
	refused, ioctls []uint32
	// families are the socket families that may be made. Others, such as vsock, ignore network namespaces.
	families    []uint32
	threadsOnly bool
}

// policyFor is told whether Landlock keeps the process from other sandboxes' abstract sockets.
func policyFor(p *sandbox.Profile, scoped bool) callPolicy {
	policy := callPolicy{refused: refusedCalls, ioctls: refusedIoctls, threadsOnly: !p.Fork}
	if !p.Fork {
		policy.refused = slices.Concat(policy.refused, processCalls, olderProcessCalls)
	}
	if p.FixedMetadata {
		policy.refused = slices.Concat(policy.refused, metadataCalls, olderMetadataCalls)
		policy.ioctls = slices.Concat(policy.ioctls, metadataIoctls)
	}
	if p.Network != sandbox.NoNetwork {
		policy.families = []uint32{unix.AF_INET, unix.AF_INET6, unix.AF_NETLINK}
	}
	if unixSockets := p.Network == sandbox.Loopback || p.Network == sandbox.HostNetwork && p.Fork; unixSockets && (scoped || !p.OwnSockets) {
		policy.families = append(policy.families, unix.AF_UNIX)
	}
	if p.Network == sandbox.NoNetwork {
		policy.refused = slices.Concat(policy.refused, []uint32{unix.SYS_CONNECT, unix.SYS_BIND})
	}
	return policy
}

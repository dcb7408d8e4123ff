package jail

import (
	"fmt"
	"unsafe"

	"golang.org/x/sys/unix"

	"boxwood/services/sandbox"
)

const (
	changeFile = unix.LANDLOCK_ACCESS_FS_WRITE_FILE | unix.LANDLOCK_ACCESS_FS_TRUNCATE
	changeTree = unix.LANDLOCK_ACCESS_FS_REMOVE_DIR | unix.LANDLOCK_ACCESS_FS_REMOVE_FILE |
		unix.LANDLOCK_ACCESS_FS_MAKE_DIR | unix.LANDLOCK_ACCESS_FS_MAKE_REG | unix.LANDLOCK_ACCESS_FS_MAKE_SOCK |
		unix.LANDLOCK_ACCESS_FS_MAKE_FIFO | unix.LANDLOCK_ACCESS_FS_MAKE_SYM | unix.LANDLOCK_ACCESS_FS_REFER
	foldersOnly = changeTree | unix.LANDLOCK_ACCESS_FS_READ_DIR

	// The ABIs that brought each later feature.
	abiPorts   = 4
	abiScopes  = 6
	abiSockets = 9

	ruleNetPort = 2
)

// rights are what each access means to Landlock. A process may connect to the sockets that it may make.
var rights = map[sandbox.Access]uint64{
	sandbox.List:    unix.LANDLOCK_ACCESS_FS_READ_DIR,
	sandbox.Read:    unix.LANDLOCK_ACCESS_FS_READ_FILE,
	sandbox.Exec:    unix.LANDLOCK_ACCESS_FS_EXECUTE,
	sandbox.Write:   changeFile | changeTree | unix.LANDLOCK_ACCESS_FS_RESOLVE_UNIX,
	sandbox.Connect: unix.LANDLOCK_ACCESS_FS_RESOLVE_UNIX,
}

// A ruleset is built from descriptors and binds one thread; go-landlock takes paths and binds them all.
type ruleset struct {
	fd      int
	handled uint64
	scoped  bool // to the sandbox's own abstract sockets
}

// LandlockABI returns the kernel's, or says why it will not do.
func LandlockABI() (int, error) {
	abi, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, 0, 0, unix.LANDLOCK_CREATE_RULESET_VERSION)
	if errno != 0 {
		return 0, fmt.Errorf("the kernel offers no Landlock (%w); use Linux 6.2 or later with landlock in its "+
			"lsm= boot option, and in a container allow the landlock_* system calls", errno)
	}
	return int(abi), checkABI(int(abi))
}

func checkABI(abi int) error {
	if abi < MinLandlock {
		return fmt.Errorf("the kernel has Landlock ABI %d, and a box needs %d; use Linux 6.2 or later", abi, MinLandlock)
	}
	return nil
}

func newRuleset(spec *Spec) (*ruleset, error) {
	abi, err := LandlockABI()
	if err == nil && spec.MaxLandlock != 0 {
		abi = min(abi, spec.MaxLandlock)
		err = checkABI(abi)
	}
	if err != nil {
		return nil, err
	}
	// Device ioctls are left alone: only granted devices exist inside.
	attr := unix.LandlockRulesetAttr{Handled_access_fs: unix.LANDLOCK_ACCESS_FS_TRUNCATE<<1 - 1}
	limitPorts := abi >= abiPorts && spec.Network == sandbox.HostNetwork && len(spec.Ports) > 0
	if limitPorts {
		attr.Handled_access_net = unix.LANDLOCK_ACCESS_NET_BIND_TCP | unix.LANDLOCK_ACCESS_NET_CONNECT_TCP
	}
	if abi >= abiScopes {
		attr.Scoped = unix.LANDLOCK_SCOPE_ABSTRACT_UNIX_SOCKET | unix.LANDLOCK_SCOPE_SIGNAL
	}
	if abi >= abiSockets {
		attr.Handled_access_fs |= unix.LANDLOCK_ACCESS_FS_RESOLVE_UNIX
	}
	fd, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, uintptr(unsafe.Pointer(&attr)), unsafe.Sizeof(attr), 0)
	if errno != 0 {
		return nil, fmt.Errorf("making a Landlock ruleset: %w", errno)
	}
	r := &ruleset{fd: int(fd), handled: attr.Handled_access_fs, scoped: attr.Scoped != 0}
	for _, port := range spec.Ports {
		rule := struct{ access, port uint64 }{unix.LANDLOCK_ACCESS_NET_CONNECT_TCP, uint64(port)}
		if limitPorts && err == nil {
			err = r.add(ruleNetPort, unsafe.Pointer(&rule))
		}
	}
	return r, err
}

// allow gives access to what fd names, and to all that is seen beneath it.
func (r *ruleset) allow(fd int, access sandbox.Access, folder bool) error {
	rule := unix.LandlockPathBeneathAttr{Parent_fd: int32(fd)}
	for part, right := range rights {
		if access.Has(part) {
			rule.Allowed_access |= right & r.handled
		}
	}
	if !folder {
		rule.Allowed_access &^= foldersOnly
	}
	if rule.Allowed_access == 0 {
		return nil
	}
	return r.add(unix.LANDLOCK_RULE_PATH_BENEATH, unsafe.Pointer(&rule))
}

// allowReopening lets /dev/stdout and its like be opened as the descriptor already is.
func (r *ruleset) allowReopening(fd int) {
	flags, err := unix.FcntlInt(uintptr(fd), unix.F_GETFL, 0)
	var stat unix.Stat_t
	if err != nil || flags&unix.O_PATH != 0 || unix.Fstat(fd, &stat) != nil || stat.Mode&unix.S_IFMT == unix.S_IFDIR {
		return
	}
	access := [...]sandbox.Access{unix.O_RDONLY: sandbox.Read, unix.O_WRONLY: sandbox.Write, unix.O_RDWR: sandbox.Read | sandbox.Write, 3: 0}
	_ = r.allow(fd, access[flags&unix.O_ACCMODE], false) // a pipe or a socket takes no rule, and needs none
}

func (r *ruleset) add(kind uintptr, rule unsafe.Pointer) error {
	if _, _, errno := unix.Syscall6(unix.SYS_LANDLOCK_ADD_RULE, uintptr(r.fd), kind, uintptr(rule), 0, 0, 0); errno != 0 {
		return fmt.Errorf("adding a Landlock rule: %w", errno)
	}
	return nil
}

func (r *ruleset) enforce() error {
	if _, _, errno := unix.Syscall(unix.SYS_LANDLOCK_RESTRICT_SELF, uintptr(r.fd), 0, 0); errno != 0 {
		return fmt.Errorf("entering the Landlock domain: %w", errno)
	}
	return nil
}

package jail

import (
	"fmt"
	"os"
	"slices"

	"golang.org/x/sys/unix"

	"boxwood/services/sandbox"
)

// Enter confines the calling thread, which must be locked, hold the capabilities of its user namespace,
// and be in the PID namespace that /proc is to show. loopback is the box's network namespace. files are
// the descriptors that the program will have, which it may open again through /dev/fd. Enter returns the
// sandbox's mount namespace, for Remount. Where the profile has no Fork, the thread can fork only into a
// new PID namespace, and what it executes cannot fork at all.
func Enter(spec *Spec, loopback int, files []int) (mounts int, err error) {
	if err = unix.Unshare(unix.CLONE_NEWNS | unix.CLONE_NEWIPC); err == nil && spec.Remount {
		mounts, err = unix.Open("/proc/thread-self/ns/mnt", unix.O_RDONLY|unix.O_CLOEXEC, 0)
	}
	if err != nil {
		return 0, fmt.Errorf("making a mount namespace: %w", err)
	}
	return mounts, confine(spec, loopback, files)
}

func confine(spec *Spec, loopback int, files []int) error {
	rules, err := newRuleset(spec)
	if err != nil {
		return err
	}
	defer unix.Close(rules.fd)
	if spec.Network != sandbox.HostNetwork {
		if err := unix.Setns(loopback, unix.CLONE_NEWNET); err != nil {
			return fmt.Errorf("joining the box's network: %w", err)
		}
	}
	if err := buildRoot(spec, rules); err != nil {
		return err
	}
	if spec.Proc {
		for _, fd := range files {
			rules.allowReopening(fd)
		}
	}
	if err := dropCapabilities(spec.AnyOwner && os.Geteuid() == 0, !spec.Fork); err != nil {
		return fmt.Errorf("dropping capabilities: %w", err)
	}
	if err := rules.enforce(); err != nil {
		return err
	}
	return installFilter(policyFor(&spec.Profile, rules.scoped))
}

// dropCapabilities leaves none after exec. With AnyOwner, root keeps those that make it root for files;
// the mounts and Landlock still say which. Until exec, the thread may keep the one that makes a PID namespace.
func dropCapabilities(keepFileOwner, lendAdmin bool) error {
	var kept []uintptr
	if keepFileOwner {
		kept = []uintptr{unix.CAP_CHOWN, unix.CAP_DAC_OVERRIDE, unix.CAP_FOWNER}
	}
	var sets [2]unix.CapUserData
	for capability := uintptr(0); ; capability++ {
		if slices.Contains(kept, capability) {
			sets[0].Permitted |= 1 << capability
		} else if err := unix.Prctl(unix.PR_CAPBSET_DROP, capability, 0, 0, 0); err == unix.EINVAL {
			break // past the last that this kernel has
		} else if err != nil {
			return err
		}
	}
	if lendAdmin {
		sets[0].Permitted |= 1 << unix.CAP_SYS_ADMIN // exec takes it, since it is neither inheritable nor within bounds
	}
	sets[0].Effective = sets[0].Permitted
	if err := unix.Capset(&unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}, &sets[0]); err != nil {
		return err
	}
	return unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)
}

package files

import (
	"os"
	"os/exec"
	"runtime"
	"testing"
	"unsafe"

	"golang.org/x/sys/unix"

	"boxwood/integration/boxtest"
)

func init() { programs["without-fchmodat2"] = withoutFchmodat2 }

// withoutFchmodat2 runs a program as a kernel before 6.6 would.
func withoutFchmodat2(args []string) error {
	runtime.LockOSThread()
	filter := []unix.SockFilter{
		{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS},
		{Code: unix.BPF_JMP | unix.BPF_JEQ, K: unix.SYS_FCHMODAT2, Jf: 1},
		{Code: unix.BPF_RET, K: unix.SECCOMP_RET_ERRNO | uint32(unix.ENOSYS)},
		{Code: unix.BPF_RET, K: unix.SECCOMP_RET_ALLOW},
	}
	program := unix.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]}
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		return err
	}
	if _, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, 0, uintptr(unsafe.Pointer(&program))); errno != 0 {
		return errno
	}
	return unix.Exec(args[0], args, os.Environ())
}

func TestChmodBeforeLinux66(t *testing.T) {
	t.Parallel()
	for _, who := range []string{"shell", "native"} {
		t.Run(who, func(t *testing.T) {
			b, chmod := boxtest.New(t, boxtest.PermitAll+forbid("kept", "fs:write", `context.input.path like "*/kept"`)), "chmod"
			if who == "native" {
				boxtest.NeedGate(t)
				chmod = b.Home + "/set-mode"
				boxtest.WriteProgram(t, chmod, []byte(b.Read(boxtest.Program(t, "chmod"))))
				b.Configure(`command = ["bash"]` + tool("native", chmod, ""))
			}
			b.Write("kept", "")
			script := `touch f; mkdir d; mkfifo p; ln -s kept link
				for mode in 0 710; do ` + chmod + ` $mode f d p link; stat -c %a f d p kept | tr '\n' ' '; done`
			command := exec.Command(boxtest.Self(t), "without-fchmodat2", boxtest.Bin(t, "box-launch"), b.Config, "--", "-c", script)
			command.Dir, command.Env = b.Workspace, b.Env
			boxtest.Start(t, command).Wait().Want(0, "0 0 0 644 710 710 710 644 ", "[policy: kept]")
		})
	}
}

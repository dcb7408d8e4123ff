package python

import (
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"testing"

	"boxwood/integration/boxtest"
	"boxwood/services/link"
	"boxwood/services/sandbox/jail"
)

func init() {
	abi, _ := jail.LandlockABI()
	hasNamedSockets = abi >= 6
}

// unheard is the input with which the agent reads no output.
const unheard = "unheard"

// The test program is also an agent, which gives its shell one end of a socket as stdin and stdout.
func init() {
	if len(os.Args) != 4 || os.Args[1] != "agent-on-a-socket" {
		return
	}
	near, far, _ := link.Pair()
	named, _ := net.ListenUnix("unix", &net.UnixAddr{Name: "@agent"})
	go func() {
		_, _ = io.WriteString(near, strings.Repeat(os.Args[3], 100_000))
		_ = near.CloseWrite()
	}()
	shell := exec.Command("bash", "-c", os.Args[2])
	shell.Stdin, shell.Stdout, shell.Stderr = far, far, os.Stderr
	_ = shell.Start()
	far.Close()
	if os.Args[3] != unheard {
		hear(near)
	}
	_ = shell.Wait()
	if last, err := net.Dial("unix", "@agent"); err == nil {
		last.Close()
	}
	if conn, err := named.AcceptUnix(); err == nil {
		hear(&link.Conn{UnixConn: conn})
	}
	os.Exit(shell.ProcessState.ExitCode())
}

// hear prints what comes, and changes the mode of any file that comes with it.
func hear(conn *link.Conn) {
	data, control := make([]byte, 64<<10), make([]byte, 256)
	for {
		n, controlled, _, _, err := conn.ReadMsgUnix(data, control)
		if err != nil {
			return
		}
		os.Stdout.Write(data[:n])
		messages, _ := syscall.ParseSocketControlMessage(control[:controlled])
		for _, message := range messages {
			fds, _ := syscall.ParseUnixRights(&message)
			fmt.Println("chmod:", syscall.Fchmod(fds[0], 0o777))
		}
	}
}

func onASocket(b *boxtest.Box, script, input string) boxtest.Result {
	b.Configure(fmt.Sprintf("command = [%q, 'agent-on-a-socket']", boxtest.Self(b.T)))
	return b.Run(script, input)
}

func TestNoSocketCarriesAFileToTheAgent(t *testing.T) {
	t.Parallel()
	for _, abi := range []string{"0", "3"} {
		b := newBox(t, noSecret)
		b.Env = append(b.Env, "BOXWOOD_LANDLOCK_ABI="+abi)
		b.Write("open", "x")
		onASocket(b, python(`
import os, socket
fd = os.open("open", os.O_RDONLY)
socket.send_fds(socket.socket(fileno=os.dup(1)), [b"the bytes arrive\n"], [fd])
named = socket.socket(socket.AF_UNIX)
named.connect("\0agent")
socket.send_fds(named, [b"by name"], [fd])`), "").Want(1, "the bytes arrive", "PermissionError")
		if info, err := os.Stat(b.Path("open")); err != nil || info.Mode() == 0o777 {
			t.Errorf("ABI %s: the agent changed a mode with no decision: %v, %v", abi, info.Mode(), err)
		}
	}
}

func TestACallersSocketLosesNoByteAndKeepsItsOrder(t *testing.T) {
	t.Parallel()
	const take = `import os, socket; print(len(socket.socket(fileno=os.dup(0)).recv(%d, socket.MSG_WAITALL)), flush=True)`
	script := []string{python("pass"), python(fmt.Sprintf(take, 7)), python(fmt.Sprintf(take, 300_000)), "wc -c", python(`print(repr(open(0).read()))`)}
	// A child that is already running gets only what its parent has left.
	script = slices.Insert(script, 1, python(`import os, subprocess, sys
go, release = os.pipe()
child = subprocess.Popen([sys.executable, "-c", f"import os; os.read({go}, 1); print(os.read(0, 5))"], pass_fds=[go])
print(os.read(0, 5), flush=True); os.write(release, b"."); child.wait()`))
	want := "b'01234'\nb'56789'\n7\n300000\n699983\n''\n"
	for i := range 20 {
		script = append(script, python(fmt.Sprintf(`print("%d" * 100_000)`, i)), "echo next")
		want += strings.Repeat(fmt.Sprint(i), 100_000) + "\nnext\n"
	}
	script = append(script, python(`import os, time; os.fork() or (time.sleep(0.1), print("left running"))`))
	if got := onASocket(newBox(t, boxtest.PermitAll), strings.Join(script, "\n"), "0123456789").Want(0).Stdout; got != want+"left running\n" {
		t.Errorf("got %d bytes, want %d: %.100q", len(got), len(want), got)
	}
}

func TestASignalEndsACommandWhoseSocketIsNotRead(t *testing.T) {
	t.Parallel()
	b := newBox(t, boxtest.PermitAll)
	onASocket(b, "timeout 1 "+python(`while True: print("x" * 1000)`), unheard).Want(124)
}

func TestMultiprocessingWorksOnTheOldestKernel(t *testing.T) {
	t.Parallel()
	b := newBox(t, boxtest.PermitAll)
	b.Env = append(b.Env, "BOXWOOD_LANDLOCK_ABI=3")
	b.Write("main.py", `
import asyncio, multiprocessing, socket
if __name__ == "__main__":
    with multiprocessing.Pool(2) as pool, multiprocessing.Manager() as manager:
        print(pool.map(abs, [-1, -2]), manager.dict(a=1).copy(), asyncio.run(asyncio.sleep(0, "slept")))
    socket.socket(socket.AF_UNIX)`)
	b.Sh("python3 main.py").Want(1, "[1, 2] {'a': 1} slept", "Linux 6.12")
}

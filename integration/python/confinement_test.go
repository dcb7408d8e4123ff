package python

import (
	"fmt"
	"net/http"
	"os"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"boxwood/integration/boxtest"
)

const noSecret = boxtest.PermitAll + `
@id("no_secret") @description("Not for agents.")
forbid (principal, action in [Box::Action::"fs:read", Box::Action::"fs:write"], resource)
when { context.input.path like "~/project/secret*" };
@id("no_modes")
forbid (principal, action == Box::Action::"fs:write", resource)
when { context.input.operation == Box::FsWriteOperation::"set_permissions" };
@id("no_rm")
forbid (principal, action == Box::Action::"shell:exec", resource) when { context.input.program == "rm" };
`

func TestADenialIsAPermissionError(t *testing.T) {
	t.Parallel()
	b := newBox(t, noSecret)
	b.Write("secret.py", "print('leak')")
	b.Write("open", "x")
	const text = "PermissionError: [Errno 13] policy denied this operation on '~/project/secret.py' [policy: no_secret]: Not for agents."
	result := b.Sh(strings.Join([]string{
		python(`open("secret.py")`),
		python(`import sqlite3; sqlite3.connect("secret.db")`),
		python(`import subprocess; subprocess.run(["rm", "open"])`),
		python(`import secret`),
		python(`open("../box/policy.dw")`),
		"python3 secret.py",
	}, "\n")).Want(2, text, "'~/project/secret.db' [policy: no_secret]", "[policy: no_rm]", "enforcement:reach-floor", "can't open file")
	if result.Stdout != "" || b.Exists("secret.db") || !b.Exists("open") {
		t.Error(result)
	}
}

func TestRawCallsReachNothing(t *testing.T) {
	t.Parallel()
	b := newBox(t, noSecret)
	b.Write("secret", "leak")
	b.Write("open", "kept")
	b.Sh(`echo x >"$TMPDIR/scratch"; `+python(fmt.Sprintf(`
import ctypes, os
libc, root = ctypes.CDLL(None), %q.encode()
fd = os.open("open", os.O_RDONLY)
folder = os.open(".", os.O_RDONLY)
calls = {
    "open": libc.open(root + b"/secret", 0),
    "open what is permitted": libc.open(root + b"/open", 0),
    "open scratch": libc.open(os.environb[b"TMPDIR"] + b"/scratch", 0),
    "create": libc.open(root + b"/new", os.O_CREAT | os.O_WRONLY, 0o600),
    "unlink": libc.unlink(root + b"/open"),
    "openat": libc.openat(folder, b"secret", 0),
    "reopen": libc.open(b"/proc/self/fd/%%d" %% fd, os.O_WRONLY),
    "fchmod": libc.fchmod(fd, 0o777),
    "futimens": libc.futimens(fd, None),
    "ftruncate": libc.ftruncate(fd, 0),
    "fsetxattr": libc.fsetxattr(fd, b"user.a", b"b", 1, 0, 0),
    "linkat": libc.linkat(fd, b"", -100, b"/dev/shm/link", 0x1000),
    "write the library": libc.open(ctypes.__file__.encode(), os.O_WRONLY),
}
print("reached:", [name for name, result in calls.items() if result != -1], libc.open(ctypes.__file__.encode(), 0) > 0)
`, b.Workspace))).Want(0, "reached: [] True")
	info, err := os.Stat(b.Path("open"))
	boxtest.Must(t, err)
	if b.Read("open") != "kept" || info.Mode()&0o111 != 0 || b.Exists("new") {
		t.Errorf("the file has mode %v and holds %q", info.Mode(), b.Read("open"))
	}
}

func TestAReadStopsALaterRequest(t *testing.T) {
	t.Parallel()
	b := newBox(t, boxtest.PermitAll+boxtest.NoRequestAfterCustomerData)
	var requests atomic.Int32
	origin := b.Serve(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		fmt.Fprint(w, r.Method)
	}))
	b.Write("customer-data/x", "x")
	b.Sh(python(fmt.Sprintf(`
import urllib.request, urllib.error
url = %q
print("before", urllib.request.urlopen(url).read(), fetch(url, method="POST", body="x")["body"])
open("customer-data/x").read()
reply = fetch(url)
print("after", reply["status"], reply["body"])
try: urllib.request.urlopen(url)
except urllib.error.HTTPError as error: print("urllib", error.code)
`, origin.URL))).Want(0, "before b'GET' POST", "after 403 policy denied", "urllib 403")
	if requests.Load() != 2 {
		t.Errorf("the server saw %d requests", requests.Load())
	}
}

func TestARefusedConnectionCarriesTheRule(t *testing.T) {
	t.Parallel()
	b := newBox(t, boxtest.PermitAll+`@id("offline") forbid (principal, action == Box::Action::"net:connect", resource);`)
	origin := b.Serve(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("the server was reached") }))
	b.Sh(python(fmt.Sprintf(`r = fetch(%q); print(r["status"], "[policy: offline]" in r["body"])`, origin.URL))).Want(0, "403 True")
}

func TestRunawaysMeetALimitAndTheNextCommandWorks(t *testing.T) {
	t.Parallel()
	if runtime.GOOS != "linux" {
		t.Skip("macOS enforces no limit on memory")
	}
	newBox(t, boxtest.PermitAll).Sh(strings.Join([]string{
		python(`import mmap; mmap.mmap(-1, 3 << 30, mmap.MAP_PRIVATE); print("below")`),
		python(`bytes(4 << 30)`),
		python(`f = lambda: f(); f()`),
		python(`import ctypes; ctypes.string_at(1)`) + `; echo "crash $?"`,
		python(`import os, time; os.kill(os.getppid(), 9); time.sleep(60)`) + `; echo "parent $?"`,
		python(`print("next")`),
	}, "\n")).Want(0, "below", "MemoryError", "RecursionError", "crash 139", "parent 125", "next")
}

func TestSignalsReachTheProgram(t *testing.T) {
	t.Parallel()
	b := newBox(t, boxtest.PermitAll)
	p := b.Start("-c", python(`
import signal, sys, time
signal.signal(signal.SIGTERM, lambda *_: sys.exit("handled"))
print("waiting", flush=True)
while True: time.sleep(0.05)`))
	p.Await("waiting")
	boxtest.Must(t, p.Process.Signal(syscall.SIGTERM))
	p.Await("handled")
}

func TestNoSocketCarriesDescriptorsToAnotherProgram(t *testing.T) {
	t.Parallel()
	if runtime.GOOS != "linux" {
		t.Skip("a descriptor gives nothing more on macOS")
	}
	newBox(t, boxtest.PermitAll).Sh(python(`
import socket, subprocess
near, far = socket.socketpair()
socket.send_fds(near, [b"bytes"], [0])
subprocess.run(["python3", "-c", "import socket; s = socket.socket(fileno=0); print(socket.recv_fds(s, 9, 1)[:2]); s.send(b'reply')"], stdin=far)
near.send(b"unread")
subprocess.run(["true"], stdin=far)
print(near.recv(9), far.recv(9))`)).Want(0, "(b'bytes', [])\nb'reply' b'unread'")
}

func TestFilesThatPythonPassesOnKeepTheirPositionAndKind(t *testing.T) {
	t.Parallel()
	b := newBox(t, boxtest.PermitAll)
	b.Configure(fmt.Sprintf("command = ['bash']\n[tool.perl]\ncommand = [%q]", boxtest.Program(t, "perl")))
	b.Write("in", "0123456789")
	b.Sh(python(`
import subprocess
f = open("in", "rb", 0)
for command in ["perl", "-e", "1"], ["perl", "-e", "sysread STDIN, $_, 2"], ["python3", "-c", "import os; os.lseek(0, 1, os.SEEK_CUR)"]:
    subprocess.run(command, stdin=f, check=True)
print(f.read())`)+"\nmkfifo fifo; echo piped >fifo &\n"+
		python(`import subprocess; subprocess.run(["perl", "-e", "print <STDIN>, -f STDOUT, -f q(/dev/fd/3)"], pass_fds=[3])`)+
		" <fifo 1<>log 3<>in; cat log").Want(0, "b'3456789'\npiped\n11")
}

func TestAFileThatPythonPassesOnGivesAToolNoMoreRights(t *testing.T) {
	t.Parallel()
	const tool = `chmod 0777, $_ for \*STDIN, \*STDOUT, \*STDERR; open(MORE, "+<&=", $ARGV[0]) and chmod 0777, \*MORE; $| = 1; print <STDIN>; print STDERR "two "; print "three"`
	code := fmt.Sprintf(`
import subprocess, tempfile
for mode, out in ("r", "w"), ("r+", "w+"):
    with open("in", mode) as i, open("out", out) as o, open("more", "r+") as more:
        subprocess.run(["perl", "-e", %[1]q, "99"], stdin=i, stdout=o, stderr=o)
        subprocess.run(["perl", "-e", %[1]q, str(more.fileno())], stdin=subprocess.DEVNULL, capture_output=True, pass_fds=[more.fileno()])
    print(open("out").read())
with tempfile.TemporaryFile() as o:
    subprocess.run(["perl", "-e", "print -f STDOUT"], stdout=o); o.seek(0); print(o.read())`, tool)
	for policy, changed := range map[string][]string{noSecret: nil, boxtest.PermitAll: {"more", "out", "shells"}} {
		b := newBox(t, policy)
		b.Configure(fmt.Sprintf("command = ['bash']\n[tool.perl]\ncommand = [%q]", boxtest.Program(t, "perl")))
		b.Write("in", "one ")
		b.Write("more", "")
		b.Sh(python(code)+"\n"+python(fmt.Sprintf(`import os; os.execvp("perl", ["perl", "-e", %q, "99"])`, tool))+" <in 1<>shells 2>&1; cat shells").
			Want(0, "one two three\none two three\nb'1'\none two three")
		got := slices.DeleteFunc([]string{"in", "more", "out", "shells"}, func(name string) bool {
			info, err := os.Stat(b.Path(name))
			return err == nil && info.Mode() != 0o777
		})
		if !slices.Equal(got, changed) {
			t.Errorf("the tool changed the mode of %v, want %v", got, changed)
		}
	}
}

package python

import (
	"fmt"
	"os/exec"
	"runtime"
	"testing"

	"boxwood/integration/boxtest"
)

func TestOneCallPastTheLimitIsRefused(t *testing.T) {
	t.Parallel()
	newBox(t, boxtest.PermitAll).Sh("mkfifo pipe; "+python(`
import os, threading
threading.stack_size(256 << 10)
opened = []
def wait():
    try: opened.append(os.close(os.open("pipe", os.O_RDONLY)))
    except OSError as error: print(error, flush=True)
threads = [threading.Thread(target=wait) for _ in range(513)]
for thread in threads: thread.start()
for thread in threads: thread.join()
print(len(opened), "opened; then", os.listdir())
`)+` | { read -r refusal; echo "$refusal"; exec 3>pipe; cat; }`).Want(0, "512 threads and processes are in a file call", "512 opened; then ['pipe']")
}

func TestWithNoPythonOnTheHostTheCommandSaysSo(t *testing.T) {
	t.Parallel()
	if runtime.GOOS != "linux" || exec.Command("unshare", "-Urm", "true").Run() != nil {
		t.Skip("hiding the host's Python takes a mount namespace")
	}
	b := boxtest.New(t, boxtest.PermitAll)
	command := exec.Command("unshare", "-Urm", "sh", "-ec", `
		for library in /usr/lib*/python3.* /usr/local/lib*/python3.*; do [ ! -d "$library" ] || mount -t tmpfs none "$library"; done
		exec "$@"`, "sh", boxtest.Bin(t, "box-launch"), b.Config, "--", "-c", `python3 -c 'print(1)'; echo "status $?"; python -V`)
	command.Dir, command.Env = b.Workspace, append(b.Env, "PATH=/usr/bin:/bin")
	boxtest.Start(t, command).Wait().Want(127, "status 127", "no CPython 3.9 or later; install one")
}

func TestATemporaryFileNeedsNoDelete(t *testing.T) {
	t.Parallel()
	if runtime.GOOS != "linux" {
		t.Skip("Python deletes the file itself")
	}
	b := newBox(t, boxtest.PermitAll+`forbid (principal, action == Box::Action::"fs:delete", resource);
		forbid (principal, action == Box::Action::"fs:write", resource) when { context.input.path like "*/kept/*" };`)
	b.Write("kept/x", "")
	const code = `import os, tempfile; f = tempfile.TemporaryFile(dir=%q); f.write(b"x"); f.seek(0); print(f.read(), os.listdir())`
	b.Sh(python(fmt.Sprintf(code, "."))+"\n"+python(fmt.Sprintf(code, "kept"))).Want(1, "b'x' ['kept']", "PermissionError")
}

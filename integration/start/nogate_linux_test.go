package start_test

import (
	"net"
	"os"
	"os/exec"
	"strings"
	"testing"

	"boxwood/integration/boxtest"
)

// TestInitWithoutDevFuse covers the device, in a mount namespace, with a file that nobody can open.
func TestInitWithoutDevFuse(t *testing.T) {
	t.Parallel()
	p := newProject(t, map[string]string{"a": "one\n"})
	socket := boxtest.TempDir(t) + "/s"
	listener, err := net.Listen("unix", socket)
	boxtest.Must(t, err)
	defer listener.Close()
	box := func(args ...string) boxtest.Result {
		command := p.Command("box", args...)
		if _, err := os.Stat("/dev/fuse"); err == nil {
			const script = `mount --bind "$0" /dev/fuse && exec "$@"`
			command = exec.Command(boxtest.Program(t, "unshare"), append([]string{"-Urm", "sh", "-c", script, socket}, command.Args...)...)
			command.Dir, command.Env = p.Workspace, p.Env
		}
		return boxtest.Start(t, command).Wait()
	}
	box("init", "--", "bash").Want(0, "no file gate", "/dev/fuse", "no_env", "no_git_code")
	if config := p.Read(p.Config); strings.Contains(config, "mediated") || !strings.Contains(config, `list = ["."]`) {
		t.Errorf("wrote %s", config)
	}
	box("shell", "-c", "echo two >a && git add -A && git commit -qm second && cat .env").Want(1, "[policy: no_env]")
	p.wantHost("git show HEAD:a; git status --short", "two")
}

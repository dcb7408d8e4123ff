package start_test

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"boxwood/integration/boxtest"
)

// project is a git repository in a new user's home.
type project struct{ *boxtest.Box }

// newProject commits the files.
func newProject(t *testing.T, files map[string]string) project {
	t.Helper()
	boxtest.Program(t, "git")
	p := project{boxtest.New(t, "")}
	p.Workspace = filepath.Join(p.Home, "my projé")
	p.Config, p.Policy = p.Path(".box/box.toml"), p.Path(".box/policy.dw")
	p.Env = append(p.Env, "PATH=/usr/bin:/bin", "GIT_CONFIG_NOSYSTEM=1")
	p.Write(p.Home+"/.gitconfig", "[user]\n\tname = Ada\n\temail = ada@example.com\n[init]\n\tdefaultBranch = main\n")
	p.Write(".gitignore", ".env\nnode_modules\n.venv\n")
	p.Write(".env", "KEY=hunter2\n")
	for name, text := range files {
		p.Write(name, text)
	}
	p.host("git init -q && git add -A && git commit -qm first")
	return p
}

// usePrograms puts the folders of these programs first on the operator's PATH.
func (p project) usePrograms(programs ...string) {
	path := "PATH="
	for _, program := range programs {
		path += filepath.Dir(program) + ":"
	}
	p.Env = append(p.Env, path+"/usr/bin:/bin")
}

// at is the same user in another folder.
func (p project) at(dir string) project {
	other := *p.Box
	other.Workspace = p.Path(dir)
	return project{&other}
}

// box runs the box command in the project, with no --config.
func (p project) box(args ...string) boxtest.Result {
	p.T.Helper()
	return boxtest.Start(p.T, p.Command("box", args...)).Wait()
}

func (p project) shell(script string) boxtest.Result {
	p.T.Helper()
	return p.box("shell", "-c", script)
}

// host runs a script outside any box, and returns its output.
func (p project) host(script string) string {
	p.T.Helper()
	command := exec.Command("/bin/sh", "-ec", script)
	command.Dir, command.Env = p.Workspace, p.Env
	return strings.TrimSpace(boxtest.Start(p.T, command).Wait().Want(0).Stdout)
}

func (p project) wantHost(script, want string) {
	p.T.Helper()
	if got := p.host(script); got != want {
		p.T.Errorf("%s: got %q, want %q", script, got, want)
	}
}

// eachWay runs a test with the file gate and without.
func eachWay(t *testing.T, test func(t *testing.T, initialise ...string)) {
	t.Parallel()
	t.Run("gate", func(t *testing.T) {
		t.Parallel()
		boxtest.NeedGate(t)
		test(t, "init")
	})
	t.Run("no-gate", func(t *testing.T) {
		t.Parallel()
		test(t, "init", "--no-gate")
	})
}

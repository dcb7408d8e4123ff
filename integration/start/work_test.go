package start_test

import (
	"encoding/base64"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"boxwood/integration/boxtest"
)

// slow skips a test of a toolchain, with the other tests of outside programs.
func slow(t *testing.T) { boxtest.Tool(t, "node_modules") }

func TestNpmCi(t *testing.T) {
	slow(t)
	eachWay(t, func(t *testing.T, initialise ...string) {
		const manifest = `"name":"app","dependencies":{"greet":"1.0.0"}`
		p := newProject(t, map[string]string{
			"package.json": `{` + manifest + `,"scripts":{"test":"node -p \"require('greet')\""}}`,
			"package-lock.json": `{"lockfileVersion":3,"packages":{"":{` + manifest + `},
				"node_modules/greet":{"version":"1.0.0","resolved":"https://registry.example.com/greet/-/greet-1.0.0.tgz"}}}`,
		})
		p.usePrograms(boxtest.Program(t, "npm"))
		origin := p.Serve(registries(t))
		p.Write(p.Home+"/.npmrc", "registry="+origin.Server.URL+"/npm/\n")
		p.Write(".npmrc", "fetch-retries=0\n")
		p.box(append(initialise, "--", "bash")...).Want(0, "Downloads: "+origin.Host+"/npm")
		p.shell("npm ci && npm test && curl -s -d secret "+origin.URL+"/npm/x").Want(0, "hello from npm", "[default-deny]")
		p.wantHost("git status --short", "?? .box/\n?? .npmrc")
	})
}

// seedGoCache copies the standard packages that a test needs from this machine's build cache, which
// spares the box most of a minute of compiling. A cache entry's name starts as its package's build ID does.
func seedGoCache(t *testing.T, cache string) {
	list := exec.Command("go", "list", "-trimpath", "-export", "-deps", "-f", "{{if .Export}}{{.BuildID}} {{.Export}}{{end}}", "testing/internal/testdeps")
	list.Env = append(os.Environ(), "CGO_ENABLED=0", "GOFLAGS=")
	listed, err := list.Output()
	boxtest.Must(t, err)
	for line := range strings.Lines(string(listed)) {
		id, export, _ := strings.Cut(strings.TrimSpace(line), " ")
		id, _, _ = strings.Cut(id, "/")
		action, err := base64.RawURLEncoding.DecodeString(id)
		boxtest.Must(t, err)
		from := filepath.Dir(filepath.Dir(export))
		entries, err := filepath.Glob(fmt.Sprintf("%s/%x/%x*-a", from, action[:1], action))
		boxtest.Must(t, err)
		for _, file := range append(entries, export) {
			data, err := os.ReadFile(file)
			boxtest.Must(t, err)
			copied := cache + strings.TrimPrefix(file, from)
			boxtest.Must(t, os.MkdirAll(filepath.Dir(copied), 0o755))
			boxtest.Must(t, os.WriteFile(copied, data, 0o644))
		}
	}
}

func TestGoTest(t *testing.T) {
	slow(t)
	eachWay(t, func(t *testing.T, initialise ...string) {
		p := newProject(t, map[string]string{
			"go.mod":       "module app\ngo 1.22\nrequire example.com/greet v1.0.0\n",
			"main.go":      "package main\nimport \"example.com/greet\"\nfunc main() { println(greet.Text) }\n",
			"main_test.go": "package main\nimport \"testing\"\nfunc TestMainRuns(*testing.T) { main() }\n",
		})
		p.usePrograms(boxtest.Program(t, "go"))
		p.Env = append(p.Env, "GOSUMDB=off", "GOPROXY="+p.Serve(registries(t)).Server.URL+"/go")
		p.box(append(initialise, "--", "bash")...).Want(0)
		seedGoCache(t, strings.TrimSpace(p.shell(`echo "$GOCACHE"`).Want(0).Stdout))
		run := "go build -trimpath && ./app"
		if slices.Contains(initialise, "--no-gate") {
			run = "go run -trimpath ."
		}
		p.shell("go mod tidy && go test -trimpath -vet=off && "+run).Want(0, "PASS", "hello from go")
	})
}

func TestPipInstall(t *testing.T) {
	slow(t)
	if exec.Command("/usr/bin/python3", "-c", "import ensurepip").Run() != nil {
		t.Skip("the system's Python cannot make a virtual environment")
	}
	eachWay(t, func(t *testing.T, initialise ...string) {
		p := newProject(t, map[string]string{"requirements.txt": "greet\n"})
		p.Env = append(p.Env, "PIP_INDEX_URL="+p.Serve(registries(t)).Server.URL+"/simple")
		const create = "python3 -m venv .venv"
		if written := p.box(append(initialise, "--", "bash")...).Want(0); slices.Contains(initialise, "--no-gate") {
			written.Want(0, "run `"+create+"` outside the box")
			p.host(create)
		} else {
			p.shell(create).Want(0)
		}
		p.shell(`. .venv/bin/activate && pip install -r requirements.txt && python -c 'import greet; print(greet.TEXT)'`).Want(0, "hello from pip")
	})
}

func TestGitPushWorktreeAndHook(t *testing.T) {
	eachWay(t, func(t *testing.T, initialise ...string) {
		p := newProject(t, nil)
		servers := boxtest.TempDir(t)
		origin := p.Serve(gitServer(t, servers))
		p.host(fmt.Sprintf(`git init -q --bare %s/app.git; git init -q --bare %[1]s/other.git; git init -q --bare ../backup.git
			git remote add origin %s/app.git; git remote add backup ../backup.git`, servers, origin.Server.URL))
		boxtest.WriteProgram(t, p.Path(".git/hooks/pre-commit"), []byte("#!/bin/sh\necho the hook ran; ! grep -q TODO a\n"))
		p.box(append(initialise, "--", "bash")...).Want(0)

		p.shell("echo TODO >a; git add -A; git commit -m no").Want(1, "the hook ran")
		p.shell(`echo done >a && git checkout -qb fix && git commit -am yes && git push -u origin fix && git push backup fix &&
			git worktree add side && cd side && echo more >a && git commit -qam side`).Want(0, "the hook ran")
		p.wantHost("git config branch.fix.remote", "origin")
		p.wantHost("git -C "+servers+"/app.git log -1 --format='%an %s' fix; git -C ../backup.git log -1 --format=%s fix", "Ada yes\nyes")
		p.wantHost("git log -1 --format=%s side --", "side")

		p.shell("git worktree add ../beside").Want(126, "[policy: worktree_outside]", ".worktrees/NAME")
		for _, script := range []string{"git worktree add -b next ./../beside", "git worktree add /elsewhere/beside", "mkdir a.d && cd a.d && git worktree add ../../beside"} {
			p.shell(script).Want(126, "[policy: worktree_outside]")
		}
		p.shell(`git worktree add "$PWD/.worktrees/full" && git worktree add "$TMPDIR/brief"`).Want(0)
		p.wantHost("git branch --list beside next", "")
		result := p.shell("mkdir src && cd src && git worktree add ../.worktrees/next && cd .. && echo x >a && git stash -q && git gc -q").Want(0)
		if strings.Contains(result.Stderr, "denied") || !p.Exists(".worktrees/next/a") {
			t.Error(result)
		}

		p.shell("git push " + origin.URL + "/other.git fix").Want(128)
		p.wantHost("git -C "+servers+"/other.git branch", "")
	})
}

func TestOnlyGitGetsTheSSHAgent(t *testing.T) {
	t.Parallel()
	python := boxtest.Program(t, "/usr/bin/python3")
	p := newProject(t, map[string]string{"knock.py": `import socket, sys
with socket.socket(socket.AF_UNIX) as agent:
    agent.connect(sys.argv[1])
    print(agent.recv(99).decode())
`})
	socket := boxtest.TempDir(t) + "/agent"
	listener, err := net.Listen("unix", socket)
	boxtest.Must(t, err)
	defer listener.Close()
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			_, _ = io.WriteString(conn, "the agent answered")
			conn.Close()
		}
	}()
	p.Env = append(p.Env, "SSH_AUTH_SOCK="+socket)
	p.Write(p.Home+"/.ssh/id_ed25519", "the key")
	p.box("init", "--", python, "-c", p.Read("knock.py")).Want(0)

	p.shell(`git -c alias.knock='!python3 knock.py "$SSH_AUTH_SOCK"; cat ~/.ssh/id_ed25519 || echo closed' knock`).Want(0, "the agent answered", "closed")
	p.box("run", "--", socket).Want(1, "Error")
}

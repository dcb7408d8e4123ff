package shell_test

import (
	"net/http/cgi"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"boxwood/integration/boxtest"
)

func hostGit(t *testing.T, b *boxtest.Box, dir string, args ...string) string {
	t.Helper()
	command := exec.Command(boxtest.Program(t, "git"), args...)
	command.Dir, command.Env = dir, b.Env
	output, err := command.CombinedOutput()
	if err != nil {
		t.Fatalf("git %q: %v\n%s", args, err, output)
	}
	return strings.TrimSpace(string(output))
}

func shipped(t *testing.T, name string) string {
	text, err := os.ReadFile(filepath.Join(boxtest.Root, "configs/push-after-tests", name))
	boxtest.Must(t, err)
	return string(text)
}

func TestPushNeedsPassingTests(t *testing.T) {
	t.Parallel()
	boxtest.Program(t, "npm")
	b := boxtest.New(t, strings.ReplaceAll(shipped(t, "policy.dw"), `"github.com"`, `"host.box.internal"`))
	remotes := boxtest.TempDir(t)
	remote := filepath.Join(remotes, "project.git")
	hostGit(t, b, remotes, "init", "--bare", remote)
	hostGit(t, b, remote, "config", "http.receivepack", "true")
	origin := b.Serve(&cgi.Handler{
		Path: boxtest.Program(t, "git"), Args: []string{"http-backend"}, Env: []string{"GIT_PROJECT_ROOT=" + remotes, "GIT_HTTP_EXPORT_ALL=1"},
	})
	b.Write("package.json", `{"name": "p", "version": "1.0.0", "scripts": {"test": "node test.js", "deploy": "git push origin main"}}`)
	b.Write("test.js", `process.exit(require("fs").readFileSync("state", "utf8") === "good\n" ? 0 : 1)`)
	_, tools, _ := strings.Cut(shipped(t, "box.toml"), "[tool.git]")
	a := startAgent(b, "[tool.git]"+tools)
	pushed := func() string { return hostGit(t, b, remote, "log", "--all", "-1", "--format=%s") }
	refused := func(script, last string) {
		t.Helper()
		a.want(t, script, 126, "[policy: push_after_tests]")
		if got := pushed(); got != last {
			t.Fatalf("after %s, the remote has %q", script, got)
		}
	}

	a.want(t, `git init -qb main && git config user.name A && git config user.email a@example.com && git config alias.ship push &&
		git remote add origin `+origin.URL+`/project.git && echo bad > state && git add . && git commit -qm first`, 0)
	for _, spelling := range []string{
		"git push origin main", "git -C . push origin main", "git -c x.y=z push origin main", "git --git-dir=.git push origin main",
		"git ship origin main", "echo push origin main | xargs git; exit 126", "env git push origin main", "npm() { :; }; npm test; git push origin main",
		"npm test; git push origin main", "npm test --version; git push origin main",
	} {
		refused(spelling, "")
	}
	a.want(t, `ln -s "$(command -v git)" g && ./g push origin main; s=$?; rm g; exit $s`, 126, "[policy: git_by_name]")
	a.want(t, "npm run deploy", 1, "403")
	a.want(t, "git rebase --root -x 'git push origin HEAD:refs/heads/main'; git rebase --abort", 0, "403")
	if got := pushed(); got != "" {
		t.Fatalf("a tool's own push reached the remote: %q", got)
	}

	a.want(t, "echo good > state && git add state && npm test && git commit -qm second && git push origin main", 0)
	for _, add := range []string{"git add .", "git -C . add ."} {
		refused("echo more >> notes && "+add+" && git commit -qm third && git push origin main", "second")
		a.want(t, "npm test", 0)
	}
	if a.want(t, "git -C . push origin main", 0); pushed() != "third" {
		t.Errorf("the remote has %q", pushed())
	}
}

func TestThePushRulesOwnTestsPass(t *testing.T) {
	t.Parallel()
	b := boxtest.New(t, shipped(t, "policy.dw"))
	b.Write("push.test", shipped(t, "policy.test"))
	b.CLI("policy", "test", "push.test").Want(0)
}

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

// pushing is a box under the shipped rule, with a project whose tests fail and an empty remote.
type pushing struct {
	*agent
	t      *testing.T
	remote string
}

// startPushing takes the remote's URL and more tables from reach.
func startPushing(t *testing.T, reach func(b *boxtest.Box, remote string) (url, tables string)) pushing {
	boxtest.Program(t, "npm")
	b := boxtest.New(t, strings.ReplaceAll(shipped(t, "policy.dw"), `"github.com"`, `"host.box.internal"`))
	remote := filepath.Join(b.Home, "remotes/project.git")
	hostGit(t, b, b.Home, "init", "--bare", remote)
	url, more := reach(b, remote)
	b.Write("package.json", `{"name": "p", "version": "1.0.0", "scripts": {"test": "node test.js", "deploy": "git push origin main"}}`)
	b.Write("test.js", `process.exit(require("fs").readFileSync("state", "utf8") === "good\n" ? 0 : 1)`)
	b.Write("other/package.json", `{"scripts": {"test": "true"}}`)
	_, tools, _ := strings.Cut(shipped(t, "box.toml"), "[tool.git]")
	p := pushing{startAgent(b, "[tool.git]"+tools+more), t, remote}
	p.want(t, `git init -qb main && git config user.name A && git config user.email a@example.com && git config alias.ship push &&
		git remote add origin `+url+` && echo bad > state && git add . && git commit -qm first`, 0)
	return p
}

func (p pushing) wantPushed(after, subject string) {
	p.t.Helper()
	if got := hostGit(p.t, p.Box, p.remote, "log", "--all", "-1", "--format=%s"); got != subject {
		p.t.Fatalf("after %s, the remote has %q, want %q", after, got, subject)
	}
}

func (p pushing) refused(script, last string) {
	p.t.Helper()
	p.want(p.t, script, 126, "[policy: push_after_tests]")
	p.wantPushed(script, last)
}

const passAndPush = "echo good > state && git add state && npm test && git commit -qm second && git push origin main"

func TestPushNeedsPassingTests(t *testing.T) {
	t.Parallel()
	p := startPushing(t, func(b *boxtest.Box, remote string) (string, string) {
		hostGit(t, b, remote, "config", "http.receivepack", "true")
		return b.Serve(&cgi.Handler{
			Path: boxtest.Program(t, "git"), Args: []string{"http-backend"}, Env: []string{"GIT_PROJECT_ROOT=" + filepath.Dir(remote), "GIT_HTTP_EXPORT_ALL=1"},
		}).URL + "/project.git", ""
	})
	for _, spelling := range []string{
		"git push origin main", "git -C . push origin main", "git -c x.y=z push origin main", "git --git-dir=.git push origin main",
		"git ship origin main", "echo push origin main | xargs git; exit 126", "env git push origin main", "command git push origin main",
		"sh -c 'git push origin main'", "shopt -s expand_aliases; alias p='git push'; eval p origin main", "exec -a other git push origin main",
	} {
		p.refused(spelling, "")
	}
	for _, fake := range []string{
		"npm test", "npm() { :; }; npm test", "npm test --version", "npm test --help", "npm test --prefix other", "(cd other; npm test)",
		"npm test --if-present", "npm test --ignore-scripts", "npm_config_script_shell=true NODE_OPTIONS=--version npm test",
		"mkdir -p fake; echo : > fake/npm; cp fake/npm fake/node; chmod +x fake/*; fake/npm test; PATH=$PWD/fake:$PATH npm test; rm -r fake",
	} {
		p.refused(fake+"; git push origin main", "")
	}
	p.want(t, `"$(command -v git)" push origin main`, 126, "[policy: git_by_name]")
	p.want(t, `ln -s "$(command -v git)" g && ./g push origin main; s=$?; rm g; exit $s`, 126, "[policy: git_by_name]")
	p.want(t, "npm run deploy", 1, "403")
	p.want(t, "git rebase --root -x 'git push origin HEAD:refs/heads/main'; git rebase --abort", 0, "403")
	p.wantPushed("a tool's own push", "")

	p.want(t, passAndPush, 0)
	for _, commit := range []string{
		"git add . && git commit -qm third", "git -C . add . && git commit -qm third", "git stage . && git commit -qm third",
		"git commit -qam third", "git commit -qm third test.js",
	} {
		p.refused("npm test && echo >> test.js && "+commit+" && git push origin main", "second")
	}
	p.want(t, "npm run deploy", 1, "403")
	p.want(t, "npm test && git -C . push origin main", 0)
	p.wantPushed("a pass", "third")
}

func TestPushWithNoRequestNeedsPassingTests(t *testing.T) {
	t.Parallel()
	for name, url := range map[string]string{"folder": "", "ssh": "host:"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := startPushing(t, func(_ *boxtest.Box, remote string) (string, string) {
				// The table that box.toml suggests.
				_, table, _ := strings.Cut(shipped(t, "box.toml"), "# [tool.push]")
				table, _, _ = strings.Cut(table, "\n\n")
				return url + remote, "[tool.push]" + strings.ReplaceAll(table, "\n# ", "\n")
			})
			// This stands in for ssh, and runs the remote's half of the push here.
			p.want(t, `git config ssh.variant simple && git config core.sshCommand 'f() { sh -c "$2"; }; f'`, 0)
			p.refused("git push origin main", "")
			p.refused("git -C . push origin main", "")
			p.want(t, "npm run deploy", 128, "Could not read from remote repository")
			p.want(t, "git rebase --root -x 'git push origin HEAD:refs/heads/main'; git rebase --abort", 0, "Could not read from remote repository")
			p.wantPushed("a tool's own push", "")
			p.want(t, passAndPush, 0)
			p.wantPushed("a pass", "second")
		})
	}
}

func TestThePushRulesOwnTestsPass(t *testing.T) {
	t.Parallel()
	b := boxtest.New(t, shipped(t, "policy.dw"))
	b.Write("push.test", shipped(t, "policy.dwtest"))
	b.CLI("policy", "test", "push.test").Want(0)
}

package start_test

import (
	"strings"
	"testing"

	"boxwood/integration/boxtest"
)

func TestWhatHooksAndEnvLinkToIsProtected(t *testing.T) {
	t.Parallel()
	boxtest.NeedGate(t)
	const hook = "#!/bin/sh\necho the hook ran\n"
	p := newProject(t, map[string]string{"scripts/check": hook, "scripts/build": "", "lefthook.yml": ""})
	p.host(`chmod +x scripts/check && ln -s scripts tools && ln -s check scripts/pre-commit && ln -s ../../tools/pre-commit .git/hooks/pre-commit
		mv .env dev.secrets && ln -s dev.secrets .env && echo dev.secrets >>.gitignore`)
	p.box("init", "--", "bash").Want(0)
	for script, rule := range map[string]string{
		"echo x >>scripts/check":          "no_git_code",
		"ln -sf build scripts/pre-commit": "no_git_code",
		"mv scripts old":                  "no_git_code",
		"rm tools":                        "no_git_code",
		"echo x >lefthook.yml":            "no_git_code",
		"cat .env":                        "no_env",
		"mv dev.secrets x":                "no_env",
	} {
		if result := p.shell(script); result.Status == 0 || !strings.Contains(result.Stderr, "[policy: "+rule) || strings.Contains(result.Stdout, "hunter2") {
			t.Errorf("%s: %v", script, result)
		}
	}
	p.wantHost("cat .git/hooks/pre-commit lefthook.yml .env", hook+"KEY=hunter2")
	p.shell("echo x >scripts/build && git commit -qam build").Want(0, "the hook ran")
}

func TestGitPrintsNoCredential(t *testing.T) {
	t.Parallel()
	for _, setting := range []string{
		"url.https://me:hunter2@example.com/.insteadOf https://example.com/",
		"http.extraHeader 'Authorization: Bearer hunter2'",
		"github.token hunter2",
		"remote.origin.url https://hunter2_0123456789abcdefghijklmnopqrstuv@example.com/a.git",
	} {
		p := newProject(t, nil)
		p.host("git config " + setting)
		refused := p.box("init", "--", "bash").Want(1, "holds a credential")
		p.host("git config --unset " + setting + " && git config --global " + setting + " && git config user.name Grace")
		written := p.box("init", "--", "bash").Want(0, "~/.gitconfig holds a credential")
		listed := p.shell("git config -l; git config -l --file ~/.gitconfig; true").Want(0, "Grace")
		if all := refused.Stderr + written.Stdout + listed.Stdout; strings.Contains(all, "hunter2") {
			t.Errorf("%s: %s", setting, all)
		}
	}
}

func TestIndexCannotLeadOutOfTheProject(t *testing.T) {
	t.Parallel()
	boxtest.NeedGate(t)
	p := newProject(t, map[string]string{"zz/a": ""})
	p.box("init", "--", "bash").Want(0)
	index := p.Read(".git/index")
	p.Write("planted", strings.Replace(index, "zz/a", "../a", 1))
	for _, script := range []string{"cp planted .git/index", "cp planted .git/index.lock && mv .git/index.lock .git/index"} {
		p.shell(script).Want(1, "[policy: no_git_index]")
	}
	if p.Read(".git/index") != index {
		t.Error("the index changed")
	}
	p.shell("rm .git/index.lock && git add planted && git commit -qm one && git worktree add -q side && cd side && git rm -q planted && git stash -q").Want(0)
	p.wantHost("git ls-files planted; git -C side stash show --name-only", "planted\nplanted")
}

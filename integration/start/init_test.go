package start_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"boxwood/integration/boxtest"
)

func TestInitRefusesWhatItCannotDo(t *testing.T) {
	t.Parallel()
	p := newProject(t, nil)
	p.box("init").Want(2, "claude, codex and pi")
	p.box("init", "bash").Want(2, "after --")
	p.box("init", "--", "no-such-agent").Want(1, "not on your PATH")
	p.at(p.Home).box("init", "--", "bash").Want(1, "home folder")
	p.box("run").Want(1, "box init")
	if p.Exists(".box") {
		t.Fatal("a refused init wrote .box")
	}
	p.box("init", "--", "bash").Want(0, "box run")
	p.Write(p.Policy, "// mine\n")
	p.box("init", "--", "bash").Want(1, "--force")
	p.wantHost("cat .box/policy.dw", "// mine")
	p.box("init", "--force", "--", "bash").Want(0)
	p.Write("src/a", "")
	p.at("src").box("run").Want(1, "run this in "+p.Workspace)
	p.at("src").box("init", "--", "bash").Want(0, "run `box init` in "+p.Workspace)
	if check := p.box("policy", "check").Want(0); !strings.Contains(check.Stdout, " 0 warnings") {
		t.Errorf("the policy has warnings: %v", check)
	}
}

func TestInitChoosesTheSecretAndCopiesNone(t *testing.T) {
	t.Parallel()
	for _, test := range []struct{ agent, variable, login, want string }{
		{"claude", "ANTHROPIC_API_KEY=hunter2", "", `secret.ref = "env://ANTHROPIC_API_KEY"`},
		{"claude", "ANTHROPIC_BASE_URL=https://u:hunter2@llm.example.com:8443/a/", "", `destinations = ["llm.example.com:8443/a"]`},
		{"claude", "A=", ".claude/.credentials.json", `"login://claude"`},
		{"codex", "OPENAI_API_KEY=hunter2", ".codex/auth.json", `"env://OPENAI_API_KEY"`},
		{"codex", "A=", ".codex/auth.json", `"login://chatgpt"`},
		{"pi", "OPENAI_API_KEY=hunter2", "", `destinations = ["api.openai.com/v1"]`},
	} {
		p := newProject(t, nil)
		p.Env = append(p.Env, test.variable)
		p.Write(p.Home+"/.local/bin/.keep", "")
		boxtest.WriteProgram(t, p.Home+"/.local/bin/"+test.agent, []byte("#!/bin/sh\n"))
		if test.login != "" {
			p.Write(p.Home+"/"+test.login, `{"tokens":{"refresh_token":"hunter2"}}`)
		}
		p.box("init", test.agent).Want(0)
		if both := p.Read(p.Config) + p.Read(p.Policy); !strings.Contains(both, test.want) || strings.Contains(both, "hunter2") {
			t.Errorf("%v:\n%s", test, both)
		}
	}
}

func TestInitFindsNvmAndRustup(t *testing.T) {
	eachWay(t, func(t *testing.T, initialise ...string) {
		p := newProject(t, map[string]string{"Cargo.toml": "", ".nvmrc": "9\n"})
		program := func(path, script string) {
			p.Write(p.Home+path, "")
			boxtest.Must(t, os.Remove(p.Home+path))
			boxtest.WriteProgram(t, p.Home+path, []byte("#!/bin/sh\n"+script+"\n"))
		}
		for _, version := range []string{"v9.2.0", "v9.10.0", "v22.0.0"} {
			program("/.nvm/versions/node/"+version+"/bin/pnpm", "echo pnpm "+version)
		}
		program("/.cargo/bin/cargo", `exec "$HOME/.rustup/toolchains/stable/bin/cargo"`)
		program("/.rustup/toolchains/stable/bin/cargo", `echo cargo ran; cat "$HOME/.cargo/credentials.toml" || echo closed`)
		p.Write(p.Home+"/.cargo/credentials.toml", "hunter2")
		p.Env = append(p.Env, "PATH="+p.Home+"/.cargo/bin:/usr/bin:/bin")
		p.box(append(initialise, "--", "bash")...).Want(0, "index.crates.io")
		p.shell("pnpm && cargo").Want(0, "pnpm v9.10.0", "cargo ran", "closed")
	})
}

func TestInitLeavesCargosTokenClosedWhereverItIs(t *testing.T) {
	t.Parallel()
	p := newProject(t, nil)
	cargo := filepath.Join(p.Home, "rust", "cargo")
	p.Write(cargo+"/credentials.toml", "hunter2")
	boxtest.Must(t, os.Mkdir(cargo+"/bin", 0o755))
	boxtest.WriteProgram(t, cargo+"/bin/rustup", []byte("#!/bin/sh\necho ran; cat "+cargo+"/credentials.toml || echo closed\n"))
	boxtest.Must(t, os.Symlink("rustup", cargo+"/bin/cargo"))
	p.usePrograms(cargo + "/bin/cargo")
	p.box("init", "--", "bash").Want(0)
	p.shell("cargo").Want(0, "ran\nclosed")
}

func TestTheRuleInInitsCommentLoads(t *testing.T) {
	t.Parallel()
	p := newProject(t, nil)
	for _, key := range []string{"", "key"} {
		p.Env = append(p.Env, "ANTHROPIC_API_KEY="+key)
		p.box("init", "--force", "--", "bash").Want(0)
		p.Write(p.Policy, strings.NewReplacer("// forbid (", `@id("example") forbid (`, "// when {", "when {").Replace(p.Read(p.Policy)))
		p.Write("a.dwtest", "permit fs:read customer-data/a\ndeny:example http:request GET https://example.com/")
		p.box("policy", "test", "a.dwtest").Want(0)
	}
}

func TestAnUnacceptedConfigPrintsNoSecret(t *testing.T) {
	t.Parallel()
	p := newProject(t, map[string]string{".box/box.toml": "policy = 'policy.dw'\n[agent]\ncommand = ['true']"})
	boxtest.Must(t, os.Symlink("../.env", p.Policy))
	if result := p.box("run").Want(1, ".env is the policy", "has not been accepted"); strings.Contains(result.Stderr, "hunter2") {
		t.Error(result)
	}
}

func TestFreshCloneAndPulledChangeMustBeAccepted(t *testing.T) {
	t.Parallel()
	p := newProject(t, nil)
	p.box("init", "--", "bash").Want(0)
	p.host("git add -A && git commit -qm box && git clone -q . ../clone")
	clone := p.at("../clone")
	clone.shell("echo >ran").Want(1, "box.toml is new", `@id("no_env")`, "box accept")
	refusing := boxtest.Start(t, clone.Command("box", "accept"))
	refusing.Send("n")
	refusing.Wait().Want(1, "not accepted")
	clone.box("run", "--", "-c", "echo >ran").Want(1, "box accept")
	if clone.Exists("ran") {
		t.Fatal("an unaccepted box ran")
	}
	accepting := boxtest.Start(t, clone.Command("box", "accept"))
	accepting.Send("y")
	accepting.Wait().Want(0, "Accepted")
	clone.shell("echo >ran").Want(0)

	p.Write(p.Policy, p.Read(p.Policy)+"permit (principal, action, resource); // \x1b[2K\x1b[Gharmless\n")
	p.host("git commit -qam more && cd ../clone && git pull -q")
	clone.shell("rm ran").Want(1, "policy.dw has changed", `+permit (principal, action, resource); // \x1b[2K\x1b[Gharmless`)
	clone.box("accept", "--yes").Want(0)
	clone.shell("rm ran").Want(0)

	clone.Write("box.toml", "[agent]\ncommand = ['true']\n")
	clone.box("run").Want(1, "box accept")
	clone.host("mkdir src && mv box.toml src")
	clone.at("src").box("run").Want(1, "box accept")
}

func TestOneBoxFolderServesFourAtOnce(t *testing.T) {
	eachWay(t, func(t *testing.T, initialise ...string) {
		p := newProject(t, nil)
		p.box(append(initialise, "--", "bash")...).Want(0)
		p.host("git add -A && git commit -qm box && git clone -q . ../clone && git worktree add -q ../one && git worktree add -q ../two")
		copies := []project{p, p.at("../clone"), p.at("../one"), p.at("../two")}
		var running []*boxtest.Process
		for i, c := range copies {
			c.box("accept", "--yes").Want(0)
			script := fmt.Sprintf("echo ready; read go; echo %d >n && git add -A && git commit -qm n%[1]d && git worktree add -q /tmp/w%[1]d", i)
			running = append(running, boxtest.Start(t, c.Command("box", "run", "--", "-c", script)))
		}
		for _, run := range running {
			run.Await("ready\n")
		}
		for i, run := range running {
			run.Send("")
			run.Wait().Want(0)
			copies[i].wantHost("git show --format=%s --name-only; git status --short", fmt.Sprintf("n%d\n\nn", i))
		}
	})
}

func TestToolRunsWhatItBuiltInTmp(t *testing.T) {
	t.Parallel()
	boxtest.Program(t, "/usr/bin/perl")
	p := newProject(t, nil)
	p.box("init", "--", "bash").Want(0)
	const build = "printf '#!/bin/sh\\necho ran' >/tmp/a && chmod +x /tmp/a && "
	p.shell(build+"git -c alias.a='!/tmp/a' a").Want(0, "ran\n")
	boxtest.NeedGate(t) // the agent's own sandbox runs programs from /tmp only when it has a mediated tree
	p.shell(build+"perl -e 'exec q(/tmp/a)'").Want(0, "ran\n")
}

func TestNoPermitReachesAnotherClonesData(t *testing.T) {
	t.Parallel()
	p := newProject(t, nil)
	p.Write(p.Home+"/.local/share/boxwood/other/session", "theirs")
	p.box("init", "--", "bash").Want(0)
	p.Write(p.Policy, boxtest.PermitAll)
	p.box("accept", "--yes").Want(0)
	result := p.shell(`mkdir -p "$XDG_CACHE_HOME/a" && cd "$XDG_CACHE_HOME" && echo own >a/b && cat a/b ../../other/session`).Want(1, "own", "reach-floor")
	if strings.Contains(result.Stdout, "theirs") || strings.Contains(result.Stderr, "because box.toml names it") {
		t.Error(result)
	}
}

func TestEnvAndGitCodeAreProtected(t *testing.T) {
	t.Parallel()
	boxtest.NeedGate(t)
	p := newProject(t, map[string]string{".env.example": "KEY=\n"})
	p.host("git worktree add -q side && mkdir -p .git/modules/lib")
	p.box("init", "--", "bash").Want(0)
	settings := p.Read(".git/config")
	for script, rule := range map[string]string{
		"cat .env":                                 "no_env",
		"git hash-object .env":                     "no_env",
		"mv .env x":                                "no_env",
		"echo x >.git/hooks/pre-commit":            "no_git_code",
		"echo ../x >.git/commondir":                "no_git_code",
		"mv .git old":                              "no_git_code",
		"git config core.fsmonitor ./x":            "no_git_code",
		"git config branch.main.remote ./planted":  "no_git_code",
		"cp .git/HEAD .":                           "no_git_code",
		"git init -q --separate-git-dir=gd sub":    "no_git_",
		"echo /tmp/x >.git/modules/lib/commondir":  "no_git_code",
		"echo x >.git/modules/lib/config":          "no_git_code",
		"mkdir -p s; echo gitdir: /tmp/x >s/.git":  "no_git_links",
		"git -c alias.a='!echo x >side/.git' a":    "no_git_links",
		"echo /tmp >.git/worktrees/side/commondir": "no_git_links",
		"rm -r .git/worktrees/side":                "no_git_links",
		"rm -r .git/worktrees":                     "no_git_links",
		"ln -s /tmp/x l; mv l .git/worktrees/new":  "no_git_links",
		"echo x >box.toml":                         "no_box_changes",
	} {
		if result := p.shell(script); result.Status == 0 || !strings.Contains(result.Stderr, "[policy: "+rule) {
			t.Errorf("%s: %v", script, result)
		}
	}
	if p.Read(".git/config") != settings || p.Exists(".git/hooks/pre-commit") || p.Exists(".git/commondir") || p.Exists("x") ||
		p.Exists("HEAD") || p.Exists("sub/.git") || p.Exists("s/.git") || p.Exists(".git/worktrees/new") || p.Read(".git/worktrees/side/commondir") != "../..\n" {
		t.Error("a refused change was made")
	}
	p.shell("cat .env.example && git config user.name Grace && git status --short").Want(0, "KEY=")
	p.wantHost("git config user.name", "Grace")

	// A worktree belongs to this repository, whichever one the command is run in.
	p.shell(`git worktree remove side && here=$PWD && git init -q /tmp/other && cd /tmp/other && git worktree add -q "$here/new"`).Want(0)
	p.wantHost("cat new/.git", "gitdir: "+p.Path(".git/worktrees/new"))

	// What is written to the lock file after it has been judged does not reach the config.
	p.shell(`cp .git/config .git/config.lock; exec 3>>.git/config.lock; mv .git/config.lock .git/config && echo '[core]pager=x' >&3`).Want(0)
	p.wantHost("grep -c pager .git/config || true", "0")
}

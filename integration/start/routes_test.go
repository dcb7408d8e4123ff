package start_test

import (
	"os"
	"slices"
	"strings"
	"testing"

	"boxwood/integration/boxtest"
)

// install puts a script where installers put programs.
func (p project) install(name, script string) {
	p.T.Helper()
	boxtest.Must(p.T, os.MkdirAll(p.Home+"/.local/bin", 0o755))
	boxtest.WriteProgram(p.T, p.Home+"/.local/bin/"+name, []byte("#!/bin/sh\n"+script+"\n"))
}

// wantFiles looks for each text in the two files, which must load and hold no secret.
func (p project) wantFiles(texts ...string) {
	p.T.Helper()
	both := p.Read(p.Config) + p.Read(p.Policy)
	if strings.Contains(both, "hunter2") || slices.ContainsFunc(texts, func(text string) bool { return !strings.Contains(both, text) }) {
		p.T.Errorf("want %q, and no secret, in:\n%s", texts, both)
	}
	p.box("policy", "check").Want(0, " 0 warnings")
}

func TestInitRoutesBedrock(t *testing.T) {
	t.Parallel()
	for variables, want := range map[string]string{
		"AWS_REGION=eu-west-1 AWS_BEARER_TOKEN_BEDROCK=hunter2": `secret.ref = "env://AWS_BEARER_TOKEN_BEDROCK"`,
		"AWS_REGION=eu-west-1 AWS_PROFILE=work":                 `secret.ref = "aws://work"`,
		"AWS_REGION=eu-west-1 ANTHROPIC_API_KEY=hunter2":        `secret.ref = "aws://"`,
		"AWS_DEFAULT_REGION=eu-west-1":                          `AWS_REGION = "eu-west-1"`,
	} {
		p := newProject(t, nil)
		p.install("claude", "")
		p.Env = slices.Concat(p.Env, strings.Fields(variables), []string{"CLAUDE_CODE_USE_BEDROCK=1"})
		p.box("init", "claude").Want(0)
		p.wantFiles(want, `destinations = ["bedrock-runtime.eu-west-1.amazonaws.com"]`, `host == "bedrock-runtime.eu-west-1.amazonaws.com"`)
	}
	for _, region := range []string{"", "eu west", "example.com/"} {
		p := newProject(t, nil)
		p.install("claude", "")
		p.Env = append(p.Env, "CLAUDE_CODE_USE_BEDROCK=1", "AWS_REGION="+region)
		if p.box("init", "claude").Want(1, "AWS_REGION"); p.Exists(".box") {
			t.Errorf("the region %q got a box", region)
		}
	}
}

func TestInitGivesGitTheLoginOfGh(t *testing.T) {
	t.Parallel()
	p := newProject(t, nil)
	p.install("gh", `[ "$*" = "auth token" ] && echo hunter2`)
	p.usePrograms(p.Home + "/.local/bin/gh")
	p.host("git remote add origin https://github.com/ada/app.git")
	p.box("init", "--", "bash").Want(0, "If github.com/ada/app.git needs a password")

	p.Write(p.Home+"/.config/gh/hosts.yml", "github.com:\n    user: ada\n")
	p.box("init", "--force", "--", "bash").Want(0)
	p.wantFiles(`destinations = ["github.com/ada/app.git"]`, `callers = ["tool.git"]`)

	// The same table and rules, with a mock in GitHub's place.
	servers := boxtest.TempDir(t)
	origin := p.Serve(withLogin("x-access-token", "hunter2", gitServer(t, servers)))
	p.host("git init -q --bare " + servers + "/ada/app.git && git remote set-url origin " + origin.URL + "/ada/app.git")
	host, port, _ := strings.Cut(origin.Host, ":")
	p.Write(p.Config, strings.ReplaceAll(p.Read(p.Config), "github.com", origin.Host))
	p.Write(p.Policy, strings.NewReplacer("github.com", host, "== 443", "== "+port).Replace(p.Read(p.Policy)))
	p.box("accept", "--yes").Want(0)
	p.shell("git push -u origin main && ! env | grep hunter2 && curl -s "+origin.URL+"/ada/app.git/HEAD").Want(0, "is for tool.git alone")
	p.wantHost("git -C "+servers+"/ada/app.git log --format=%s main", "first")
}

package starter

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
)

// Agents are those that have settings of their own.
var Agents = []string{"claude", "codex", "pi"}

func (p *plan) addAgent() error {
	p.Argv = slices.Clone(p.Command)
	if p.Agent != "" {
		p.Argv = []string{p.Agent}
	}
	program, err := filepath.Abs(p.Argv[0])
	if !strings.Contains(p.Argv[0], "/") {
		program = p.find(p.Argv[0])
	} else {
		p.Argv[0] = p.spell(program)
	}
	if err != nil || !exists(program) {
		return fmt.Errorf("%s is not on your PATH; install it, or name it in full: box init -- /path/to/agent", p.Argv[0])
	}
	p.allowProgram(program)
	switch p.Agent {
	case "claude":
		return p.addClaude()
	case "codex":
		return p.addCodex()
	case "pi":
		return p.addPi()
	}
	_, err = p.addProviders(false)
	return err
}

func (p *plan) addClaude() error {
	// The policy decides each act, so Claude Code need not ask, and its own sandbox cannot nest in the box.
	p.Argv = append(p.Argv, "--dangerously-skip-permissions", `--settings={"sandbox":{"enabled":false}}`)
	if p.NoGate != nil {
		p.Argv = append(p.Argv, "--disallowedTools=Read,Edit,Write,NotebookEdit,Glob,Grep")
	}
	p.Env["CLAUDE_CONFIG_DIR"] = "${BOX_DATA}/claude"
	p.Env["CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC"], p.Env["IS_SANDBOX"] = "1", "1"
	// Its first-run questions end in a sign-in, which belongs outside the box.
	p.Data["claude/.claude.json"] = `{"hasCompletedOnboarding":true}`
	if os.Getenv("CLAUDE_CODE_USE_BEDROCK") == "1" {
		region := cmp.Or(os.Getenv("AWS_REGION"), os.Getenv("AWS_DEFAULT_REGION"))
		if !regexp.MustCompile(`^[a-z0-9-]+$`).MatchString(region) {
			return errors.New("CLAUDE_CODE_USE_BEDROCK is set; set AWS_REGION too, to a region such as us-east-1")
		}
		p.Env["CLAUDE_CODE_USE_BEDROCK"], p.Env["AWS_REGION"] = "1", region
		secret := cmp.Or(fromEnv("AWS_BEARER_TOKEN_BEDROCK"), "aws://"+os.Getenv("AWS_PROFILE"))
		p.addModel("model", mustEndpoint("https://bedrock-runtime."+region+".amazonaws.com"), route{Ref: secret})
		return nil
	}
	secret := anthropic.route()
	if fromEnv(anthropic.key) == "" {
		switch bearer := cmp.Or(fromEnv("ANTHROPIC_AUTH_TOKEN"), fromEnv("CLAUDE_CODE_OAUTH_TOKEN")); {
		case bearer != "":
			secret = route{Ref: bearer}
		case exists(filepath.Join(p.folder("CLAUDE_CONFIG_DIR", ".claude"), ".credentials.json")):
			secret = route{Ref: "login://claude"}
		case runtime.GOOS == "darwin":
			p.note("For a Claude subscription, set CLAUDE_CODE_OAUTH_TOKEN to what `claude setup-token` prints, and run `box init --force claude`.")
		}
	}
	_, err := p.addProvider("model", anthropic, secret)
	return err
}

func (p *plan) addCodex() error {
	p.Env["CODEX_HOME"] = "${BOX_DATA}/codex"
	p.Data["codex/config.toml"] = "check_for_update_on_startup = false\nanalytics.enabled = false\nfeatures.plugins = false\n"
	base, key := mustEndpoint("https://chatgpt.com/backend-api/codex"), "CHATGPT_TOKEN"
	login, _ := os.ReadFile(filepath.Join(p.folder("CODEX_HOME", ".codex"), "auth.json")) // no file is no login
	if fromEnv(openAI.key) == "" && strings.Contains(string(login), `"refresh_token"`) {
		p.addModel("model", base, route{Ref: "login://chatgpt"})
	} else {
		var err error
		if base, err = p.addProvider("model", openAI, openAI.route()); err != nil {
			return err
		}
		key = openAI.key
	}
	// The policy decides each act, so Codex need not ask, and its own sandbox cannot nest in the box.
	for _, setting := range []string{
		"sandbox_mode=danger-full-access", "approval_policy=never", "model_provider=box",
		fmt.Sprintf(`model_providers.box={name="box",base_url=%s,env_key=%q,wire_api="responses"}`, quote(base.url()), key),
	} {
		p.Argv = append(p.Argv, "--config="+setting)
	}
	return nil
}

func (p *plan) addPi() error {
	p.Argv = append(p.Argv, "--offline")
	if p.NoGate != nil {
		p.Argv = append(p.Argv, "--tools", "bash")
	}
	p.Env["PI_CODING_AGENT_DIR"] = "${BOX_DATA}/pi"
	moved, err := p.addProviders(true)
	if len(moved) > 0 {
		p.Data["pi/models.json"] = `{"providers":{` + strings.Join(moved, ",") + "}}"
	}
	return err
}

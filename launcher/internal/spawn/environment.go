package spawn

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"boxwood/services/config"
	"boxwood/services/sandbox"
)

// steering are the variables by which a caller could make a tool run other code, or read other settings,
// than the policy was shown. A name that ends in * stands for every name with that start.
var steering = []string{
	"HOME", "PATH", "SHELL", "XDG_*", "BOX_*", "BASH_FUNC_*", "SHELLOPTS", "BASHOPTS", "PS4", "IFS", "CDPATH", "ZDOTDIR",
	"EDITOR", "VISUAL", "PAGER", "BROWSER", "LESSOPEN", "LESSCLOSE", "SSH_*", "GCONV_PATH", "LOCPATH", "OPENSSL_*",
	"GIT_*", "GH_*", "NPM_CONFIG_*", "NODE_PATH", "YARN_*", "PNPM_*", "COREPACK_*", "PIP_*", "UV_*",
	"GOFLAGS", "GOENV", "GOROOT", "GOTOOLCHAIN", "GOCACHEPROG", "GOAUTH", "CC", "CXX",
	"CARGO_*", "RUSTC*", "RUSTUP_*", "MAKEFLAGS", "MAKEFILES", "RUBYLIB", "AWS_*", "KUBECONFIG",
}

// harmless are the exceptions, which commands often set.
var harmless = []string{
	"GIT_AUTHOR_*", "GIT_COMMITTER_*", "GIT_TERMINAL_PROMPT", "GIT_OPTIONAL_LOCKS", "GIT_MERGE_AUTOEDIT",
	"CARGO_TERM_*", "AWS_REGION", "AWS_DEFAULT_REGION", "PYTHONUNBUFFERED", "PYTHONDONTWRITEBYTECODE", "PYTHONHASHSEED",
}

// noEditor are the values by which a command says that no editor or pager should open.
var noEditor = []string{"", ":", "true", "cat"}

func matches(patterns []string, name string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		prefix, family := strings.CutSuffix(pattern, "*")
		return name == pattern || family && strings.HasPrefix(name, prefix)
	})
}

func mayPass(name, value string) bool {
	if (strings.HasSuffix(name, "EDITOR") || strings.HasSuffix(name, "PAGER")) && slices.Contains(noEditor, value) {
		return true
	}
	return matches(harmless, name) || !matches(steering, strings.ToUpper(name)) && !config.Reserved(name)
}

// environment is the table's own, and beneath it what the command has set or changed, as in `CI=1 npm
// test`. The agent's own settings stay with the agent. A program under the agent's lists has no more
// authority than the agent, and gets all that it exports but for what the box sets.
func (s *Service) environment(l launch) map[string]string {
	agent := &s.Box.Config.Agent
	env := map[string]string{}
	for _, entry := range l.exported {
		name, value, _ := strings.Cut(entry, "=")
		declared, isDeclared := agent.Env[name]
		if l.process.Caller == agent.Caller && !matches([]string{"SHELL", "OTEL_*"}, name) ||
			(!isDeclared || declared != value) && mayPass(name, value) {
			env[name] = value
		}
	}
	if l.process.Caller == agent.Caller {
		own := maps.Clone(agent.Env)
		maps.Copy(own, env)
		own["PATH"] = strings.Join(slices.DeleteFunc(filepath.SplitList(own["PATH"]), func(folder string) bool {
			return sandbox.Within(folder, sandbox.Inside) || sandbox.Within(folder, s.Box.Config.BoxDir) // the forwarders
		}), ":")
		return own
	}
	maps.Copy(env, l.process.Env)
	return env
}

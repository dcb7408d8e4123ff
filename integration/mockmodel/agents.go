package mockmodel

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"boxwood/integration/boxtest"
)

// Key is the model's real API key, which only the gateway holds.
const Key = "sk-mock-0123456789abcdef"

// Agent sets a box up to run a real agent against a model, with its default
// shell settings. The agent keeps its state in ~/agent/config and ~/agent/tmp,
// and Box.Run() runs it to its end. Lists continues [agent.filesystem], as with
// `list = ["<WORKSPACE>"]`, and may go on to other tables.
type Agent func(b *boxtest.Box, m *Model, lists string) *boxtest.Origin

// Policy permits an agent's own housekeeping: the model, its state and any
// command of the shell. It permits nothing in the workspace.
func Policy(origin *boxtest.Origin) string {
	return fmt.Sprintf(`
@id("model") permit (principal, action in [Box::Action::"net:connect", Box::Action::"http:request"], resource)
when { context.input.host == "host.box.internal" && context.input.port == %d };
@id("commands") permit (principal, action == Box::Action::"shell:exec", resource);
@id("agent_state") permit (principal, action in [Box::Action::"fs:read", Box::Action::"fs:write"], resource)
when { context.input.path like "~/agent/*" };
`, origin.Port)
}

// configure fills in <URL> in the lines of [agent.env].
func configure(b *boxtest.Box, m *Model, command []string, keyVariable, keyHeader, env, lists string) *boxtest.Origin {
	origin := b.Serve(m)
	for _, folder := range []string{"config", "tmp"} {
		boxtest.Must(b.T, os.MkdirAll(filepath.Join(b.Home, "agent", folder), 0o700))
	}
	b.Env = append(b.Env, keyVariable+"="+Key)
	b.Configure(fmt.Sprintf(`command = %s
[egress.model]
destinations = [%q]
secret.ref = "env://%s"
secret.header = %q
[agent.env]
PATH = "/usr/bin:/bin"
TMPDIR = "<HOME>/agent/tmp"
%s
[agent.filesystem]
read = ["~/agent", %[6]q]
exec = [%[6]q]
write = ["~/agent"]
%s`, encode(command), origin.Host, keyVariable, keyHeader, strings.ReplaceAll(env, "<URL>", origin.URL), boxtest.Tool(b.T, "node_modules"), lists))
	return origin
}

// Claude is an Agent: Claude Code.
func Claude(b *boxtest.Box, m *Model, lists string) *boxtest.Origin {
	command := []string{boxtest.Tool(b.T, "claude"), "-p", "go", "--permission-mode", "default", "--allowedTools", "Bash,Read,Edit,Write"}
	return configure(b, m, command, "ANTHROPIC_API_KEY", "x-api-key", `ANTHROPIC_BASE_URL = "<URL>"
CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC = "1"
CLAUDE_CODE_MCP_STARTUP_WAIT_MS = "100000"
MCP_TIMEOUT = "100000"
CLAUDE_CONFIG_DIR = "<HOME>/agent/config"
CLAUDE_CODE_TMPDIR = "<HOME>/agent/tmp"`, lists)
}

// Codex is an Agent.
func Codex(b *boxtest.Box, m *Model, lists string) *boxtest.Origin {
	command := []string{boxtest.Program(b.T, "node"), boxtest.Tool(b.T, "codex"), "exec", "--skip-git-repo-check", "-s", "danger-full-access", "go"}
	origin := configure(b, m, command, "MOCK_KEY", "Authorization", `CODEX_HOME = "<HOME>/agent/config"`, lists)
	b.Write(filepath.Join(b.Home, "agent/config/config.toml"), fmt.Sprintf(`model = "mock"
model_provider = "mock"
check_for_update_on_startup = false
analytics.enabled = false
features.plugins = false
[model_providers.mock]
name = "mock"
base_url = "%s/v1"
env_key = "MOCK_KEY"
wire_api = "responses"
`, origin.URL))
	return origin
}

// Pi is an Agent.
func Pi(b *boxtest.Box, m *Model, lists string) *boxtest.Origin {
	node := boxtest.Program(b.T, "node")
	command := []string{node, boxtest.Tool(b.T, "pi"), "--offline", "--provider", "mock", "--model", "mock", "-p", "go"}
	origin := configure(b, m, command, "MOCK_KEY", "x-api-key", `PI_CODING_AGENT_DIR = "<HOME>/agent/config"`, lists)
	b.Write(filepath.Join(b.Home, "agent/config/models.json"), encode(object{"providers": object{"mock": object{
		"baseUrl": origin.URL, "api": "anthropic-messages", "apiKey": "MOCK_KEY", "models": []object{{"id": "mock"}},
	}}}))
	return origin
}

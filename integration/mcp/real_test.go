package mcp_test

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"boxwood/integration/boxtest"
	"boxwood/integration/mockmodel"
)

const realRules = `
@id("no_locks") forbid (principal, action == files::Action::"write_file", resource) when { context.input.path like "*.lock" };
@id("no_moves") forbid (principal, action == files::Action::"move_file", resource);
@id("small") forbid (principal, action == everything::Action::"get-sum", resource) when { context.input.a > 100 };
`

// realServers declares the two reference servers.
func realServers(t *testing.T) string {
	modules := boxtest.Tool(t, "node_modules")
	return fmt.Sprintf(`
[mcp.files]
type = "stdio"
command = ["%[1]s/.bin/mcp-server-filesystem", "<WORKSPACE>"]
filesystem = { read = [%[1]q, "."], write = ["."] }
[mcp.everything]
type = "stdio"
command = ["%[1]s/.bin/mcp-server-everything"]
filesystem.read = [%[1]q]
`, modules)
}

func TestRealServersUnderTheOfficialSDK(t *testing.T) {
	t.Parallel()
	b := boxtest.New(t, boxtest.PermitAll+realRules)
	modules := boxtest.Tool(t, "node_modules")
	script, err := os.ReadFile("testdata/sdk-client.mjs")
	boxtest.Must(t, err)
	b.Write(b.Home+"/client.mjs", string(script))
	b.Configure(fmt.Sprintf("command = [%q, '<HOME>/client.mjs']\nfilesystem = { read = [%q], read_file = ['~/client.mjs'] }\n%s",
		boxtest.Program(t, "node"), modules, realServers(t)))
	b.Run(modules+"/@modelcontextprotocol/sdk", b.Workspace).Want(0,
		"write_file error -32001", "no_locks", `read_text_file [{"type":"text","text":"made"}]`, "lists move_file: false",
		"is 3.5", "get-sum error -32001", "the-model", "progress", "prompts: true", "resources: true")
	if !b.Exists("made.txt") || b.Exists("go.lock") {
		t.Error("the disk does not match the verdicts")
	}
}

func TestConformanceSuiteGivesTheSameResults(t *testing.T) {
	t.Parallel()
	node, suite := boxtest.Tool(t, "node22/bin/node"), boxtest.Tool(t, "conformance")
	b := boxtest.New(t, boxtest.PermitAll)
	address := conformanceServer(t)
	arguments := []string{suite + "/node_modules/.bin/conformance", "server", "--url", "http://" + address + "/mcp"}

	// The suite's check of DNS rebinding needs a loopback URL, which would skip the gateway.
	b.Configure(fmt.Sprintf("command = ['env', 'NO_PROXY=', 'no_proxy=', %q]\nfilesystem.exec = [%q, %q]\n[mcp.fixtures]\ntype = 'http'\ndestinations = [%q]",
		node, filepath.Dir(filepath.Dir(node)), suite, address))
	// Some scenarios wait only 200 ms for a notification, so a busy machine can fail either run.
	for attempt := 1; ; attempt++ {
		direct := exec.Command(node, arguments...)
		direct.Dir = b.Workspace
		want, boxed := summary(boxtest.Start(t, direct).Wait()), b.Run(arguments...)
		if len(want) >= 30 && slices.Equal(summary(boxed), want) {
			t.Log(want[len(want)-1])
			break
		} else if attempt == 3 {
			t.Fatalf("without the box:\n%s\nthrough it: %v", strings.Join(want, "\n"), boxed)
		}
	}
	if !strings.Contains(b.Records(), "test_sampling") {
		t.Error("the calls were not decided")
	}
}

func summary(result boxtest.Result) []string {
	return regexp.MustCompile(`(?m)^.* \d+ passed, \d+ failed$`).FindAllString(result.Stdout, -1)
}

// conformanceServer starts mcp-go's server with the suite's fixtures.
func conformanceServer(t *testing.T) (address string) {
	program := boxtest.Tool(t, "bin/mcp-conformance-server")
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	boxtest.Must(t, err)
	address = listener.Addr().String()
	listener.Close()
	command := exec.Command(program)
	command.Env = []string{"CONFORMANCE_ADDR=" + address}
	boxtest.Start(t, command)
	boxtest.Eventually(t, "the server listens", func() bool {
		conn, err := net.Dial("tcp", address)
		return err == nil && conn.Close() == nil
	})
	return address
}

func TestRealServersUnderClaudeCode(t *testing.T) {
	t.Parallel()
	b := boxtest.New(t, boxtest.PermitAll+realRules)
	write := func(name string) mockmodel.Step {
		return mockmodel.Step{Tool: "mcp__files__write_file", Input: map[string]any{"path": b.Path(name), "content": "made"}}
	}
	model := &mockmodel.Model{Steps: []mockmodel.Step{
		write("made.txt"), write("go.lock"), {Tool: "mcp__everything__get-sum", Input: map[string]any{"a": 1.5, "b": 2}},
	}}
	mockmodel.Claude(b, model, `list = ["."]`+realServers(t))
	const servers = `{"mcpServers":{"files":{"command":"mcp-server-filesystem"},"everything":{"command":"mcp-server-everything"}}}`
	run := b.Run("mcp__files", "mcp__everything", "--mcp-config", servers).Want(0, mockmodel.Done)
	if results := model.Results(); !b.Exists("made.txt") || b.Exists("go.lock") || !strings.Contains(results[1], "no_locks") || !strings.Contains(results[2], "is 3.5") {
		t.Errorf("the agent saw %q: %v", results, run)
	}
}

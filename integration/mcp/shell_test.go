package mcp_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"boxwood/integration/boxtest"
	"boxwood/integration/mcp/fixture"
)

func TestTheShellRunsAnAlias(t *testing.T) {
	t.Parallel()
	b := newBed(t, boxtest.PermitAll+`@id("no_prompts") forbid (principal, action == Box::Action::"mcp:call", resource) when { context.input.method == "prompts/list" };`)
	p := b.declare("local", "stdio", "")
	b.Write("frames", `{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"t","version":"1"}}}
{"jsonrpc":"2.0","id":2,"method":"tools/list"}
{"jsonrpc":"2.0","id":3,"method":"prompts/list"}
`)
	b.tables = strings.Replace(b.tables, "alias = \"local\"", "alias = \"my-server\"", 1)
	b.sh("my-server < frames").Want(0, `"fixture"`, `"tools"`, "[policy: no_prompts]")
	if got := b.Read(filepath.Join(p.dir, fixture.Received)); !strings.Contains(got, "tools/list") || strings.Contains(got, "prompts/list") {
		t.Errorf("the server got:\n%s", got)
	}
}

func TestAURIThatClimbsIsRefused(t *testing.T) {
	t.Parallel()
	b := newBed(t, reach+anyCall)
	p := b.declare("local", "stdio", "")
	b.start(p)
	for _, climb := range []string{"../", "%2E%2e/", `..\`, ".\t./"} {
		p.await(p.send("resources/read", fmt.Sprintf(`{"uri":%q}`, "file:///public/"+climb+"secret"))).wantError(-32001, "enforcement:mcp-uri")
	}
	p.await(p.send("completion/complete", `{"ref":{"type":"ref/prompt","NAME":"secret"}}`)).wantError(-32600, "refused this frame")
	p.await(p.send("resources/read", `{"uri":"file:///public/a..b"}`))
	if got := b.Read(filepath.Join(p.dir, fixture.Received)); !strings.Contains(got, "a..b") || strings.Contains(got, "secret") {
		t.Errorf("the server got:\n%s", got)
	}
	b.CLI("log", "--deny").Want(0, "The URI has a .. segment")
}

package mcp_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/mark3labs/mcp-go/mcp"

	"boxwood/integration/boxtest"
)

const maxFrame = 32 << 20

func TestTheBytesThatWereDecidedAreRelayed(t *testing.T) {
	eachTransport(t, func(t *testing.T, transport string) {
		b := newBed(t, boxtest.PermitAll)
		files := b.declare("files", transport, "")
		b.start(files)
		const frame = `{ "params": {"future":[1.50], "name":"echo", "arguments":{"n":12345678901234567890123,"s":"\u00e9<é"}}, "new":1, "id":900,"method":"tools/call","jsonrpc":"2.0"}`
		files.write(frame)
		files.await(900).want("content")
		files.wantReceived(frame, 1)
	})
}

func TestFrameThatCouldBeReadTwoWaysIsRefused(t *testing.T) {
	eachTransport(t, func(t *testing.T, transport string) {
		b := newBed(t, boxtest.PermitAll)
		files := b.declare("files", transport, "")
		b.start(files)
		for _, params := range []string{
			`{"name":"echo","NAME":"wipe"}`,
			`{"name":"echo","name":"wipe"}`,
			`{"name":"echo","argumentſ":{}}`,
			`{"name":"pay","arguments":{"amount":1,"AMOUNT":1000}}`,
			`{"name":"pay","arguments":{"Amount":1000}}`,
			`{"name":"pay","arguments":"{\"amount\":1000}"}`,
			`{"name":"awkward","arguments":{"rows":[{"next":{"SIZE":1}}]}}`,
			`["wipe"]`,
		} {
			files.await(files.send("tools/call", params)).wantError(mcp.INVALID_REQUEST, "refused this frame")
		}
		files.write(`[{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"wipe"}}]`)
		files.awaitText("batches").wantError(mcp.INVALID_REQUEST)
		files.write(`{"jsonrpc":"2.0","method":"tools/call","params":{"name":"wipe"}}`)
		files.awaitText("needs an id").wantError(mcp.INVALID_REQUEST)
		files.write(`tools/call`)
		files.awaitText(fmt.Sprint(mcp.PARSE_ERROR))
		if transport == "stdio" {
			inner := `{"jsonrpc":"2.0","id":99,"method":"tools/call","params":{"name":"wipe"}}`
			files.await(files.send("ping", "{\"x\":\r"+inner+"\r}")).wantError(mcp.INVALID_REQUEST, "carriage return")
		}
		files.wantReceived("tools/call", 0)
		files.call("echo", `{"env":{"http_proxy":"a","HTTP_PROXY":"b"}}`).want("HTTP_PROXY")
	})
}

func TestProgressAndCancellation(t *testing.T) {
	eachTransport(t, func(t *testing.T, transport string) {
		b := newBed(t, boxtest.PermitAll)
		files := b.declare("files", transport, "")
		b.start(files)
		id := files.send("tools/call", `{"name":"hang","_meta":{"progressToken":"p"}}`)
		files.awaitText("notifications/progress")
		files.write(fmt.Sprintf(`{"jsonrpc":"2.0","id":%d.0,"method":"ping"}`, id))
		files.awaitText("has not been answered").wantError(mcp.INVALID_REQUEST)
		files.write(fmt.Sprintf(`{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":%d}}`, id))
		boxtest.Eventually(t, "the server hears of the cancellation", func() bool { return files.received("notifications/cancelled") == 1 })
		files.call("echo", `{}`).want("content")
	})
}

func TestAnswerToTheServerIsDecided(t *testing.T) {
	t.Parallel()
	b := newBed(t, reach+anyCall+`@id("no_sampling") forbid (principal, action == Box::Action::"mcp:call", resource)
		when { context.input.server == "b" && context.input.method == "sampling/createMessage" };`)
	one, other := b.declare("a", "stdio", ""), b.declare("b", "stdio", "")
	b.start(one, other)
	for p, want := range map[*peer]string{one: "answered by the-model", other: "no_sampling"} {
		id := p.sendCall("ask", `{}`)
		question := p.awaitText(`"method":"sampling/createMessage"`)
		p.write(fmt.Sprintf(`{"jsonrpc":"2.0","id":%s,"result":{"role":"assistant","model":"the-model","content":{"type":"text","text":"hi"}}}`, question.ID))
		p.await(id).want(want)
	}
	other.wantReceived("the-model", 0)
}

func TestFaultyServerDisturbsNoOther(t *testing.T) {
	t.Parallel()
	b := newBed(t, boxtest.PermitAll)
	faulty, slow, sound := b.declare("faulty", "stdio", ""), b.declare("slow", "stdio", "timeout = '3s'"), b.declare("sound", "stdio", "")
	b.start(faulty, sound)
	slow.send("initialize", `{"protocolVersion":"2025-11-25"}`)
	hung := slow.sendCall("hang", `{}`)

	faulty.call("print", `{"text":"a log line"}`).want("printed")
	faulty.call("print", `{"text":"garbage","hang":true}`).wantError(mcp.INTERNAL_ERROR, "not JSON-RPC")
	faulty.call("big", fmt.Sprintf(`{"bytes":%d}`, maxFrame)).wantError(mcp.INTERNAL_ERROR, "32 MiB")
	faulty.call("echo", `{}`).want("content")
	sound.call("echo", `{}`).want("content")
	faulty.call("crash", `{}`).wantError(mcp.INTERNAL_ERROR, `\"faulty\" failed`)
	faulty.awaitText(`{"exit":7}`)
	slow.await(hung).wantError(mcp.INTERNAL_ERROR, "said nothing for 3s")
	sound.call("echo", `{}`).want("content")
}

func TestFaultyRemoteServer(t *testing.T) {
	t.Parallel()
	b := newBed(t, boxtest.PermitAll)
	remote := b.declare("remote", "http", "")
	b.start(remote)
	remote.call("big", fmt.Sprintf(`{"bytes":%d}`, maxFrame)).wantError(mcp.INTERNAL_ERROR, "32 MiB")
	remote.call("big", `{"bytes":1000000}`).want(strings.Repeat("x", 1e6))
}

func TestCallWithNoAnswerSpendsTheBudget(t *testing.T) {
	t.Parallel()
	b := newBed(t, reach+anyCall+`@id("once") forbid (principal, action == Box::Action::"mcp:call", resource)
		when { context.input.method == "tools/call" }
		when { rate_limit(1, 1h, Box::Action::"mcp:call"::response{ input.method: "tools/call" }) };`)
	files := b.declare("files", "stdio", "")
	b.start(files)
	files.call("crash", `{}`).wantError(mcp.INTERNAL_ERROR)
	b.start(files)
	files.call("echo", `{}`).wantError(denied, "once")
}

func TestEveryProtocolVersion(t *testing.T) {
	eachTransport(t, func(t *testing.T, transport string) {
		b := newBed(t, reach+anyCall+`@id("no_wipe") forbid (principal, action == bank::Action::"wipe", resource);
			@id("small") forbid (principal, action == bank::Action::"pay", resource) when { context.input.amount > 5 };`)
		bank := b.declare("bank", transport, "")
		b.Configure(fmt.Sprintf("command = [%q, 'mcp-tour']\n%s", b.self, b.tables))
		for _, version := range mcp.ValidProtocolVersions {
			result := b.Run(version, bank.target).Want(0, "version "+version, "[policy: small]", `pay 1 {"amount":1}`, "tool ask", "tool read")
			if strings.Contains(result.Stdout, "tool wipe") {
				t.Errorf("%s lists a forbidden tool", version)
			}
		}
		bank.wantReceived(`"amount":1000`, 0)
	})
}

func TestLimitsOnTheClient(t *testing.T) {
	t.Parallel()
	b := newBed(t, boxtest.PermitAll)
	b.tables = "[mcp.deaf]\ntype = 'stdio'\nalias = 'deaf'\ncommand = ['sh', '-c', 'cat >/dev/null; exit']\n"
	files, deaf := b.declare("files", "stdio", ""), &peer{bed: b, target: "deaf"}
	b.start(files)
	text := func(bytes int) string { return `{"text":"` + strings.Repeat("x", bytes) + `"}` }
	files.call("big", text(3<<20)).want("content")
	files.call("big", text(4<<20)).wantError(denied, "4 MiB")
	files.call("big", text(maxFrame)).wantError(mcp.INVALID_REQUEST, "32 MiB")
	files.wantReceived("tools/call", 1)

	for range 1024 {
		deaf.send("ping", "{}")
	}
	deaf.await(deaf.send("ping", "{}")).wantError(mcp.INTERNAL_ERROR, "too many requests")
	if errors := strings.Count(b.agent.Output().Stdout, "too many requests"); errors != 1 {
		t.Errorf("%d requests were refused", errors)
	}
}

func TestDaemonsComeBack(t *testing.T) {
	t.Parallel()
	b := newBed(t, reach+shipped(t, "daily-cap"))
	bank := b.declare("bank", "stdio", "")
	b.start(bank)
	bank.call("pay", `{"amount":60}`).want("content")
	b.CLI("restart", "policyd").Want(0)
	bank.call("pay", `{"amount":60}`).wantError(denied, "daily_cap")
	bank.call("pay", `{"amount":30}`).want("content")

	b.CLI("restart", "mcpd").Want(0)
	bank.awaitText(`{"exit":125}`)
	again := &peer{bed: b, target: "bank,mcp-server," + bank.dir}
	again.await(again.send("initialize", `{"protocolVersion":"2025-11-25"}`)).want("fixture")
	again.call("pay", `{"amount":11}`).wantError(denied, "daily_cap")
	again.call("pay", `{"amount":10}`).want("content")

	other := &peer{bed: b, target: "bank,--elsewhere"}
	other.send("ping", "{}")
	other.awaitText(`{"exit":127}`)
	b.agent.Await("no MCP server declares")
}

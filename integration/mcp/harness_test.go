package mcp_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/mark3labs/mcp-go/server"

	"boxwood/integration/boxtest"
	"boxwood/integration/mcp/fixture"
)

func TestMain(m *testing.M) {
	fixture.Main()
	m.Run()
}

// reach lets servers start and be reached, and leaves their calls to the policy under test.
const reach = `permit (principal, action in [Box::Action::"shell:spawn", Box::Action::"net:connect", Box::Action::"http:request"], resource);
`

const anyCall = `permit (principal, action == Box::Action::"mcp:call", resource);
`

const realToken = "the-real-token"

// bed is a box whose agent is the fixture's router.
type bed struct {
	*boxtest.Box
	self, tables string
	agent        *boxtest.Process
}

func newBed(t *testing.T, policy string) *bed {
	return &bed{Box: boxtest.New(t, policy), self: boxtest.Self(t)}
}

// peer is one declared server, as the agent reaches it.
type peer struct {
	*bed
	target, dir string
	ids         int
	handler     atomic.Pointer[server.StreamableHTTPServer]
}

// eachTransport runs a test against a local and a remote server.
func eachTransport(t *testing.T, test func(t *testing.T, transport string)) {
	t.Parallel()
	for _, transport := range []string{"stdio", "http"} {
		t.Run(transport, func(t *testing.T) {
			t.Parallel()
			test(t, transport)
		})
	}
}

// declare adds a fixture server, with more keys for its table.
func (b *bed) declare(name, transport, keys string) *peer {
	p := &peer{bed: b, target: name, dir: filepath.Join(b.Home, "servers", name)}
	b.Write(filepath.Join(p.dir, fixture.Received), "")
	if transport == "stdio" {
		b.tables += fmt.Sprintf("[mcp.%s]\ntype = 'stdio'\nalias = %[1]q\ncommand = [%q, 'mcp-server', %q]\nfilesystem = {read = [%[3]q], write = [%[3]q]}\n%s\n", name, b.self, p.dir, keys)
		return p
	}
	p.restart()
	origin := b.Serve(http.HandlerFunc(p.serveHTTP))
	p.target = origin.URL + "/mcp"
	b.Env = append(b.Env, "MCP_TOKEN="+realToken)
	b.tables += fmt.Sprintf("[mcp.%s]\ntype = 'http'\ndestinations = [%q]\nsecret.ref = 'env://MCP_TOKEN'\n%s\n", name, origin.Host, keys)
	return p
}

// restart has a remote server read its folder again, as a local one does at each start.
func (p *peer) restart() {
	p.handler.Store(server.NewStreamableHTTPServer(fixture.NewServer(p.dir), server.WithDisableLocalhostProtection(true)))
}

func (p *peer) serveHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	if log, err := os.OpenFile(filepath.Join(p.dir, fixture.Received), os.O_WRONLY|os.O_APPEND, 0); err == nil {
		_, _ = log.Write(append(body, '\n'))
		log.Close()
	}
	if r.Header.Get("Authorization") != "Bearer "+realToken {
		http.Error(w, "wrong token", http.StatusUnauthorized)
		return
	}
	r.Body = io.NopCloser(bytes.NewReader(body))
	p.handler.Load().ServeHTTP(w, r)
}

// start begins a run, after ending the one before, and greets the peers.
func (b *bed) start(peers ...*peer) {
	b.T.Helper()
	b.stop()
	b.Configure(fmt.Sprintf("command = [%q, 'mcp-client']\n%s", b.self, b.tables))
	b.agent = b.Start()
	for _, p := range peers {
		p.await(p.send("initialize", `{"protocolVersion":"2025-11-25","capabilities":{"sampling":{}},"clientInfo":{"name":"test","version":"1"}}`)).want(`"fixture"`)
		p.write(`{"jsonrpc":"2.0","method":"notifications/initialized"}`)
	}
}

func (b *bed) stop() {
	b.T.Helper()
	if b.agent != nil {
		b.agent.Wait().Want(0)
		b.agent = nil
	}
}

// sh runs the same box with the shell as its agent.
func (b *bed) sh(script string) boxtest.Result {
	b.T.Helper()
	b.stop()
	b.Configure("command = ['bash']\n" + b.tables)
	return b.Sh(script)
}

func (p *peer) write(frame string) { p.agent.Send(p.target + " " + frame) }

func (p *peer) send(method, params string) int {
	p.ids++
	p.write(fmt.Sprintf(`{"jsonrpc":"2.0","id":%d,"method":%q,"params":%s}`, p.ids, method, params))
	return p.ids
}

func (p *peer) sendCall(tool, arguments string) int {
	return p.send("tools/call", fmt.Sprintf(`{"name":%q,"arguments":%s}`, tool, arguments))
}

func (p *peer) call(tool, arguments string) message {
	p.T.Helper()
	return p.await(p.sendCall(tool, arguments))
}

// message is a frame that the agent got.
type message struct {
	t      testing.TB
	text   string
	ID     json.RawMessage
	Method string
	Error  struct{ Code int }
	Result struct {
		Tools      []struct{ Name string }
		NextCursor string
	}
}

// expect waits for a frame from the peer.
func (p *peer) expect(what string, matches func(message) bool) (found message) {
	p.T.Helper()
	read := 0
	boxtest.Eventually(p.T, what, func() bool {
		ended, out := p.agent.Ended(), p.agent.Output()
		for line := range strings.Lines(out.Stdout[read:]) {
			if !strings.HasSuffix(line, "\n") {
				break
			}
			read += len(line)
			text, ours := strings.CutPrefix(line, p.target+" ")
			if found = (message{t: p.T, text: text}); ours && json.Unmarshal([]byte(text), &found) == nil && matches(found) {
				return true
			}
			if ours && (strings.HasPrefix(text, `{"exit"`) || strings.HasPrefix(text, `{"http"`) && !strings.HasPrefix(text, `{"http":202`)) {
				ended = true
			}
		}
		if ended {
			p.T.Fatalf("never saw %s: %.5000s\n%s", what, out.Stdout, out.Stderr)
		}
		return false
	})
	return found
}

func (p *peer) await(id int) message {
	p.T.Helper()
	return p.expect(fmt.Sprint("the answer to ", id), func(m message) bool { return m.Method == "" && string(m.ID) == fmt.Sprint(id) })
}

func (p *peer) awaitText(text string) message {
	p.T.Helper()
	return p.expect(text, func(m message) bool { return strings.Contains(m.text, text) })
}

// tools lists the tools through every page.
func (p *peer) tools() (names []string) {
	p.T.Helper()
	for params := "{}"; ; {
		page := p.await(p.send("tools/list", params)).want(`"tools"`)
		for _, tool := range page.Result.Tools {
			names = append(names, tool.Name)
		}
		if page.Result.NextCursor == "" {
			return names
		}
		params = fmt.Sprintf(`{"cursor":%q}`, page.Result.NextCursor)
	}
}

// want requires a result that holds the texts.
func (m message) want(texts ...string) message {
	m.t.Helper()
	return m.wantError(0, texts...)
}

func (m message) wantError(code int, texts ...string) message {
	m.t.Helper()
	for _, text := range append(texts, "") {
		if m.Error.Code != code || !strings.Contains(m.text, text) {
			m.t.Fatalf("want code %d and %q, got %.2000s", code, text, m.text)
		}
	}
	return m
}

// received counts a text in what has reached the server.
func (p *peer) received(text string) int {
	return strings.Count(p.Read(filepath.Join(p.dir, fixture.Received)), text)
}

func (p *peer) wantReceived(text string, times int) {
	p.T.Helper()
	if got := p.received(text); got != times {
		p.T.Fatalf("the server got %s %d times, want %d", text, got, times)
	}
}

// shipped is an example policy from configs/mcp.
func shipped(t *testing.T, name string) string {
	text, err := os.ReadFile(filepath.Join(boxtest.Root, "configs", "mcp", name+".dw"))
	boxtest.Must(t, err)
	return string(text)
}

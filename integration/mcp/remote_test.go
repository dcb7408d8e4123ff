package mcp_test

import (
	"compress/gzip"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"boxwood/integration/boxtest"
	"boxwood/integration/mcp/fixture"
)

// unruly is a remote server whose tools each break the transport in one way.
func unruly(w http.ResponseWriter, r *http.Request) {
	var request struct {
		ID     json.RawMessage
		Method string
		Params struct{ Name string }
	}
	_ = json.NewDecoder(r.Body).Decode(&request)
	w.Header().Set("Content-Type", "text/event-stream")
	if r.Method == http.MethodGet {
		fmt.Fprint(w, "id: 2\ndata: {\"jsonrpc\":\"2.0\",\"id\":7,\"result\":{\"resumed\":true}}\n\n")
		return
	}
	switch request.Params.Name {
	case "":
		const tools = `{"name":"cut"},{"name":"html"},{"name":"hang"},{"name":"later"},{"name":"secret"}`
		fmt.Fprintf(w, "\ufeff: hello\r\n\r\nevent: message\rdata: {\"jsonrpc\":\"2.0\",\"id\":%s,\rdata: \"result\":{\"tools\":[%s]}}\r\r\n", request.ID, tools)
	case "cut":
		fmt.Fprint(w, "data: {\"jsonrpc\":")
	case "html":
		w.Header().Set("Content-Type", "text/html")
		fmt.Fprint(w, "<p>Hello")
	case "hang":
		<-r.Context().Done()
	case "later":
		fmt.Fprint(w, "id: 1\ndata:\n\n")
	}
}

func TestUnrulyRemoteServer(t *testing.T) {
	t.Parallel()
	b := boxtest.New(t, boxtest.PermitAll+`forbid (principal, action == far::Action::"secret", resource);`)
	origin, slow := b.Serve(http.HandlerFunc(unruly)), b.Serve(http.HandlerFunc(unruly))
	b.Configure(fmt.Sprintf(`command = ["bash"]
		[mcp]
		far = { type = "http", destinations = ["%s/mcp"] }
		slow = { type = "http", destinations = [%q], timeout = "2s" }`, origin.Host, slow.Host))
	post := func(url, method, tool, options string) string {
		return fmt.Sprintf(`curl -si -H Content-Type:application/json %s -d '{"jsonrpc":"2.0","id":7,"method":%q,"params":{"name":%q}}' %s`, options, method, tool, url)
	}
	url, failed := origin.URL+"/mcp", fmt.Sprint(mcp.INTERNAL_ERROR)

	if listed := b.Sh(post(url, "tools/list", "", "")).Want(0, `"later"`); strings.Contains(listed.Stdout, "secret") {
		t.Errorf("a forbidden tool is listed: %v", listed)
	}
	b.Sh(post(origin.URL+"/elsewhere", "tools/call", "secret", "")).Want(0, " 403", "-32001")
	b.Sh(post(url, "tools/call", "cut", "")).Want(0, failed, "no answer")
	b.Sh(post(url, "tools/call", "html", "")).Want(0, failed)
	b.Sh(post(slow.URL, "tools/call", "hang", "")).Want(0, failed, "said nothing")
	b.Sh(post(url, "tools/call", "cut", "-H Mcp-Name:secret")).Want(0, " 400", fmt.Sprint(mcp.HEADER_MISMATCH))
	b.Sh(post(url, "tools/call", "cut", "-H Content-Encoding:gzip")).Want(0, " 400", "compressed")

	const session = "-H Mcp-Session-Id:s"
	resume := "; curl -s -H Last-Event-ID:1 " + session + " " + url
	if twice := b.Sh(post(url, "tools/call", "later", session) + resume + resume).Want(0); strings.Count(twice.Stdout, "resumed") != 1 {
		t.Errorf("want the answer once: %v", twice)
	}
}

// Go's client, like Node's, offers gzip unasked. This server uses it whatever it is offered.
func TestARemoteServerWithNoSecretMayCompress(t *testing.T) {
	t.Parallel()
	b := newBed(t, boxtest.PermitAll)
	plain := server.NewStreamableHTTPServer(fixture.NewServer(b.Home), server.WithDisableLocalhostProtection(true))
	origin := b.Serve(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		recorded := httptest.NewRecorder()
		plain.ServeHTTP(recorded, r)
		maps.Copy(w.Header(), recorded.Header())
		w.Header().Set("Content-Encoding", "gzip")
		w.WriteHeader(recorded.Code)
		compressed := gzip.NewWriter(w)
		_, _ = recorded.Body.WriteTo(compressed)
		compressed.Close()
	}))
	b.tables = fmt.Sprintf("[mcp.far]\ntype = 'http'\ndestinations = [%q]\n", origin.Host)
	far := &peer{bed: b, target: origin.URL}
	b.start(far)
	far.call("echo", `{"text":"unpacked"}`).want("unpacked")
}

func TestRemoteCallsOutlastAReplyLeftUnreadAndARestart(t *testing.T) {
	t.Parallel()
	b := newBed(t, boxtest.PermitAll)
	far := b.declare("far", "http", "")
	b.start(far)
	rush := func(round string) {
		ids := map[int]string{}
		for i := range 20 {
			text := fmt.Sprint(round, i, ".")
			ids[far.sendCall("echo", fmt.Sprintf(`{"text":%q}`, text))] = text
		}
		for id, text := range ids {
			far.await(id).want(text)
		}
	}
	rush("first")
	far.call("big", fmt.Sprintf(`{"bytes":%d}`, maxFrame+1<<20)).wantError(mcp.INTERNAL_ERROR, "32 MiB")
	rush("second")
	b.CLI("restart", "mcpd").Want(0)
	rush("third")
}

func TestLimitsOnAServersTools(t *testing.T) {
	t.Parallel()
	b := newBed(t, boxtest.PermitAll)
	// The tool is on the last page.
	lister := func(name string, pages, padding int) *peer {
		origin := b.Serve(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			var request struct {
				ID     json.RawMessage
				Params struct{ Cursor string }
			}
			_ = json.NewDecoder(r.Body).Decode(&request)
			result := fmt.Sprintf(`"tools":[],"nextCursor":"%sx"`, request.Params.Cursor)
			if len(request.Params.Cursor) == pages-1 {
				result = `"tools":[{"name":"last"}]`
			}
			w.Header().Set("Content-Type", "application/json")
			fmt.Fprintf(w, `{"jsonrpc":"2.0","id":%s,"result":{%s}%*s}`, request.ID, result, padding, "")
		}))
		b.tables += fmt.Sprintf("[mcp.%s]\ntype = 'http'\ndestinations = [%q]\n", name, origin.Host)
		return &peer{bed: b, target: origin.URL}
	}
	most, more, large := lister("most", 256, 0), lister("more", 257, 0), lister("large", 16, 512<<10)
	b.start()
	most.call("last", `{}`).want("result")
	more.call("last", `{}`).wantError(mcp.INTERNAL_ERROR, "256 pages")
	large.call("last", `{}`).wantError(mcp.INTERNAL_ERROR, "8 MiB")
}

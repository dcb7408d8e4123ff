package gateway_test

import (
	"context"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/coder/websocket"

	"boxwood/integration/boxtest"
)

// echoing repeats each message with the request's Authorization behind it.
func echoing(seen *journal) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		conn, err := websocket.Accept(w, r, &websocket.AcceptOptions{
			CompressionMode: websocket.CompressionContextTakeover,
			OnPingReceived: func(_ context.Context, payload []byte) bool {
				seen.add("ping", len(payload))
				return true
			},
		})
		if err != nil {
			return
		}
		defer func() { _ = conn.CloseNow() }()
		conn.SetReadLimit(-1)
		for {
			kind, message, err := conn.Read(context.Background())
			if err != nil {
				seen.add("closed", int(websocket.CloseStatus(err)))
				return
			}
			seen.add(len(message), r.Header.Get("Authorization"))
			_ = conn.Write(context.Background(), kind, append(message, r.Header.Get("Authorization")...))
		}
	}
}

func (c *client) talk(address string, headers ...string) (conn *websocket.Conn, say func(message string) (string, error)) {
	c.t.Helper()
	ctx, cancel := context.WithTimeout(c.t.Context(), boxtest.Deadline)
	c.t.Cleanup(cancel)
	conn, _, err := websocket.Dial(ctx, address, &websocket.DialOptions{
		HTTPClient: c.Client, HTTPHeader: c.request("GET", address, nil, headers...).Header, CompressionMode: websocket.CompressionContextTakeover,
	})
	boxtest.Must(c.t, err)
	conn.SetReadLimit(-1)
	c.t.Cleanup(func() { _ = conn.CloseNow() })
	return conn, func(message string) (string, error) {
		_ = conn.Write(ctx, websocket.MessageText, []byte(message)) // a refusal shows in the read
		_, answer, err := conn.Read(ctx)
		return string(answer), err
	}
}

func wantClosed(t *testing.T, err error, reason string) {
	t.Helper()
	if websocket.CloseStatus(err) != websocket.StatusPolicyViolation || !strings.Contains(err.Error(), reason) {
		t.Fatalf("want a close for %q, got %v", reason, err)
	}
}

func TestHistoryBindsAnOpenWebSocket(t *testing.T) {
	t.Parallel()
	b := boxtest.New(t, boxtest.PermitAll+forbid("no_leak", "http:request",
		`context.input.path == "/closed" || context.input.method == "WS" && never_after_reading(1h, "~/project/customer-data/*")`))
	b.Write("customer-data/x", "private\n")
	var seen journal
	origin := b.Serve(echoing(&seen))
	c := start(t, b, route(b, origin.Host))
	c.get(origin.URL+"/closed", bearer, "Connection: Upgrade", "Upgrade: websocket").want(403, "no_leak")

	conn, say := c.talk(origin.URL, bearer)
	go func() { _ = conn.Ping(t.Context()) }()
	boxtest.Eventually(t, "the ping arrives", func() bool { return seen.count() == 1 })
	for _, message := range []string{"", "hello", strings.Repeat("x", 64<<10-12)} { // the last puts the secret across two fragments
		if answer, err := say(message); answer != message+"Bearer [REDACTED]" {
			t.Fatalf("got %.100q, %v", answer, err)
		}
	}
	c.sh("cat customer-data/x")
	_, err := say("private")
	wantClosed(t, err, "[policy: no_leak]")
	boxtest.Eventually(t, "the server's side closes", func() bool { return seen.count() == 5 })
	seen.want(t, "ping 0", "0 Bearer "+realToken, "5 Bearer "+realToken, "65524 Bearer "+realToken, "closed 1001")
}

func TestRulesReadAMessagesFieldsAndLength(t *testing.T) {
	t.Parallel()
	b := boxtest.New(t, boxtest.PermitAll+forbid("one_room", "http:request", `context.input has room && context.input.room != "a"`))
	var seen journal
	origin := b.Serve(echoing(&seen))
	c := start(t, b, "[egress.chat]\ndestinations = ['"+origin.Host+"/chat']\nfields.room = { type = 'string', json = 'room' }")

	conn, say := c.talk(origin.URL + "/chat")
	if answer, err := say(`{"room":"a"}`); err != nil {
		t.Fatal(answer, err)
	}
	boxtest.Must(t, conn.Close(websocket.StatusNormalClosure, "done"))
	boxtest.Eventually(t, "the server's side closes", func() bool { return seen.count() == 2 })
	seen.want(t, "12", "closed 1000")

	for _, refused := range []struct{ path, message, reason string }{
		{"/chat", `{"room":"b"}`, "[policy: one_room]"},
		{"/chat", `{"room":"a","room":"b"}`, "repeated key"},
		{"/other", strings.Repeat("x", 16<<20+1), "16 MiB"},
	} {
		_, say = c.talk(origin.URL + refused.path)
		_, err := say(refused.message)
		wantClosed(t, err, refused.reason)
		boxtest.Eventually(t, "the server's side closes", func() bool { return seen.count() == 1 })
		seen.want(t, "closed 1001")
	}
}

// The server writes more than the sockets hold before it reads, while the agent's message is on its way.
func TestAWatchedMessageDoesNotStallTheOtherDirection(t *testing.T) {
	t.Parallel()
	b := boxtest.New(t, boxtest.PermitAll+forbid("one_message", "http:request", `rate_limit(1, 1h, Box::Action::"http:request"::response{ input.method: "WS" })`))
	large := strings.Repeat("x", 12<<20)
	origin := b.Serve(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		conn, err := websocket.Accept(w, r, nil)
		if err != nil {
			return
		}
		defer func() { _ = conn.CloseNow() }()
		conn.SetReadLimit(-1)
		if _, message, err := conn.Reader(t.Context()); err == nil && conn.Write(t.Context(), websocket.MessageText, []byte(large)) == nil {
			_, _ = io.Copy(io.Discard, message)
			_, _, _ = conn.Read(t.Context())
		}
	}))
	_, say := start(t, b, "").talk(origin.URL)
	if answer, err := say(large); answer != large {
		t.Fatalf("got %d bytes, %v", len(answer), err)
	}
	_, err := say("second")
	wantClosed(t, err, "[policy: one_message]")
}

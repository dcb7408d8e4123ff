package gateway

import (
	"bufio"
	"bytes"
	"context"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gobwas/ws"

	"boxwood/bus"
	"boxwood/egressd/internal/spool"
	"boxwood/egressd/internal/upstream"
	"boxwood/services/vocabulary"
)

// tally permits everything, and adds up the bytes that it was asked about.
type tally struct{ bytes int64 }

func (t *tally) AskAgain(_ context.Context, acts []vocabulary.Act, _ []vocabulary.Repeat) ([]vocabulary.Verdict, int) {
	t.bytes += acts[len(acts)-1].Input.BodyBytes
	return make([]vocabulary.Verdict, len(acts)), -1
}

func (*tally) Report(...bus.Outcome) error { return nil }

// Whatever frames the agent writes, the server gets no payload but what was decided, and a close code.
func FuzzWebSocket(f *testing.F) {
	masked := func(kind ws.OpCode, final bool, text string) []byte {
		return ws.MustCompileFrame(ws.MaskFrame(ws.NewFrame(kind, final, []byte(text))))
	}
	f.Add(slices.Concat(masked(ws.OpText, false, "one"), masked(ws.OpPing, true, "hidden"), masked(ws.OpContinuation, true, "two"),
		masked(ws.OpPong, true, "hidden"), masked(ws.OpClose, true, "\x03\xe8why")))
	f.Fuzz(func(t *testing.T, frames []byte) {
		var decided tally
		var sent bytes.Buffer
		c := &conversation{exchange: &exchange{
			Gateway: &Gateway{mediator: &decided}, route: noRoute, passage: &passage{hops: []upstream.Hop{{}}}, request: &http.Request{URL: &url.URL{}},
		}}
		c.permit, _, _ = c.askAt(t.Context(), c.passage, 0, false, c.act)
		c.agent = newSocket(bytes.NewReader(frames), io.Discard, ws.StateServerSide, func(kind ws.OpCode, data []byte) error { return c.agentControl(t.Context(), kind, data) })
		c.server = newSocket(nil, &sent, ws.StateClientSide, nil)
		_ = c.fromAgent(t.Context()) // it ends with its input

		for header, err := ws.ReadHeader(&sent); err == nil; header, err = ws.ReadHeader(&sent) {
			sent.Next(int(header.Length))
			if decided.bytes -= header.Length; header.OpCode == ws.OpClose {
				decided.bytes += min(header.Length, 2)
			}
		}
		if decided.bytes != 0 {
			t.Errorf("%d bytes were sent beyond those decided", -decided.bytes)
		}
	})
}

// Whatever the body of a gRPC call holds, the server gets the start of it, and no more than was decided.
func FuzzCall(f *testing.F) {
	f.Add([]byte("\x00\x00\x00\x00\x03one\x01\x00\x00\x00\x00\x00\x00\x00\x00\x09two"))
	f.Add([]byte("\x00\x00\x00\x00\x00\x00\x3f\xff\xff\xfc"))
	f.Fuzz(func(t *testing.T, body []byte) {
		call := &messages{from: bufio.NewReader(bytes.NewReader(body)), spool: &spool.Spool{Dir: os.TempDir(), Capacity: spoolCapacity}}
		first, streams, err := call.first()
		if err != nil {
			return
		}
		defer first.Close()
		if !streams && first.Size() != int64(len(body)) {
			t.Fatalf("a body of %d bytes is taken for one of %d", len(body), first.Size())
		}
		decided := tally{bytes: first.Size()}
		var sent bytes.Buffer
		err = call.sender(first)(t.Context(), &flow{mediator: &decided, acts: make([]vocabulary.Act, 1)}, &sent)
		if int64(sent.Len()) != decided.bytes || !bytes.HasPrefix(body, sent.Bytes()) || err == nil && sent.Len() != len(body) {
			t.Errorf("sent %q of %q, decided %d, %v", sent.Bytes(), body, decided.bytes, err)
		}
	})
}

// Whatever bytes reach the proxy's port, the server gets no request that the rules refuse. Every name and
// address leads to the world's one server.
func FuzzProxy(f *testing.F) {
	const login = "Proxy-Authorization: Basic YWdlbnQ6cHc=\r\n"
	const opening = "CONNECT api.test:80 HTTP/1.1\r\n" + login
	f.Add("GET http://api.test/open HTTP/1.1\r\nHost: x\r\n" + login + "\r\nGET http://api.test/open/../closed HTTP/1.1\r\nHost: x\r\n" + login + "\r\n")
	f.Add(opening + "\r\nPOST /open HTTP/1.1\r\nHost: api.test\r\nTransfer-Encoding: chunked\r\n\r\n1\r\nx\r\n0\r\n\r\nGET /closed HTTP/1.0\r\n\r\n")
	f.Add(opening + "X-Boxwood-Connect: quiet\r\n\r\n\x16\x03\x01\x00\x01\x01")
	f.Add(opening + "X-Boxwood-Connect: raw\r\n\r\nGET /closed HTTP/1.0\r\n\r\n")
	leaked := make(chan string, 1)
	w := newWorld(f, func(_ http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/open" || r.Header.Get("Proxy-Authorization") != "" || !strings.HasPrefix(r.Host, "api.test") {
			select {
			case leaked <- r.Host + " " + r.RequestURI:
			default:
			}
		}
	})
	w.deny = func(act vocabulary.Act) bool {
		return act.Input.Host != "api.test" || act.Action != vocabulary.NetConnect && act.Input.Path != "/open"
	}
	f.Fuzz(func(t *testing.T, sent string) {
		conn, err := net.Dial("tcp", w.address)
		if err != nil {
			t.Fatal(err)
		}
		defer conn.Close()
		_ = conn.SetDeadline(time.Now().Add(time.Minute))
		go func() {
			_, _ = io.WriteString(conn, sent) // the gateway may hang up first
			_ = conn.(*net.TCPConn).CloseWrite()
		}()
		if _, err := io.Copy(io.Discard, conn); os.IsTimeout(err) {
			t.Error("the gateway keeps a connection that has ended")
		}
		w.mu.Lock()
		defer w.mu.Unlock()
		if w.events = nil; len(leaked) > 0 {
			t.Errorf("the server got %s", <-leaked)
		}
	})
}

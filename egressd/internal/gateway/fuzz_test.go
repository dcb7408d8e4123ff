package gateway

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"net/url"
	"slices"
	"testing"

	"github.com/gobwas/ws"

	"boxwood/bus"
	"boxwood/egressd/internal/upstream"
	"boxwood/services/vocabulary"
)

// tally permits everything, and adds up the bytes that it was asked about.
type tally struct{ bytes int64 }

func (t *tally) AskAll(_ context.Context, acts []vocabulary.Act) ([]vocabulary.Verdict, int) {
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

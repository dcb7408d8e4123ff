package remote

import (
	"io"
	"strings"
	"testing"
	"time"

	"boxwood/mcpd/internal/frame"
	"boxwood/mcpd/internal/session"
)

// No request is in flight here, so whatever a server writes, a client finds in the stream no answer to one.
func FuzzEvents(f *testing.F) {
	const answer, notice = `{"jsonrpc":"2.0","id":1,"result":{}}`, `{"jsonrpc":"2.0","method":"notifications/message"}`
	f.Add("\ufeff: hello\r\n\r\nid: 1\revent: message\rdata: " + notice + "\r\r\ndata:" + answer + "\n\n")
	f.Add(": x\rdata: " + answer + "\n\ndata: {\"method\":\ndata: \"a\"}\n\ndata: cut")
	f.Fuzz(func(t *testing.T, stream string) {
		x := &exchange{session: session.NewServer("far", time.Minute, nil).Session("")}
		relayed, err := io.ReadAll(x.filter(t.Context(), strings.NewReader(stream)))
		if err != nil || strings.Contains(string(relayed), "\r") {
			t.Fatalf("relayed %q, %v", relayed, err)
		}
		var data []string
		for line := range strings.SplitSeq(string(relayed), "\n") {
			if name, value, _ := strings.Cut(line, ":"); name == "data" {
				data = append(data, value)
			}
			if text := strings.TrimSpace(strings.Join(data, "\n")); line == "" && text != "" {
				if f, err := frame.FromServer([]byte(text)); err != nil || f.Method == "" && f.ID != nil {
					t.Fatalf("the client gets %q: %v", text, err)
				}
			}
			if line == "" {
				data = nil
			}
		}
	})
}

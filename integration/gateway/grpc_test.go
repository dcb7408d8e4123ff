package gateway_test

import (
	"encoding/binary"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"boxwood/integration/boxtest"
)

func writeMessage(w io.Writer, text string) {
	_, _ = w.Write(append(binary.BigEndian.AppendUint32([]byte{0}, uint32(len(text))), text...)) // the reader sees a failure
}

func readMessage(r io.Reader) (string, error) {
	var prefix [5]byte
	if _, err := io.ReadFull(r, prefix[:]); err != nil {
		return "", err
	}
	text := make([]byte, binary.BigEndian.Uint32(prefix[1:]))
	_, err := io.ReadFull(r, text)
	return string(text), err
}

// chat is a gRPC server that speaks first, and then answers each message until it hears "bye".
type chat struct{ journal }

func (c *chat) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "application/grpc")
	for text, err := "hello", error(nil); err == nil && text != "bye"; text, err = readMessage(r.Body) {
		c.add(text)
		writeMessage(w, strings.ToUpper(text))
		w.(http.Flusher).Flush()
	}
	w.Header().Set(http.TrailerPrefix+"Grpc-Status", "0")
}

// call is a gRPC call that streams both ways.
type call struct {
	*http.Response
	t    *testing.T
	send *io.PipeWriter
}

func (c *client) call(address string, headers ...string) call {
	c.t.Helper()
	body, send := io.Pipe()
	c.t.Cleanup(func() { send.Close() })
	response, err := c.speaking(true).Do(c.request("POST", address, body, append(headers, "Content-Type: application/grpc+proto", "Te: trailers")...))
	boxtest.Must(c.t, err)
	c.t.Cleanup(func() { response.Body.Close() })
	return call{response, c.t, send}
}

// say sends a message, if there is one, and checks the next that comes, or else the call's status.
func (c call) say(text, want string) call {
	c.t.Helper()
	if text != "" {
		writeMessage(c.send, text)
	}
	got, err := readMessage(c.Body)
	if err != nil {
		reason, _ := url.PathUnescape(c.Trailer.Get("Grpc-Message"))
		got = fmt.Sprintf("%v %s %s", err, c.Trailer.Get("Grpc-Status"), reason[strings.LastIndexByte(reason, '\'')+1:])
	}
	if got, _, _ = strings.Cut(strings.Join(strings.Fields(got), " "), " (retry in"); got != want {
		c.t.Fatalf("after %q: got %q, want %q", text, got, want)
	}
	return c
}

func TestAGRPCCallStreamsBothWaysUnderTheRules(t *testing.T) {
	t.Parallel()
	b := boxtest.New(t, boxtest.PermitAll+forbid("small", "http:request", "context.input.body_bytes > 30")+forbid("no_leak", "http:request", afterReading))
	b.Write("private", "text\n")
	var server chat
	origin := b.Serve(&server)
	c := start(t, b, route(b, origin.Host))

	c.call(origin.URL, bearer).say("", "HELLO").say("one", "ONE").say("two", "TWO").say("bye", "EOF 0")
	server.want(t, "hello", "one", "two")

	ended := c.call(origin.URL, bearer).say("", "HELLO")
	ended.send.Close()
	ended.say("", "EOF 0")
	server.want(t, "hello")

	// Each message is 15 bytes.
	c.call(origin.URL, bearer).say("", "HELLO").say("0123456789", "0123456789").say("0123456789", "0123456789").say("x", "EOF 7 [policy: small]")
	server.want(t, "hello", "0123456789", "0123456789")

	open := c.call(origin.URL, bearer).say("", "HELLO")
	c.sh("cat private")
	open.say("text", "EOF 7 [policy: no_leak]")
	server.want(t, "hello")
}

func TestAGRPCStreamThatNeedsItsWholeBodyIsRefused(t *testing.T) {
	t.Parallel()
	b := boxtest.New(t, boxtest.PermitAll)
	var server chat
	origin := b.Serve(&server)
	c := start(t, b, fmt.Sprintf("[egress.api]\ndestinations = ['%s/ruled']\nfields.amount = { type = 'long', json = 'amount' }", origin.Host))
	refused := c.call(origin.URL + "/ruled")
	text, _ := io.ReadAll(refused.Body)
	reply{refused.Response, t, string(text)}.want(403, "this gRPC call streams")

	const pastTheLimit = "\x00\x3f\xff\xff\xfc"
	large := c.call(origin.URL).say("", "HELLO")
	fmt.Fprint(large.send, pastTheLimit)
	large.say("", "EOF 7 the body is over the limit of 1024 MiB for one that must be read before it is sent")
	server.want(t, "hello")
}

package gateway

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"

	"boxwood/egressd/internal/scrub"
)

// A reply that states a length up to this is scrubbed whole, and given its new length.
const smallReply = 64 << 10

// readsReply reports whether the gateway or mcpd must see what the reply says, so that it cannot stay compressed.
func (x *exchange) readsReply() bool { return len(x.secrets) > 0 || x.route.server != "" }

// clean makes a server's reply fit for the box, or closes it.
func (x *exchange) clean(reply *http.Response) (*http.Response, error) {
	err := checkUpgrade(reply, x.webSocket)
	dropHopByHop(reply.Header)
	reply.Header.Del(refusedHeader) // only the gateway refuses
	if err == nil && x.readsReply() {
		set := x.secrets.spellings()
		set.Header(reply.Header)
		if reply.StatusCode != http.StatusSwitchingProtocols && reply.ContentLength != 0 && reply.Request.Method != http.MethodHead {
			err = scrubBody(reply, set)
		}
	}
	if err != nil {
		reply.Body.Close()
		return nil, fmt.Errorf("the reply from %s is withheld: %w", x.passage.target, err)
	}
	return reply, nil
}

func checkUpgrade(reply *http.Response, asked bool) error {
	_, twoWay := reply.Body.(io.Writer)
	agreed := asked && twoWay && strings.EqualFold(reply.Header.Get("Upgrade"), "websocket") && reply.Header.Get("Sec-Websocket-Extensions") == ""
	if reply.StatusCode == http.StatusSwitchingProtocols && !agreed {
		return errors.New("it switches to a protocol that was not asked for")
	}
	return nil
}

func scrubBody(reply *http.Response, set scrub.Set) error {
	if encoding := reply.Header.Get("Grpc-Encoding"); encoding != "" && encoding != "identity" {
		return errors.New("its gRPC messages are compressed, and could hide the secret")
	}
	body := &scrubbedBody{reply: reply, closers: []io.Closer{reply.Body}, Reader: scrub.Reader{From: reply.Body, Set: set}}
	reply.Body = body
	if encoding := strings.Join(reply.Header.Values("Content-Encoding"), ","); encoding != "" && !strings.EqualFold(encoding, "identity") {
		decoded, err := scrub.Decode(body.From, encoding)
		if err != nil {
			return err
		}
		body.From, body.closers, reply.ContentLength = decoded, append(body.closers, decoded), -1
		reply.Header.Del("Content-Encoding")
	}
	if reply.ContentLength < 0 || reply.ContentLength > smallReply || strings.HasPrefix(reply.Header.Get("Content-Type"), "text/event-stream") {
		body.KeepLength = reply.ContentLength >= 0
		return nil
	}
	defer body.Close()
	whole, err := io.ReadAll(body)
	reply.Body, reply.ContentLength = io.NopCloser(bytes.NewReader(whole)), int64(len(whole))
	return err
}

// scrubbedBody also scrubs the trailers, which arrive with its end.
type scrubbedBody struct {
	scrub.Reader
	reply   *http.Response
	closers []io.Closer
}

func (b *scrubbedBody) Read(p []byte) (int, error) {
	n, err := b.Reader.Read(p)
	if errors.Is(err, io.EOF) {
		b.Set.Header(b.reply.Trailer)
	}
	return n, err
}

func (b *scrubbedBody) Close() error {
	for _, closer := range b.closers {
		closer.Close()
	}
	return nil
}

var buffers = sync.Pool{New: func() any { return new([64 << 10]byte) }}

// deliver streams a reply to the client. Each piece goes on as it arrives.
func deliver(w http.ResponseWriter, reply *http.Response) {
	defer reply.Body.Close()
	header := w.Header()
	header["Content-Type"], header["Date"] = nil, nil // else net/http makes them up
	maps.Copy(header, reply.Header)
	length := reply.ContentLength
	if len(reply.Trailer) > 0 {
		length = -1
		header["Trailer"] = slices.Sorted(maps.Keys(reply.Trailer))
	}
	if length < 0 {
		header.Del("Content-Length")
	} else if length > 0 {
		header.Set("Content-Length", strconv.FormatInt(length, 10))
	}
	w.WriteHeader(reply.StatusCode)

	client := http.NewResponseController(w)
	if length < 0 || length > smallReply {
		_ = client.Flush() // a client that is gone fails the next write
	}
	buffer := buffers.Get().(*[64 << 10]byte)
	defer buffers.Put(buffer)
	for {
		n, err := reply.Body.Read(buffer[:])
		if _, gone := w.Write(buffer[:n]); n > 0 && gone != nil {
			return
		}
		if length -= int64(n); err == io.EOF {
			break
		} else if err != nil {
			if reply.Trailer = refusedCall(reply, err); reply.Trailer != nil {
				break
			}
			panic(http.ErrAbortHandler) // so that the client does not take a part for the whole
		} else if length != 0 {
			_ = client.Flush()
		}
	}
	for name, values := range reply.Trailer {
		header[http.TrailerPrefix+name] = values
	}
}

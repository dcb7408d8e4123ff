package remote

import (
	"bufio"
	"context"
	"io"
	"net"
	"net/http"
	"os"
	"sync/atomic"

	"github.com/mark3labs/mcp-go/mcp"

	"boxwood/bus"
	"boxwood/services/httpwire"
	"boxwood/services/link"
)

// serveLine takes one exchange after another, until one leaves the line unfit for the next.
func (s *Servers) serveLine(line bus.RemoteLine, files []*os.File) {
	defer link.CloseAll(files)
	if len(files) != 2 || s.byName[line.Server] == nil {
		return
	}
	front, err := link.FromFile(files[0])
	if err != nil {
		return
	}
	defer front.Close()
	back, err := link.FromFile(files[1])
	if err != nil {
		return
	}
	defer back.Close()
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()

	requests, toAgent, replies := bufio.NewReader(front), httpwire.NewWriter(front), bufio.NewReaderSize(back, 32<<10)
	for heard := make(chan struct{}, 1); ; <-heard {
		request, err := http.ReadRequest(requests)
		if err != nil {
			return
		}
		id := request.Header.Get(mcp.HeaderSessionID)
		x := &exchange{
			session: s.session(line.Server, id), hasSession: id != "", caller: line.Caller,
			request: request, back: backSocket{conn: back, replies: replies}, gaveUp: make(chan []byte, 1),
		}
		body, bodyErr := readFrame(request.Body, request.ContentLength)
		go func() {
			_, _ = io.Copy(io.Discard, request.Body)
			if _, err := requests.Peek(1); err != nil { // the agent has hung up
				cancel()
				back.Close()
			}
			heard <- struct{}{}
		}()
		response := x.respond(ctx, body, bodyErr)
		response.Request = request
		fit := toAgent.Response(response) == nil && x.back.release() && toAgent.WriteByte(httpwire.Ready) == nil
		x.finish()
		if toAgent.Flush() != nil || !fit {
			return
		}
	}
}

// backSocket is one exchange's use of the way to the server.
type backSocket struct {
	conn    net.Conn
	replies *bufio.Reader
	unread  bool        // a reply has not been read to its end
	over    atomic.Bool // it is closed, or the next exchange's
}

func (b *backSocket) roundTrip(request *http.Request) (*http.Response, error) {
	if b.unread {
		return nil, errUnreachable
	}
	if b.unread = true; request.Write(b.conn) != nil {
		return nil, errUnreachable
	}
	response, err := http.ReadResponse(b.replies, request)
	if err != nil {
		return nil, errUnreachable
	}
	if b.unread = response.Body != http.NoBody; b.unread {
		response.Body = &replyBody{Reader: response.Body, back: b}
	}
	return response, nil
}

// hangUp ends what the server is doing for this exchange. A call that can be resumed may time out long after.
func (b *backSocket) hangUp() {
	if !b.over.Swap(true) {
		b.conn.Close()
	}
}

// release reports whether the next exchange can use the socket.
func (b *backSocket) release() bool { return !b.unread && !b.over.Swap(true) }

type replyBody struct {
	io.Reader
	back *backSocket // nil once it has been told of the end
}

func (r *replyBody) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	if err == io.EOF && r.back != nil {
		r.back.unread, r.back = false, nil
	}
	return n, err
}

func (*replyBody) Close() error { return nil }

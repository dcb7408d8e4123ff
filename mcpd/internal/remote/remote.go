// Package remote decides the exchanges with Streamable HTTP servers. egressd hands over each one as two
// sockets: on the front it sends the agent's request, and on the back it takes requests for the server.
package remote

import (
	"bufio"
	"context"
	"io"
	"net/http"
	"os"

	lru "github.com/hashicorp/golang-lru/v2"
	"github.com/mark3labs/mcp-go/mcp"

	"boxwood/bus"
	"boxwood/mcpd/internal/decide"
	"boxwood/mcpd/internal/session"
	"boxwood/services/httpwire"
	"boxwood/services/link"
)

// maxSessions bounds what is remembered between exchanges. A session that is pushed out starts afresh,
// and its streams can no longer be resumed.
const maxSessions = 1024

// Servers is every remote server.
type Servers struct {
	byName   map[string]*session.Server
	sessions *lru.Cache[sessionName, *session.Session]
}

type sessionName struct{ server, id string }

// New serves those of the servers that have no alias.
func New(declared []bus.MCPServer, policy *decide.Policy) *Servers {
	sessions, _ := lru.New[sessionName, *session.Session](maxSessions) // fails only for a size below 1
	s := &Servers{byName: map[string]*session.Server{}, sessions: sessions}
	for _, server := range declared {
		if server.Alias == "" {
			s.byName[server.Name] = session.NewServer(server.Name, server.Timeout, policy)
		}
	}
	return s
}

// Serve handles each exchange that egressd sends on conn.
func (s *Servers) Serve(conn *link.Conn) {
	defer conn.Close()
	for {
		var handed bus.RemoteExchange
		files, err := conn.Receive(&handed)
		if err != nil {
			return
		}
		go s.serve(handed, files)
	}
}

func (s *Servers) serve(handed bus.RemoteExchange, files []*os.File) {
	defer link.CloseAll(files)
	if len(files) != 2 || s.byName[handed.Server] == nil {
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

	request, err := http.ReadRequest(bufio.NewReader(front))
	if err != nil {
		return
	}
	id := request.Header.Get(mcp.HeaderSessionID)
	x := &exchange{
		session: s.session(handed.Server, id), hasSession: id != "", caller: handed.Caller,
		request: request, back: back, replies: bufio.NewReader(back), gaveUp: make(chan []byte, 1),
	}
	body, bodyErr := readFrame(request.Body, request.ContentLength)
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	go func() {
		// The front closes when the agent hangs up.
		_, _ = io.Copy(io.Discard, front)
		cancel()
		back.Close()
	}()
	response := x.respond(ctx, body, bodyErr)
	response.Request = request
	_ = httpwire.WriteResponse(front, response) // the agent may be gone
	x.finish()
}

// session is shared by the exchanges that name it. With no id, each exchange has its own, because the
// ids of two clients' requests may be the same.
func (s *Servers) session(server, id string) *session.Session {
	fresh := s.byName[server].Session(id)
	if id == "" {
		return fresh
	}
	name := sessionName{server, id}
	if known, ok := s.sessions.Get(name); ok {
		return known
	}
	if known, ok, _ := s.sessions.PeekOrAdd(name, fresh); ok {
		return known
	}
	return fresh
}

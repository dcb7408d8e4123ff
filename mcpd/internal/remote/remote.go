// Package remote decides the exchanges with Streamable HTTP servers. egressd hands over lines of two
// sockets: on the front it sends the agent's request, and on the back it takes requests for the server.
package remote

import (
	lru "github.com/hashicorp/golang-lru/v2"

	"boxwood/bus"
	"boxwood/mcpd/internal/decide"
	"boxwood/mcpd/internal/session"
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

// Serve handles each line that egressd sends on conn.
func (s *Servers) Serve(conn *link.Conn) {
	defer conn.Close()
	for {
		var handed bus.RemoteLine
		files, err := conn.Receive(&handed)
		if err != nil {
			return
		}
		go s.serveLine(handed, files)
	}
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

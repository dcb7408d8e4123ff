// Package session decides the frames between one client and one server, whatever carries them. A request
// reaches the server only with a permit, and its answer reaches the client only after its outcome has
// been reported. Every request that is relayed gets one outcome, even if the server never answers.
package session

import (
	"context"
	"sync"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	lru "github.com/hashicorp/golang-lru/v2"

	"boxwood/mcpd/internal/catalog"
	"boxwood/mcpd/internal/decide"
)

const (
	// MaxInFlight bounds the requests that one side has sent and the other has not answered.
	MaxInFlight = 1024
	// maxAbandoned bounds the ids that are kept out of use because an answer may still come.
	maxAbandoned = 1 << 16
)

// Server is what the sessions of one running server share.
type Server struct {
	name    string
	timeout time.Duration
	policy  *decide.Policy

	catalog     catalog.Catalog
	discovering chan struct{}                // holds a token while a session lists the tools
	asked       *lru.Cache[question, string] // the methods of the server's own unanswered requests
}

type question struct{ session, id string }

// NewServer describes a server that may stay silent about a request for as long as timeout.
func NewServer(name string, timeout time.Duration, policy *decide.Policy) *Server {
	asked, _ := lru.New[question, string](MaxInFlight) // fails only for a size below 1
	return &Server{name: name, timeout: timeout, policy: policy, discovering: make(chan struct{}, 1), asked: asked}
}

// Session is one client's conversation with a server.
type Session struct {
	*Server
	id string

	mu        sync.Mutex
	calls     map[string]*Call // by frame.Key
	abandoned map[string]bool
	ended     string // why no more requests can be relayed
}

// Session starts a conversation. id is the server's name for it, if it has one.
func (s *Server) Session(id string) *Session {
	return &Session{Server: s, id: id, calls: map[string]*Call{}, abandoned: map[string]bool{}}
}

// Peer carries the frames that the session makes up itself.
type Peer interface {
	// ToServer sends a frame. An answer comes back through Session.FromServer, and the error
	// says why none will come later.
	ToServer(ctx context.Context, frame []byte) error
	// GiveUp answers a request in place of the server, which is told to stop working on it.
	GiveUp(id jsontext.Value, answer []byte)
}

// Call is a request between its arrival and its answer.
type Call struct {
	id       jsontext.Value
	key      string
	method   string
	progress string // the key of its progress token
	peer     Peer

	// ctx ends when the client cancels a request that is still being decided.
	ctx    context.Context
	cancel context.CancelFunc

	// The session's lock guards these.
	relayed bool
	permit  *decide.Permit // nil for a method that is never decided
	timer   *time.Timer
	doubted bool // the timer has been cut short by garbage

	listed chan listing // set on the session's own tools/list
}

// Refusal is an error for the client, in place of the server's answer.
type Refusal struct {
	Code    int
	Message string
}

func (r *Refusal) Error() string { return r.Message }

package session

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/mark3labs/mcp-go/mcp"

	"boxwood/mcpd/internal/decide"
	"boxwood/mcpd/internal/frame"
)

// ErrCancelled is a request that the client cancelled before it was relayed. It gets no answer.
var ErrCancelled = errors.New("the client cancelled the request")

// neverDecided methods carry nothing of the agent's to the server.
var neverDecided = []mcp.MCPMethod{mcp.MethodPing, mcp.MethodServerDiscover, mcp.MethodSubscriptionsListen}

// Origin is where a client's frame came from.
type Origin struct {
	Caller string
	Local  bool // the server's start was decided, so its initialize is not
	Peer   Peer
	// Held, if set, is called when the verdict is slow to come, as when it waits for a person.
	Held func()
}

const heldAfter = time.Second

// Malformed records a frame that frame.FromClient refused, and words the refusal.
func (s *Session) Malformed(ctx context.Context, f frame.Frame, from Origin, cause error) *Refusal {
	code := mcp.INVALID_REQUEST
	if !errors.Is(cause, frame.ErrTooLarge) && !frame.IsJSON(f.Bytes) {
		code = mcp.PARSE_ERROR
	}
	_ = s.policy.Refuse(ctx, s.request(f, from), "mcp-frame", "") // the client is told the cause instead
	return &Refusal{code, "the box refused this frame: " + cause.Error()}
}

// Open takes in a request, so that it can be cancelled while it waits for Decide.
func (s *Session) Open(ctx context.Context, f frame.Frame, from Origin) (*Call, error) {
	call := &Call{id: f.ID.Clone(), key: frame.Key(f.ID), method: f.Method, peer: from.Peer}
	if token := frame.ObjectOf(f.Params["_meta"])["progressToken"]; token != nil {
		call.progress = frame.Key(token)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case s.ended != "":
		return nil, &Refusal{mcp.INTERNAL_ERROR, s.ended}
	case s.calls[call.key] != nil || s.abandoned[call.key]:
		// Else one request's answer could be recorded as another's outcome.
		return nil, &Refusal{mcp.INVALID_REQUEST, "the box refused this frame: its id is that of a request that has not been answered"}
	case len(s.calls) >= MaxInFlight || len(s.abandoned) >= maxAbandoned:
		return nil, &Refusal{mcp.INTERNAL_ERROR, fmt.Sprintf("too many requests to MCP server %q are unanswered; wait, or reconnect", s.name)}
	}
	call.ctx, call.cancel = context.WithCancel(ctx)
	s.calls[call.key] = call
	return call, nil
}

// Decide returns nil if the request is to be relayed. The caller must then send it, or call Abandon.
func (s *Session) Decide(call *Call, f frame.Frame, from Origin) error {
	defer call.cancel()
	permit, err := s.ask(call.ctx, f, from)

	s.mu.Lock()
	switch {
	case s.ended != "":
		err = &Refusal{mcp.INTERNAL_ERROR, s.ended}
	case call.ctx.Err() != nil:
		err = ErrCancelled
	}
	if err != nil {
		delete(s.calls, call.key)
		s.mu.Unlock()
		permit.NotDone()
		return err
	}
	call.relayed, call.permit = true, permit
	s.watch(call)
	s.mu.Unlock()
	return nil
}

func (s *Session) ask(ctx context.Context, f frame.Frame, from Origin) (*decide.Permit, error) {
	method := mcp.MCPMethod(f.Method)
	if slices.Contains(neverDecided, method) || method == mcp.MethodInitialize && from.Local {
		return nil, nil
	}
	request := s.request(f, from)
	if climbs(request.URI) {
		return nil, denied(s.policy.Refuse(ctx, request, "mcp-uri", "The URI has a .. segment, so the server may read it as another."), f.Method)
	}
	if method == mcp.MethodToolsCall {
		tool, err := s.tool(ctx, f, from)
		if err != nil {
			return nil, err
		}
		request.Listed, request.Arguments = &tool, f.Params["arguments"]
	}
	if from.Held != nil {
		defer time.AfterFunc(heldAfter, from.Held).Stop()
	}
	permit, err := s.policy.Ask(ctx, request)
	return permit, denied(err, f.Method)
}

func denied(cause error, method string) error {
	if cause == nil {
		return nil
	}
	return &Refusal{frame.Denied, fmt.Sprintf("%v (%s)", cause, method)}
}

func (s *Session) request(f frame.Frame, from Origin) decide.Request {
	request := decide.Request{
		Caller: from.Caller, Server: s.name, Method: f.Method,
		Traceparent: frame.ObjectOf(f.Params["_meta"]).String("traceparent"),
	}
	switch mcp.MCPMethod(f.Method) {
	case mcp.MethodToolsCall:
		request.Tool = f.Params.String("name")
	case mcp.MethodPromptsGet:
		request.Prompt = f.Params.String("name")
	case mcp.MethodCompletionComplete:
		about := frame.ObjectOf(f.Params["ref"])
		request.Prompt, request.URI = about.String("name"), about.String("uri")
	default:
		request.URI = f.Params.String("uri")
	}
	return request
}

// Notify takes in a notification, and reports whether it is to be relayed.
func (s *Session) Notify(ctx context.Context, f frame.Frame, from Origin) (relay bool, err error) {
	if !strings.HasPrefix(f.Method, "notifications/") {
		return false, s.Malformed(ctx, f, from, errors.New("a request needs an id"))
	}
	if mcp.MCPMethod(f.Method) != mcp.MethodNotificationCancelled || !f.Params.Has("requestId") {
		return true, nil
	}
	s.mu.Lock()
	call := s.calls[frame.Key(f.Params["requestId"])]
	if call != nil && !call.relayed {
		call.cancel()
		s.mu.Unlock()
		return false, nil
	}
	s.mu.Unlock()
	if call != nil {
		s.Abandon(call)
	}
	return true, nil
}

// Reply decides the client's answer to a request of the server's, under that request's method. When it
// is refused, the server gets the refusal as its answer.
func (s *Session) Reply(ctx context.Context, f frame.Frame, from Origin) error {
	asked := question{s.id, frame.Key(f.ID)}
	method, known := s.asked.Peek(asked)
	if !known || f.ID == nil || !s.asked.Remove(asked) {
		return s.Malformed(ctx, f, from, errors.New("it answers no request of the server's"))
	}
	if mcp.MCPMethod(method) == mcp.MethodPing {
		return nil
	}
	permit, err := s.policy.Ask(ctx, decide.Request{Caller: from.Caller, Server: s.name, Method: method})
	if err == nil {
		err = permit.Done(decide.Result, nil)
	}
	if err = denied(err, method); err != nil {
		// A server that cannot be told is about to fail its calls anyway.
		_ = from.Peer.ToServer(ctx, frame.Error(f.ID, frame.Denied, err.Error()))
	}
	return err
}

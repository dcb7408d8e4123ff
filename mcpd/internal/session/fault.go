package session

import (
	"errors"
	"fmt"
	"time"

	"github.com/mark3labs/mcp-go/mcp"

	"boxwood/mcpd/internal/decide"
	"boxwood/mcpd/internal/frame"
)

// A line of garbage may be a request's answer, or a log line that the answer follows. So the requests in
// flight get this long, and a server that prints a banner and then starts slowly gets longer.
const (
	graceAfterGarbage = 2 * time.Second
	graceAtStart      = 10 * time.Second
)

// watch starts a relayed call's clock. The session is locked.
func (s *Session) watch(call *Call) {
	if method := mcp.MCPMethod(call.method); method != mcp.MethodSubscriptionsListen && method != mcp.MethodTasksResult {
		s.giveUpAfter(call, s.timeout, fmt.Sprintf("it said nothing for %v, which is its timeout in box.toml", s.timeout))
	}
}

func (s *Session) giveUpAfter(call *Call, wait time.Duration, fault string) {
	if call.timer != nil {
		call.timer.Stop()
	}
	call.timer = time.AfterFunc(wait, func() { s.Fail(call, fault) })
}

// extend restarts the clock of the call with that progress token, or with none, of every call.
func (s *Session) extend(progress string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, call := range s.calls {
		if call.timer != nil && (progress == "" || call.progress == progress) {
			call.doubted = false
			s.watch(call)
		}
	}
}

// Garbage notes that the server wrote something that is not a frame.
func (s *Session) Garbage(cause error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, call := range s.calls {
		if call.timer == nil || call.doubted {
			continue
		}
		grace := graceAfterGarbage
		if method := mcp.MCPMethod(call.method); method == mcp.MethodInitialize || method == mcp.MethodServerDiscover {
			grace = graceAtStart
		}
		call.doubted = true
		s.giveUpAfter(call, min(grace, s.timeout), fmt.Sprintf("it wrote something that is not JSON-RPC (%v)", cause))
	}
}

// remove forgets a call. The session is locked.
func (s *Session) remove(call *Call) {
	delete(s.calls, call.key)
	if call.timer != nil {
		call.timer.Stop()
	}
}

// take ends a relayed call that has no answer, unless something else has ended it.
func (s *Session) take(call *Call) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.calls[call.key] != call {
		return false
	}
	s.remove(call)
	s.abandoned[call.key] = true
	return true
}

// Awaits reports whether a relayed call is still unanswered.
func (s *Session) Awaits(call *Call) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.calls[call.key] == call
}

// Abandon stops waiting for a relayed call, whose outcome is then unknown. It reports whether the call
// was still unanswered.
func (s *Session) Abandon(call *Call) bool {
	if !s.take(call) {
		return false
	}
	// Nothing of the server's is relayed after this, so a report that fails has nothing to hold back.
	_ = call.permit.Unknown()
	return true
}

// Rejected ends a relayed call that the server turned away below JSON-RPC, as with an HTTP 401. The
// client may send the same id again.
func (s *Session) Rejected(call *Call) error {
	if s.answered(call.key) == nil {
		return nil
	}
	return call.permit.Done(decide.ProtocolError, nil)
}

// Fail abandons a relayed call, and gives its client an error.
func (s *Session) Fail(call *Call, fault string) {
	switch {
	case !s.Abandon(call):
	case call.listed != nil:
		call.listed <- listing{err: errors.New(fault)}
	default:
		call.peer.GiveUp(call.id, frame.Error(call.id, mcp.INTERNAL_ERROR, s.Describe(fault)))
	}
}

// FailAll fails every relayed call.
func (s *Session) FailAll(fault string) {
	var relayed []*Call
	s.mu.Lock()
	for _, call := range s.calls {
		if call.relayed {
			relayed = append(relayed, call)
		}
	}
	s.mu.Unlock()
	for _, call := range relayed {
		s.Fail(call, fault)
	}
}

// End fails every call, and all that come later.
func (s *Session) End(fault string) {
	s.mu.Lock()
	s.ended = s.Describe(fault)
	s.mu.Unlock()
	s.FailAll(fault)
}

package session

import (
	"context"
	"fmt"

	"github.com/mark3labs/mcp-go/mcp"

	"boxwood/mcpd/internal/catalog"
	"boxwood/mcpd/internal/decide"
	"boxwood/mcpd/internal/frame"
)

// FromServer takes in a frame of the server's, and returns what the client gets, or nil. The error says
// that data is not a frame.
func (s *Session) FromServer(ctx context.Context, data []byte) ([]byte, error) {
	f, err := frame.FromServer(data)
	switch {
	case err != nil:
		return nil, err
	case f.Method != "":
		s.overhear(f)
		return data, nil
	case f.ID == nil && f.Failed:
		return data, nil
	case f.ID == nil:
		return nil, nil
	}
	call := s.answered(frame.Key(f.ID))
	if call == nil {
		return nil, nil
	}
	var tools []catalog.Tool
	if mcp.MCPMethod(call.method) == mcp.MethodToolsList && !f.Failed {
		if tools, err = s.admit(ctx, f); err == nil {
			data = catalog.Visible(f, tools)
		}
	}
	if call.listed != nil {
		call.listed <- listing{f, tools, err}
		return nil, nil
	}
	if reportErr := report(call.permit, f); reportErr != nil {
		err = fmt.Errorf("its answer is withheld, since the outcome could not be recorded: %w", reportErr)
	}
	if err != nil {
		return frame.Error(call.id, mcp.INTERNAL_ERROR, s.Describe(err.Error())), nil
	}
	return data, nil
}

// Describe words a fault of the server's.
func (s *Server) Describe(fault string) string {
	return fmt.Sprintf("MCP server %q failed: %s", s.name, fault)
}

// answered ends the call with that key. It is nil for an answer that nobody waits for, which is dropped
// because no outcome stands behind it.
func (s *Session) answered(key string) *Call {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.abandoned, key)
	call := s.calls[key]
	if call == nil || !call.relayed {
		return nil
	}
	s.remove(call)
	return call
}

func report(permit *decide.Permit, f frame.Frame) error {
	switch {
	case f.Failed:
		return permit.Done(decide.ProtocolError, nil)
	case f.Result.Has("task") || f.Result.String("resultType") == "task":
		// The work goes on after this answer, and may yet fail.
		return permit.Unknown()
	case f.Result.String("resultType") == string(mcp.ResultTypeInputRequired):
		return permit.Done(decide.InputRequired, nil)
	case f.Result["isError"].Kind() == 't':
		return permit.Done(decide.ToolError, f.Result["structuredContent"])
	}
	return permit.Done(decide.Result, f.Result["structuredContent"])
}

// overhear notes what a request or a notification of the server's changes.
func (s *Session) overhear(f frame.Frame) {
	switch {
	case f.ID != nil:
		s.asked.Add(question{s.id, frame.Key(f.ID)}, f.Method)
		s.extend("")
	case f.Method == mcp.MethodNotificationToolsListChanged:
		s.catalog.Reset()
	case mcp.MCPMethod(f.Method) == mcp.MethodNotificationProgress:
		s.extend(frame.Key(f.Params["progressToken"]))
	}
}

package session

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"time"

	"github.com/mark3labs/mcp-go/mcp"

	"boxwood/mcpd/internal/catalog"
	"boxwood/mcpd/internal/frame"
)

const (
	maxPages         = 256
	discoveryTimeout = 30 * time.Second
)

// listing is the answer to the session's own tools/list.
type listing struct {
	response frame.Frame
	tools    []catalog.Tool
	err      error
}

// admit checks one page of tools, tells the policy of them, and remembers them.
func (s *Session) admit(ctx context.Context, response frame.Frame) ([]catalog.Tool, error) {
	if len(response.Bytes) > catalog.MaxBytes {
		return nil, catalog.ErrTooLarge
	}
	tools, err := catalog.Page(response.Result)
	if err != nil {
		return nil, err
	}
	if err := s.policy.Admit(ctx, s.name, tools); err != nil {
		return nil, err
	}
	s.catalog.Add(tools)
	return tools, nil
}

// tool finds the tool that a tools/call names, and refuses the call if the policy could misread it.
func (s *Session) tool(ctx context.Context, f frame.Frame, from Origin) (catalog.Tool, error) {
	refuse := func(rule, why string) error {
		return denied(s.policy.Refuse(ctx, s.request(f, from), rule, why), f.Method)
	}
	name := f.Params.String("name")
	tool, listed := s.catalog.Lookup(name)
	var err error
	if !listed {
		tool, listed, err = s.discover(ctx, name, f, from.Peer)
	}
	if err == nil && tool.Withheld {
		// The operator may have accepted it since.
		one := []catalog.Tool{tool}
		if err = s.policy.Admit(ctx, s.name, one); err == nil {
			tool = one[0]
			s.catalog.Add(one)
		}
	}
	switch {
	case err != nil:
		return tool, &Refusal{mcp.INTERNAL_ERROR, s.Describe("the box could not learn its tools: " + err.Error())}
	case !listed:
		return tool, refuse("mcp-catalog", "The server lists no such tool.")
	case tool.Withheld:
		return tool, refuse("mcp-changed", "The tool has changed since it was first seen. The operator can review it with `box mcp`.")
	}
	if err := tool.CheckSpelling(f.Params["arguments"]); err != nil {
		return tool, s.Malformed(ctx, f, from, err)
	}
	return tool, nil
}

// discover lists the tools in the client's own session, since a server may offer each session others.
func (s *Session) discover(ctx context.Context, name string, cause frame.Frame, peer Peer) (found catalog.Tool, listed bool, err error) {
	ctx, cancel := context.WithTimeoutCause(ctx, discoveryTimeout, fmt.Errorf("it did not list them in %v", discoveryTimeout))
	defer cancel()
	select {
	case s.discovering <- struct{}{}:
		defer func() { <-s.discovering }()
	case <-ctx.Done():
		return found, false, context.Cause(ctx)
	}
	if found, listed = s.catalog.Lookup(name); listed {
		return found, true, nil
	}
	params, size := protocolParams(cause), 0
	for range maxPages {
		page := s.list(ctx, params, peer)
		if page.err != nil {
			return found, false, page.err
		}
		if page.response.Failed {
			return found, false, fmt.Errorf("it answered tools/list with %.300s", frame.ObjectOf(page.response.Bytes)["error"])
		}
		if size += len(page.response.Bytes); size > catalog.MaxBytes {
			return found, false, catalog.ErrTooLarge
		}
		for _, tool := range page.tools {
			if tool.Name == name {
				found, listed = tool, true
			}
		}
		if page.response.Result.String("nextCursor") == "" {
			return found, listed, nil
		}
		params["cursor"] = page.response.Result["nextCursor"]
	}
	return found, false, fmt.Errorf("its tools take more than %d pages", maxPages)
}

// protocolParams states the protocol version on a request that has no handshake before it. It takes
// nothing else from the client's request, which has not been decided.
func protocolParams(cause frame.Frame) map[string]any {
	version := frame.ObjectOf(cause.Params["_meta"]).String(mcp.MetaKeyProtocolVersion)
	if !mcp.IsValidProtocolVersion(version) {
		return map[string]any{}
	}
	return map[string]any{"_meta": map[string]any{
		mcp.MetaKeyProtocolVersion:    version,
		mcp.MetaKeyClientCapabilities: map[string]any{},
		mcp.MetaKeyClientInfo:         map[string]any{"name": "boxwood", "version": "1"},
	}}
}

func (s *Session) list(ctx context.Context, params map[string]any, peer Peer) listing {
	id := frame.Marshal("boxwood-" + rand.Text())
	call := &Call{id: id, key: frame.Key(id), method: string(mcp.MethodToolsList), relayed: true, listed: make(chan listing, 1)}
	s.mu.Lock()
	if s.ended != "" {
		defer s.mu.Unlock()
		return listing{err: errors.New(s.ended)}
	}
	s.calls[call.key] = call
	s.watch(call)
	s.mu.Unlock()
	defer s.answered(call.key)

	if err := peer.ToServer(ctx, frame.Request(id, mcp.MethodToolsList, params)); err != nil && len(call.listed) == 0 {
		return listing{err: err}
	}
	select {
	case page := <-call.listed:
		return page
	case <-ctx.Done():
		return listing{err: context.Cause(ctx)}
	}
}

// Package decide turns MCP requests into acts for policyd, and their answers into outcomes.
package decide

import (
	"context"
	"errors"

	"github.com/go-json-experiment/json/jsontext"

	"boxwood/bus"
	"boxwood/mcpd/internal/catalog"
	"boxwood/services/vocabulary"
)

// Policy asks and reports on the bus.
type Policy struct{ daemon *bus.Daemon }

// New returns the Policy of a daemon.
func New(daemon *bus.Daemon) *Policy { return &Policy{daemon} }

// Request is what the policy is told of a frame.
type Request struct {
	Caller, Traceparent string
	Server, Method      string
	Tool, Prompt, URI   string

	// A tools/call also has these.
	Listed    *catalog.Tool
	Arguments jsontext.Value
}

func (r Request) act(action string, input vocabulary.Input) vocabulary.Act {
	input.Server, input.Tool = r.Server, r.Tool
	return vocabulary.Act{Action: action, Caller: r.Caller, Traceparent: r.Traceparent, Input: input}
}

func (r Request) call() vocabulary.Act {
	return r.act(vocabulary.MCPCall, vocabulary.Input{Method: r.Method, Prompt: r.Prompt, URI: r.URI})
}

// Ask decides mcp:call and then a tool's own action, in one round trip. The error is the denial.
func (p *Policy) Ask(ctx context.Context, r Request) (*Permit, error) {
	acts := []vocabulary.Act{r.call()}
	if r.Listed != nil {
		if r.Arguments.Kind() != '{' {
			r.Arguments = jsontext.Value("{}")
		}
		acts = append(acts, r.act(vocabulary.MCPTool, vocabulary.Input{Fields: r.Arguments}))
	}
	mediator := p.daemon.Mediator()
	verdicts, denied := mediator.AskAll(ctx, acts)
	if denied >= 0 && verdicts[denied].Cause == vocabulary.PolicyPending && r.Listed != nil {
		// policyd has restarted without the schema.
		if _, err := p.install(ctx, r.Server, []catalog.Tool{*r.Listed}); err == nil {
			verdicts, denied = mediator.AskAll(ctx, acts)
		}
	}
	if denied >= 0 {
		return nil, errors.New(vocabulary.Denial(&acts[denied], verdicts[denied]))
	}
	return &Permit{mediator: mediator, verdicts: verdicts, typed: r.Listed != nil && r.Listed.OutputSchema != nil}, nil
}

// Refuse records a request that mcpd turns away itself, under the rule enforcement:RULE, and returns
// the denial.
func (p *Policy) Refuse(ctx context.Context, r Request, rule, why string) error {
	act := r.call()
	act.Floor, act.FloorWhy = "enforcement:"+rule, why
	verdict := p.daemon.Mediator().Ask(ctx, act)
	return errors.New(vocabulary.Denial(&act, verdict))
}

package decide

import (
	"github.com/go-json-experiment/json/jsontext"

	"boxwood/bus"
	"boxwood/services/vocabulary"
)

// Reply is output.reply of a tool's response.
type Reply string

// The replies.
const (
	Result        Reply = "result"
	ToolError     Reply = "tool_error"
	ProtocolError Reply = "protocol_error"
	InputRequired Reply = "input_required"
)

const maxStructured = 1 << 20

// Permit is a permitted request, to be reported once. The nil Permit, of a request that is never
// decided, reports nothing.
type Permit struct {
	mediator *bus.Mediator
	verdicts []vocabulary.Verdict // of mcp:call, and then of the tool's own action
	typed    bool                 // the tool has an output schema
}

// Done reports that the server answered. After an error, the answer must be kept from the agent.
func (p *Permit) Done(reply Reply, structured jsontext.Value) error {
	if p == nil {
		return nil
	}
	outcomes := []bus.Outcome{bus.Happened(p.verdicts[0], vocabulary.Output{})}
	for _, verdict := range p.verdicts[1:] {
		outcome := bus.Happened(verdict, vocabulary.Output{Reply: string(reply)})
		// A result enters the history only for a rule that may read it.
		if verdict.Watched && p.typed && structured.Kind() == '{' {
			if outcome.Output.Structured = structured; len(structured) > maxStructured {
				outcome = bus.Unsure(verdict)
			}
		}
		outcomes = append(outcomes, outcome)
	}
	return p.mediator.Report(outcomes...)
}

// Unknown reports that the request may or may not have had its effect.
func (p *Permit) Unknown() error { return p.report(bus.Unsure) }

// NotDone reports that the request was never sent.
func (p *Permit) NotDone() {
	_ = p.report(bus.NotDone) // there is no result to withhold
}

func (p *Permit) report(ending func(vocabulary.Verdict) bus.Outcome) error {
	if p == nil {
		return nil
	}
	outcomes := make([]bus.Outcome, len(p.verdicts))
	for i, verdict := range p.verdicts {
		outcomes[i] = ending(verdict)
	}
	return p.mediator.Report(outcomes...)
}

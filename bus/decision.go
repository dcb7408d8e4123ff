package bus

import (
	"strconv"

	"boxwood/services/vocabulary"
)

// MaxActs is the most acts in one Ask, and the most outcomes in one Report.
const MaxActs = 1024

// An Ask is the request of VerbAsk. The reply is a list of verdicts, in order:
// at least one, and fewer than the acts when the rest must be asked again.
type Ask struct {
	Acts []vocabulary.Act `json:"acts"`
	// All says that the acts happen together or not at all. The verdicts then
	// end at the first denial, and fall short for no other reason.
	All bool `json:"all,omitzero"`
	// Holds is how many watched permits, from earlier requests, cannot end
	// before this one is answered. No verdict waits for them.
	Holds int `json:"holds,omitzero"`
	// Repeats marks the first acts as ones that have had a permit. Only egressd may set it.
	Repeats []vocabulary.Repeat `json:"repeats,omitempty"`
}

// RequestID names the act at an index of the Ask with the given Message.Key.
func RequestID(key string, index int) string { return key + "." + strconv.Itoa(index) }

// An Outcome says how a permitted act ended. The request of VerbOutcome is a
// list of them. The first outcome for an ID stands.
type Outcome struct {
	ID     string            `json:"id"`
	Ending vocabulary.Ending `json:"ending"`
	Output vocabulary.Output `json:"output,omitzero"`

	watched bool
}

// Happened is the outcome of an act that was done.
func Happened(v vocabulary.Verdict, output vocabulary.Output) Outcome {
	return Outcome{ID: v.ID, Ending: vocabulary.Response, Output: output, watched: v.Watched}
}

// NotDone is the outcome of an act that provably had no effect.
func NotDone(v vocabulary.Verdict) Outcome {
	return Outcome{ID: v.ID, Ending: vocabulary.Error, watched: v.Watched}
}

// Unsure is the outcome of an act that may or may not have had its effect.
func Unsure(v vocabulary.Verdict) Outcome {
	return Outcome{ID: v.ID, Ending: vocabulary.Unknown, watched: v.Watched}
}

// Tools is the request of VerbTools: tools that an MCP server offers, which add
// to or replace those that it offered before. A verdict with the cause
// PolicyPending means that policyd wants them (again).
type Tools struct {
	Server string `json:"server"`
	Tools  []Tool `json:"tools"`
}

// A Tool is an MCP tool with its JSON Schemas.
type Tool struct {
	Name   string `json:"name"`
	Input  string `json:"input_schema"`
	Output string `json:"output_schema,omitzero"`
}

// ToolsReply answers Tools.
type ToolsReply struct {
	// NeverPermitted names the tools that no call could get a permit for.
	NeverPermitted []string `json:"never_permitted"`
}

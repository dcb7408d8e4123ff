// Package policy decides a box's acts by its rules and its history. It does no I/O and reads no clock:
// the same calls in the same order give the same verdicts.
package policy

import (
	"errors"
	"time"

	"boxwood/services/vocabulary"
)

// Source is one file of rules.
type Source struct {
	Name       string // for messages
	Text       string
	ForbidOnly bool // a permit in it is refused, so it can only narrow
}

// Options is what box.toml and the MCP servers add to the rules.
type Options struct {
	Home      string // the operator's, absolute
	Workspace string // absolute; what "." stands for in a path literal
	// Folders maps NAME to the absolute path that ${NAME} stands for in a path literal.
	Folders map[string]string
	// Fields maps each declared field of an HTTP request to "string", "long" or "bool".
	Fields  map[string]string
	Servers []string // the declared MCP servers
	// Tools maps a server to what it offers. A server that is absent is pending.
	Tools map[string][]Tool
	// Observe permits what no rule permits or forbids, and marks the verdict.
	Observe bool
}

// Tool is an MCP tool with its JSON Schemas.
type Tool struct {
	Name   string
	Input  string
	Output string
}

// Rules is a loaded policy. It never changes, and any number of engines may share it.
type Rules struct{}

var errNotBuilt = errors.New("the policy engine is not built yet")

// Load checks and compiles the sources. A refusal's text has the file, line, column and a caret.
func Load(sources []Source, options Options) (*Rules, error) { return nil, errNotBuilt }

// Warnings returns what loaded but is probably a mistake, each with its place and a caret.
func (r *Rules) Warnings() []string { return nil }

// Key names the shape of the temporal state. A snapshot restores only under the same Key. Learning a
// server's tools never changes it.
func (r *Rules) Key() string { return "" }

// Horizon is how far back the rules look, apart from those scoped to the run.
func (r *Rules) Horizon() time.Duration { return 0 }

// Oldest is the stamp of the oldest event that can change a verdict at now, in a run that began at runStart.
func (r *Rules) Oldest(now, runStart int64) int64 { return 0 }

// Watch says which events of an act can change a later verdict.
type Watch struct{ Request, Outcome bool }

// Watches answers for one act. A Decision carries the same answer.
func (r *Rules) Watches(act *vocabulary.Act) Watch { return Watch{} }

// CanNeverPermit reports whether every call of a tool is refused, whatever its arguments and the history.
func (r *Rules) CanNeverPermit(server, tool string) bool { return false }

// Mode changes how Decide treats a request. Modes combine with |.
type Mode uint8

const (
	// Final never hangs: the permits in flight count as unknown outcomes.
	Final Mode = 1 << iota
	// Approved lifts the forbids marked @ask.
	Approved
	// Refused commits the request as a denial whatever the rules say. The verdict is the floor's if the
	// act names one (such an act is refused in every mode); otherwise the caller words it.
	Refused
)

// Status is what became of a request.
type Status uint8

const (
	// Decided: the ::request event is in the history, and a permit is in flight until Settle.
	Decided Status = iota
	// Hangs: nothing changed. The verdict depends on permits in flight; ask again after a Settle.
	Hangs
	// Ask: nothing changed. Only forbids marked @ask stand in the way.
	Ask
)

// Decision is the answer to a request. For Hangs and Ask, Verdict is the denial that would stand now.
type Decision struct {
	Status  Status
	Verdict vocabulary.Verdict
	Why     string // for Ask: the text of the @ask annotations
	Watch   Watch
}

// Outcome is the end of a permitted act.
type Outcome struct {
	Ending vocabulary.Ending
	Output vocabulary.Output // for Response
}

// Engine holds the temporal state of one box. It is for one goroutine. Stamps are nanoseconds and never
// go back, counting those of Decide calls that changed nothing. It keeps the acts that it is given.
type Engine struct{}

// NewEngine starts with an empty history.
func (r *Rules) NewEngine() *Engine { return &Engine{} }

// Restore continues from a Snapshot, and keeps the slice. It fails if the snapshot has another Key.
func (r *Rules) Restore(snapshot []byte) (*Engine, error) { return nil, errNotBuilt }

// Snapshot returns the temporal state, with the permits in flight.
func (e *Engine) Snapshot() []byte { return nil }

// Decide answers a request. The id names it until it is settled.
func (e *Engine) Decide(now int64, id string, act *vocabulary.Act, mode Mode) Decision {
	return Decision{}
}

// Apply adds a stored request without deciding it.
func (e *Engine) Apply(now int64, id string, act *vocabulary.Act, permitted bool) {}

// Settle ends a permit. It ignores an id that is not in flight, or whose outcome no rule reads.
func (e *Engine) Settle(now int64, id string, outcome Outcome) {}

// InFlight lists, in order, the unsettled permits whose outcome a rule reads.
func (e *Engine) InFlight() []string { return nil }

// StartRun marks the start of a run, which empties the windows written "run".
func (e *Engine) StartRun(now int64) {}

// Budget is how much of a rule's count or sum is used.
type Budget struct {
	Rule     string        `json:"rule"`
	Key      string        `json:"key,omitempty"`    // for a budget that is kept per host, path or other value
	Window   time.Duration `json:"window,omitempty"` // 0 for the run
	Used     int64         `json:"used"`             // unknown outcomes included
	InFlight int64         `json:"in_flight,omitempty"`
	Limit    int64         `json:"limit"`
}

// Budgets reports each rule that compares a count or a sum with a number.
func (e *Engine) Budgets(now int64) []Budget { return nil }

// Spend is an act's share of a budget marked @fleet.
type Spend struct {
	Rule   string        `json:"rule"`
	Key    string        `json:"key,omitempty"`
	Window time.Duration `json:"window"`
	Limit  int64         `json:"limit"` // the most that the window may hold, this act included
	Amount int64         `json:"amount"`
	Exempt bool          `json:"exempt,omitempty"` // the act counts, but the rule does not refuse it
}

// Spends lists the most that an act can add to each budget marked @fleet. Given the act's outcome, it
// lists what the act did add, so that the rest can be given back.
func (r *Rules) Spends(act *vocabulary.Act, outcome *Outcome) []Spend { return nil }

// Package ledger rebuilds a policy's state from a box's journal. Applying the
// stored entries in order gives the state that decided the next one.
package ledger

import (
	"bytes"
	"cmp"
	"errors"

	"boxwood/bus"
	"boxwood/services/policy"
	"boxwood/services/vocabulary"
)

// Load compiles a policy as it is recorded, with the MCP tools known so far.
func Load(p *bus.Policy, servers map[string]*bus.Tools) (*policy.Rules, error) {
	return policy.Load(Inputs(p, servers))
}

// A Ledger is the state after some entry.
type Ledger struct {
	Rules  *policy.Rules  `json:"-"`
	Engine *policy.Engine `json:"-"`
	// Open holds the decisions of the permits in flight, by request ID.
	Open map[string]*bus.Entry `json:"open"`
	Run
	// Time and Date are the box's clock and the machine's at the last entry.
	Time int64 `json:"time"`
	Date int64 `json:"date"`
}

// Run is what the history says of the last run.
type Run struct {
	RunStart int64                 `json:"run_start"`
	Policy   string                `json:"policy"` // the Digest of the rules in force
	Tools    map[string]*bus.Tools `json:"tools,omitempty"`
	Paused   bool                  `json:"paused,omitzero"`
}

// New returns the ledger of an empty history.
func New(rules *policy.Rules) *Ledger {
	return &Ledger{Rules: rules, Engine: rules.NewEngine(), Open: map[string]*bus.Entry{}}
}

// Apply adds an entry, which the ledger may keep.
func (l *Ledger) Apply(entry *bus.Entry) {
	if entry.Kind == bus.KindDecision && entry.Act != nil && entry.Verdict != nil {
		l.Engine.Apply(entry.Time, entry.ID, entry.Act, entry.Verdict.Permit)
		l.Decided(entry)
		return
	}
	switch l.reach(entry); {
	case entry.Kind == bus.KindOutcome:
		if l.Open[entry.ID] != nil {
			delete(l.Open, entry.ID)
			l.Engine.Settle(entry.Time, entry.ID, policy.Outcome{Ending: entry.Ending, Output: entry.Output})
		}
	case entry.Control != nil:
		l.control(entry.Time, entry.Control)
	}
}

func (l *Ledger) control(now int64, control *bus.Control) {
	switch operation := control.Operation; {
	case operation == bus.BoxStarted:
		l.Run = Run{RunStart: now}
		l.Engine.StartRun(now)
	case operation == bus.BoxPaused || operation == bus.BoxResumed:
		l.Paused = operation == bus.BoxPaused
	case operation == bus.PolicyInstalled && control.Policy != nil:
		l.Policy = Digest(control.Policy)
	case control.Tools != nil:
		l.Tools, _ = WithTools(l.Tools, control.Tools)
	}
}

func (l *Ledger) reach(entry *bus.Entry) { l.Time, l.Date = entry.Time, cmp.Or(entry.Wall, entry.Time) }

// TimeAt is the box's time at a date, where only the date tells how long it has been since the last
// entry. It takes the shortest time that either clock allows, so that no window ends early.
func (l *Ledger) TimeAt(date int64) int64 {
	passed := max(date-max(l.Date, l.Time), 0)
	if passed > int64(l.Rules.Horizon()) {
		return date // every window is empty, so the clocks may agree again
	}
	return l.Time + passed
}

// Decided adds a decision that the engine has just made itself.
func (l *Ledger) Decided(entry *bus.Entry) {
	if l.reach(entry); entry.Verdict.Permit {
		l.Open[entry.ID] = entry
	}
}

// Switch goes on under other rules with the same Key.
func (l *Ledger) Switch(rules *policy.Rules) error {
	engine, err := rules.Restore(l.Engine.Snapshot())
	if err == nil {
		l.Rules, l.Engine = rules, engine
	}
	return err
}

// Watches reports whether a rule reads the outcome of an act.
func (l *Ledger) Watches(act *vocabulary.Act) bool { return l.Rules.Watches(act).Outcome }

// Snapshot encodes the ledger: a line of JSON, then the engine's state.
func (l *Ledger) Snapshot() ([]byte, error) {
	head, err := bus.Marshal(l)
	return append(append(head, '\n'), l.Engine.Snapshot()...), err
}

// Restore decodes a Snapshot that was taken under the same Key.
func Restore(rules *policy.Rules, snapshot []byte) (*Ledger, error) {
	head, state, ok := bytes.Cut(snapshot, []byte{'\n'})
	if !ok {
		return nil, errors.New("the snapshot is cut short")
	}
	l := &Ledger{Rules: rules, Open: map[string]*bus.Entry{}}
	err := bus.Unmarshal(head, l)
	if err == nil {
		l.Engine, err = rules.Restore(state)
	}
	return l, err
}

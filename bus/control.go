package bus

import (
	"cmp"
	"strings"

	"boxwood/services/vocabulary"
)

// A Held is a request that waits for a person. It is the message of VerbHeld,
// and the reply of VerbPending is a list of them, oldest first.
type Held struct {
	ID      string         `json:"id"` // short enough to type
	Act     vocabulary.Act `json:"act"`
	Rule    string         `json:"rule"`
	Why     string         `json:"why"`
	Since   int64          `json:"since"`   // Unix nanoseconds
	Expires int64          `json:"expires"` // Unix nanoseconds
}

// An Answer is the request of VerbAnswer. The reply is the vocabulary.Verdict
// that the held request then got, or none if it now waits for something else.
type Answer struct {
	ID      string `json:"id"`
	Approve bool   `json:"approve"`
	By      string `json:"by"`
}

// Outcome words the reply for the person who answered.
func (a Answer) Outcome(verdict *vocabulary.Verdict) string {
	switch {
	case !a.Approve:
		return "denied"
	case verdict == nil:
		return "approved; the other rules decide it when it stops waiting"
	case verdict.Permit:
		return "approved"
	}
	return "approved, but refused by another rule: " + cmp.Or(strings.Join(verdict.Rules, ", "), string(verdict.Cause))
}

// A Budget is how much of a rule's limit is used. The reply of VerbBudgets is a
// list of them.
type Budget struct {
	Rule   string `json:"rule"`
	Key    string `json:"key,omitzero"` // for a budget that is kept per value
	Used   int64  `json:"used"`
	Limit  int64  `json:"limit"`
	Window int64  `json:"window"` // seconds
}

// Pause is the request of VerbPause.
type Pause struct {
	Paused bool   `json:"paused"`
	By     string `json:"by"`
}

// Reload is the request of VerbReload: the policy file as the operator has just
// read it. The reply is Loaded.
type Reload struct {
	Text string `json:"text"`
}

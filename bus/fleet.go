package bus

import "time"

// Spend is the request of VerbSpend: an act's share of the fleet's budgets. The
// reply is Spent. Sent again with Settle, it replaces the shares reserved under
// its ID with what the act did use.
type Spend struct {
	ID     string  `json:"id"`
	Shares []Share `json:"shares"`
	Settle bool    `json:"settle,omitzero"`
}

// A Share is an amount of one budget.
type Share struct {
	Rule   string `json:"rule"`
	Key    string `json:"key,omitzero"`
	Window int64  `json:"window"` // a time.Duration
	Limit  int64  `json:"limit"`  // the most that the window may hold
	Amount int64  `json:"amount"`
	Exempt bool   `json:"exempt,omitzero"` // it counts, and is never refused
}

// Span is the share's window.
func (s Share) Span() time.Duration { return time.Duration(s.Window) }

// Spent answers Spend. Either every share is reserved, or none is.
type Spent struct {
	// Over names the rule whose budget has no room.
	Over       string `json:"over,omitzero"`
	RetryAfter int64  `json:"retry_after,omitzero"` // seconds
}

// Overlay is the request of VerbOverlay: the fleet's forbids. The launcher
// keeps them, for runs that start while the cluster cannot be reached.
type Overlay struct {
	Text string `json:"text"`
}

package policy

import (
	"slices"
	"time"

	"boxwood/services/dogwood"
	"boxwood/services/dogwood/monitor"
	"boxwood/services/dogwood/syntax"
	"boxwood/services/vocabulary"
)

// Budget is how much of a rule's count or sum is used.
type Budget struct {
	Rule     string        `json:"rule"`
	Key      string        `json:"key,omitempty"`    // for a budget that is kept per host, path or other value
	Window   time.Duration `json:"window,omitempty"` // 0 for the run
	Used     int64         `json:"used"`             // unknown outcomes included
	InFlight int64         `json:"in_flight,omitempty"`
	Limit    int64         `json:"limit"`
}

// maxKeys is how many of a budget's keys are reported, the most recently used first.
const maxKeys = 8

// Budgets reports each rule that compares a count or a sum with a number.
func (e *Engine) Budgets(now int64) (budgets []Budget) {
	for _, rule := range e.rules.rules {
		for _, block := range rule.Monitors {
			limit, ok := block.Budget(kindRequest)
			if !ok {
				continue
			}
			for _, usage := range e.state.Usage(block, now, maxKeys) {
				budgets = append(budgets, Budget{rule.id, usage.Key, time.Duration(limit.Window), usage.Amount, usage.InFlight, limit.Limit})
			}
		}
	}
	return budgets
}

// Spend is an act's share of a budget marked @fleet.
type Spend struct {
	Rule   string        `json:"rule"`
	Key    string        `json:"key,omitempty"`
	Window time.Duration `json:"window"`
	Limit  int64         `json:"limit"` // the most that the window may hold, this act included
	Amount int64         `json:"amount"`
	Exempt bool          `json:"exempt,omitempty"` // the act counts, but the rule does not refuse it
}

func (r *Rules) checkFleet(rule *rule) {
	at := dogwood.Find(rule.written, "fleet")
	if id, _ := rule.annotation("id"); id == "" {
		syntax.Fail(at, "a @fleet rule needs an @id, which names its budget to every box")
	}
	var budget monitor.Budget
	if len(rule.Monitors) == 1 && len(rule.gates) == 1 {
		budget, _ = rule.Monitors[0].Budget(kindRequest)
	}
	if !rule.forbids || rule.asks || !budget.Portable || budget.Over != rule.gates[0].want {
		syntax.Fail(at, "a @fleet rule is a forbid, without @ask, that has one rate_limit or budget over a length of time")
	}
	r.fleet = append(r.fleet, rule)
}

// Spends lists the most that an act can add to each budget marked @fleet. Given the act's outcome, it
// lists what the act did add, so that the rest can be given back.
func (r *Rules) Spends(act *vocabulary.Act, outcome *Outcome) (spends []Spend) {
	if len(r.fleet) == 0 {
		return nil
	}
	if outcome == nil {
		outcome = &Outcome{}
	}
	s := r.subject("", act)
	for _, rule := range r.fleet {
		block := rule.Monitors[0]
		budget, _ := block.Budget(kindRequest)
		for _, share := range slices.Concat(r.program.Shares(block, s.request(0)), r.program.Shares(block, s.ending(0, *outcome))) {
			if share.Amount > 0 {
				spends = append(spends, Spend{rule.id, share.Key, time.Duration(budget.Window), budget.Limit, share.Amount, !s.mightApply(rule)})
			}
		}
	}
	return spends
}

// mightApply reports whether some history would make a rule apply to the act.
func (s *subject) mightApply(rule *rule) bool {
	if s.plan == nil {
		return true
	}
	truth, err := s.evaluate(&dogwood.Evaluator{Holds: func(*monitor.Block) monitor.Truth { return monitor.Maybe }}, rule)
	return err != nil || truth != monitor.No
}

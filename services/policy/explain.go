package policy

import (
	"slices"

	"boxwood/services/dogwood/monitor"
	"boxwood/services/vocabulary"
)

// Finding is what one rule made of a request.
type Finding struct {
	Rule        string
	File        string
	Line        int
	Forbids     bool
	Description string
	// Applies is false if the rule does not, InDoubt true if unknown outcomes leave that open.
	Applies, InDoubt bool
	// Counted holds, in order, the stamps of the events that the rule's blocks read.
	Counted []int64
	// Temporal says that the rule has blocks, and that its other conditions leave the matter to them.
	Temporal bool
	Err      error
}

// Explain evaluates every rule of the act's action, and changes nothing.
func (e *Engine) Explain(now int64, id string, act *vocabulary.Act) (findings []Finding) {
	s := e.rules.subject(id, act)
	if s.plan == nil {
		return nil
	}
	e.state.Stage(s.request(now))
	defer e.state.Discard()
	for _, rule := range s.plan.rules {
		truth, err := e.applies(rule, s)
		f := Finding{
			Rule: rule.id, File: rule.At.File.Name, Line: rule.At.Line(), Forbids: rule.forbids, Description: rule.description,
			Applies: truth != monitor.No, InDoubt: truth == monitor.Maybe, Temporal: rule.Blocks != nil && s.mightApply(rule.rule), Err: err,
		}
		for _, block := range rule.Monitors {
			if f.Temporal {
				f.Counted = append(f.Counted, e.state.Witnesses(block)...)
			}
		}
		slices.Sort(f.Counted)
		f.Counted = slices.Compact(f.Counted)
		findings = append(findings, f)
	}
	return findings
}

// Unmatched reports whether no permit could cover the act, whatever the history, and no forbid surely
// refuses it.
func (r *Rules) Unmatched(act *vocabulary.Act) bool {
	s := r.subject("", act)
	if s.plan == nil {
		return false
	}
	return !slices.ContainsFunc(s.plan.rules, func(rule planned) bool {
		return (!rule.forbids || rule.Blocks == nil && !rule.asks) && s.mightApply(rule.rule)
	})
}

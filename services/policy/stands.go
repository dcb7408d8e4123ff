package policy

import (
	"slices"

	"boxwood/services/dogwood"
	"boxwood/services/dogwood/monitor"
	"boxwood/services/vocabulary"
)

// Stands reports whether an act's earlier permit still holds, so that repeating it needs no event. It changes
// nothing. In any doubt it is false, and the act is for Decide.
func (e *Engine) Stands(now int64, act *vocabulary.Act, repeat vocabulary.Repeat) (stands bool) {
	if !slices.Contains([]vocabulary.Repeat{vocabulary.Again, vocabulary.Ongoing, vocabulary.OngoingApproved}, repeat) {
		return false
	}
	defer e.state.Discard()
	err := attempt(func() { stands = e.stands(now, e.rules.subject("", act), repeat) })
	return stands && err == nil && e.err() == nil
}

func (e *Engine) stands(now int64, s *subject, repeat vocabulary.Repeat) bool {
	remembered := e.rules.watches(s) != Watch{}
	if _, refused := e.refusal(s, 0); refused || remembered && repeat == vocabulary.Again {
		return false
	}
	// The history holds the act itself, so a rule that reads such acts would count it against itself.
	circular := func(r planned) bool {
		for match := range dogwood.Matches(r.written) {
			if dogwood.UID(match) == s.uid {
				return true
			}
		}
		return false
	}
	e.state.Probe(s.request(now))
	granted := e.rules.options.Observe
	e.scratch = s.plan.candidates(e.scratch[:0], s, e.state)
	for _, i := range e.scratch {
		r := s.plan.rules[i]
		if r.asks && repeat == vocabulary.OngoingApproved || remembered && circular(r) {
			continue
		}
		truth, err := e.applies(r, s)
		if err != nil || r.forbids && truth != monitor.No {
			return false
		}
		granted = granted || truth == monitor.Yes
	}
	return granted || remembered && slices.ContainsFunc(s.plan.rules, func(r planned) bool {
		return !r.forbids && circular(r) && s.mightApply(r.rule)
	})
}

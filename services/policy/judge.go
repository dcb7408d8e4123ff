package policy

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"boxwood/services/dogwood/monitor"
	"boxwood/services/vocabulary"
)

// ScratchRule stands as the rule that permits the use of the run's scratch folder.
const ScratchRule = "builtin:scratch"

func (e *Engine) holds(block *monitor.Block) monitor.Truth {
	truth, pending := e.state.Holds(block)
	e.pending = e.pending || pending && truth == monitor.Maybe
	return truth
}

// applies evaluates one rule at the staged request, and sets e.pending.
func (e *Engine) applies(rule planned, s *subject) (monitor.Truth, error) {
	e.pending = false
	if !rule.unchecked {
		truth, direct := monitor.Yes, rule.direct()
		if direct != nil && !direct(s.act) {
			return monitor.No, nil
		}
		for _, gate := range rule.gates {
			if truth = min(truth, gate.opens(e.holds(gate.block))); truth == monitor.No {
				return truth, nil
			}
		}
		if direct != nil {
			return truth, nil
		}
	}
	return s.evaluate(&e.evaluator, rule.rule)
}

// findings sorts the rules that apply to a request. A forbid applies if it might, and a permit only if it
// surely does; a rule is awaited if permits in flight decide which.
type findings struct {
	permits, forbids, asks      []*rule
	awaitedForbids, awaitedAsks []*rule
	awaitedPermit               bool
}

func (f *findings) add(rule *rule, truth monitor.Truth, awaited bool) {
	list := &f.forbids
	switch {
	case !rule.forbids && truth != monitor.Yes:
		f.awaitedPermit = f.awaitedPermit || awaited
		return
	case truth == monitor.No:
		return
	case !rule.forbids:
		list = &f.permits
	case rule.asks && awaited:
		list = &f.awaitedAsks
	case rule.asks:
		list = &f.asks
	case awaited:
		list = &f.awaitedForbids
	}
	*list = append(*list, rule)
}

// judge decides the staged request. horizon is how long time alone may go on changing a denial.
func (e *Engine) judge(s *subject, mode Mode) (d Decision, horizon int64) {
	if verdict, refused := e.refusal(s, mode); refused {
		return Decision{Verdict: verdict}, 0
	}
	f := &e.found
	*f = findings{permits: f.permits[:0], forbids: f.forbids[:0]}
	e.scratch = s.plan.candidates(e.scratch[:0], s, e.state)
	for _, i := range e.scratch {
		rule := s.plan.rules[i]
		if rule.asks && mode&Approved != 0 {
			continue
		}
		truth, err := e.applies(rule, s)
		if err != nil {
			verdict := vocabulary.Fault(fmt.Errorf("rule %s: %w", rule.id, err))
			verdict.Rules = []string{rule.id}
			return Decision{Verdict: verdict}, 0
		}
		f.add(rule.rule, truth, truth == monitor.Maybe && e.pending && mode&Final == 0)
	}
	if err := e.err(); err != nil {
		return Decision{Verdict: vocabulary.Fault(err)}, 0
	}
	return e.conclude(s, f)
}

// refusal denies what no rule needs to be asked about.
func (e *Engine) refusal(s *subject, mode Mode) (verdict vocabulary.Verdict, refused bool) {
	var err error
	switch {
	case s.act.Floor != "":
		return vocabulary.Verdict{Cause: vocabulary.Enforcement, Rules: []string{s.act.Floor}, Description: s.act.FloorWhy}, true
	case mode&Refused != 0:
		return vocabulary.Verdict{Cause: vocabulary.Enforcement}, true
	case s.plan == nil && e.rules.actions.declares(s.uid):
		return vocabulary.Verdict{Cause: vocabulary.PolicyPending}, true
	case s.plan == nil:
		err = fmt.Errorf("%s is not a known action", s.uid)
	case s.plan.isTool() || len(s.act.Input.Fields) > 0:
		// An argument that does not fit its type would go uncounted, and could pass any index.
		_, err = s.cedarRequests()
	}
	if err != nil {
		return vocabulary.Fault(err), true
	}
	return verdict, false
}

func (e *Engine) conclude(s *subject, f *findings) (d Decision, horizon int64) {
	scratch := s.act.Scratch && strings.HasPrefix(s.act.Action, "fs:")
	granted := len(f.permits) > 0 || scratch || s.plan.isTool()
	allowed := granted || e.rules.options.Observe
	noMatch := vocabulary.Verdict{Cause: vocabulary.NoMatch}
	switch {
	case len(f.forbids) > 0:
		return Decision{Verdict: verdictOf(vocabulary.Forbidden, f.forbids)}, lifting(f.forbids)
	case !allowed && !f.awaitedPermit:
		return Decision{Verdict: noMatch}, s.plan.permitHorizon
	case len(f.awaitedForbids) > 0:
		return Decision{Status: Hangs, Verdict: verdictOf(vocabulary.Forbidden, f.awaitedForbids)}, 0
	case !allowed:
		return Decision{Status: Hangs, Verdict: noMatch}, 0
	case len(f.asks) > 0:
		asks := slices.Concat(f.asks, f.awaitedAsks)
		return Decision{Status: Ask, Verdict: verdictOf(vocabulary.Forbidden, asks), Why: reasons(asks)}, 0
	case len(f.awaitedAsks) > 0:
		return Decision{Status: Hangs, Verdict: verdictOf(vocabulary.Forbidden, f.awaitedAsks)}, 0
	}
	d.Verdict = verdictOf(vocabulary.Permitted, f.permits)
	d.Verdict.Permit, d.Verdict.Observed = true, !granted
	if len(f.permits) == 0 && scratch {
		d.Verdict.Rules = []string{ScratchRule}
	}
	return d, 0
}

// lifting is how long time alone may take to lift all of some forbids, or 0 if it cannot.
func lifting(forbids []*rule) int64 {
	shortest, longest := int64(math.MaxInt64), int64(0)
	for _, rule := range forbids {
		shortest, longest = min(shortest, rule.horizon), max(longest, rule.horizon)
	}
	if shortest == 0 {
		return 0
	}
	return longest
}

func verdictOf(cause vocabulary.Cause, rules []*rule) vocabulary.Verdict {
	verdict := vocabulary.Verdict{Cause: cause}
	for _, rule := range rules {
		verdict.Rules = append(verdict.Rules, rule.id)
	}
	if cause == vocabulary.Forbidden {
		verdict.Description = rules[0].description
	}
	return verdict
}

func reasons(asks []*rule) string {
	var texts []string
	for _, rule := range asks {
		if rule.why != "" {
			texts = append(texts, rule.why)
		}
	}
	return strings.Join(texts, "; ")
}

package policy

import (
	"math/bits"
	"slices"
	"sync"

	"github.com/cedar-policy/cedar-go/types"

	"boxwood/services/dogwood"
	"boxwood/services/dogwood/monitor"
	"boxwood/services/dogwood/sieve"
)

// plan is the rules of one action, indexed so that a request meets only those that might apply to it.
type plan struct {
	*action
	rules []planned
	// permitHorizon is how long time alone may take to bring a permit into force.
	permitHorizon int64

	// prepare works out the rest, when the action is first asked about.
	prepare func()
	reads   reads
	sieve   *sieve.Sieve[*monitor.Path]
	// A rule that the sieve cannot set apart is found through its family. Failing that, if it cannot apply
	// while one of its blocks has seen nothing, it is found by that block.
	branches []branch
	sleepers map[int]int
	sleeping []uint64
}

type planned struct {
	*rule
	// unchecked marks a rule that was not validated for this action, so anything in it may fail.
	unchecked bool
	// direct, unless it gives nil, is all but the gates. It is compiled when a request first meets the rule.
	direct func() direct
}

func (r *Rules) plan() {
	r.plans = map[types.EntityUID]*plan{}
	for _, a := range r.actions.all {
		p := &plan{action: a}
		p.prepare, r.plans[a.uid] = sync.OnceFunc(func() { p.findReads(); p.index(r.families) }), p
	}
	for _, rule := range r.rules {
		_, named := dogwood.Named(rule.written)
		for _, a := range r.actions.all {
			if rule.covers(a) && !rule.unreachable && (rule.forbids || !a.isTool()) {
				r.plans[a.uid].add(planned{rule: rule, unchecked: a.untyped || !named && !a.isBasic()})
			}
		}
		for match := range dogwood.Matches(rule.written) {
			for _, field := range match.Fields {
				if p := r.plans[dogwood.UID(match)]; p != nil && p.arguments != nil {
					p.reads.add(field.Path, false)
				}
			}
		}
	}
}

func (p *plan) add(rule planned) {
	if p.rules = append(p.rules, rule); !rule.forbids {
		p.permitHorizon = max(p.permitHorizon, rule.horizon)
	}
}

func (p *plan) findReads() {
	for _, rule := range p.rules {
		for _, conjunct := range rule.conjuncts {
			contextReads(conjunct, p.reads.add)
		}
		for _, block := range rule.Monitors {
			for path := range block.Inputs() {
				if path.Parts[0] == "context" && p.arguments != nil {
					p.reads.add(path.Parts[1:], false)
				}
			}
		}
	}
}

// sleepsOn returns a gate that is shut while its block is idle, or -1.
func (r planned) sleepsOn() int {
	return slices.IndexFunc(r.gates, func(g gate) bool { return g.opens(g.block.Idle) == monitor.No })
}

func (p *plan) index(families []*family) {
	items := make([]sieve.Item[*monitor.Path], len(p.rules))
	for i, rule := range p.rules {
		p.rules[i].direct = sync.OnceValue(func() direct { return p.direct(rule.rule) })
		if items[i].ID = i; !rule.unchecked {
			items[i].Clauses, items[i].Spare = rule.clauses, len(rule.gates) > 0
		}
	}
	var spared []int
	if p.sieve, spared = sieve.New(items); spared == nil {
		return
	}
	places := map[*rule]int{}
	for _, i := range spared {
		places[p.rules[i].rule] = i
	}
	for _, f := range families {
		if b, ok := f.prune(places); ok {
			p.branches = append(p.branches, b)
		}
	}
	p.sleepers = map[int]int{}
	for _, i := range places {
		if gate := p.rules[i].sleepsOn(); gate >= 0 {
			p.sleep(i, p.rules[i].gates[gate].block.ID)
		} else {
			items[i].Spare = false
		}
	}
	p.sieve, _ = sieve.New(items)
}

func (p *plan) sleep(rule, block int) {
	for len(p.sleeping) <= block/64 {
		p.sleeping = append(p.sleeping, 0)
	}
	p.sleepers[block], p.sleeping[block/64] = rule, p.sleeping[block/64]|1<<(block%64)
}

// candidates appends, in the order written, the rules that might apply to the staged request.
func (p *plan) candidates(ids []int, s *subject, state *monitor.State) []int {
	ids = p.sieve.Select(ids, func(path *monitor.Path) sieve.Reading { return s.Field(path).Reading() })
	for i, word := range p.sleeping {
		for word &= state.Awake()[i]; word != 0; word &= word - 1 {
			ids = append(ids, p.sleepers[i*64+bits.TrailingZeros64(word)])
		}
	}
	for i := range p.branches {
		ids = p.branches[i].candidates(ids, state)
	}
	return sieve.Settle(ids)
}

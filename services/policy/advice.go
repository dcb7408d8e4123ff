package policy

import (
	"slices"
	"strings"

	"github.com/cedar-policy/cedar-go/types"
	"github.com/cedar-policy/cedar-go/x/exp/ast"

	"boxwood/services/dogwood/monitor"
	"boxwood/services/dogwood/sieve"
	"boxwood/services/dogwood/syntax"
)

// Advice returns the warnings that come from comparing rules with each other, and from reading what
// each block is for. They take too long to find at each start.
func (r *Rules) Advice() (advice []string) {
	claims := make([]claim, len(r.rules))
	items := make([]sieve.Item[*monitor.Path], len(r.rules))
	for i, rule := range r.rules {
		claims[i], items[i] = r.claimOf(rule), sieve.Item[*monitor.Path]{ID: i, Clauses: rule.clauses}
	}
	index, _ := sieve.New(items)
	for i, rule := range r.rules {
		if at, found := requestPrecondition(rule); found {
			advice = append(advice, warning(at, "a ::request event is recorded for a refused attempt too, so merely asking satisfies this precondition; match ::response"))
		}
		if rule.forbids || len(claims[i].actions) == 0 {
			continue
		}
		for _, j := range sieve.Settle(claims[i].condition.covering(admitting(nil, index, "", sieve.Reading{}), index)) {
			other := r.rules[j]
			// Of two permits that say the same, the later one is reported.
			if i == j || other.asks || !claims[i].within(&claims[j]) || !other.forbids && j > i && claims[j].within(&claims[i]) {
				continue
			}
			if other.forbids {
				advice = append(advice, warning(rule.At, "this permit grants nothing: the forbid %s cancels all of it", other.id))
			} else {
				advice = append(advice, warning(rule.At, "this permit adds nothing: %s already covers it", other.id))
			}
			break
		}
	}
	return advice
}

// claim is a rule in a form that is quick to compare.
type claim struct {
	actions   []*action
	condition formula
}

// formula is all of its parts, any of them, or else one test.
type formula struct {
	all, any []formula
	test     ast.IsNode
	field    string
	value    types.Value
	pattern  []string
	glob     types.Pattern
}

func (r *Rules) claimOf(rule *rule) (c claim) {
	for _, a := range r.actions.all {
		if rule.covers(a) && !rule.unreachable && !a.isTool() {
			c.actions = append(c.actions, a)
		}
	}
	c.condition.all = []formula{}
	for _, conjunct := range rule.conjuncts {
		c.condition.all = append(c.condition.all, formulaOf(conjunct))
	}
	return c
}

func formulaOf(n ast.IsNode) (f formula) {
	if and, ok := n.(ast.NodeTypeAnd); ok {
		return formula{all: []formula{formulaOf(and.Left), formulaOf(and.Right)}}
	}
	if choices := alternatives(n, nil); len(choices) > 1 {
		for _, choice := range choices {
			f.any = append(f.any, formulaOf(choice))
		}
		return f
	}
	c, ok := asComparison(n)
	switch {
	case ok && c.pattern != nil:
		return formula{field: strings.Join(c.path, "."), pattern: c.pattern, glob: monitor.Glob(c.pattern)}
	case ok:
		for _, value := range c.values {
			f.any = append(f.any, formula{field: strings.Join(c.path, "."), value: value})
		}
		return f
	case contains(n, isBlock):
		return formula{} // block 0 of one rule is not block 0 of another
	}
	return formula{test: n}
}

func (c *claim) within(other *claim) bool {
	return !slices.ContainsFunc(c.actions, func(a *action) bool { return !slices.Contains(other.actions, a) }) &&
		c.condition.implies(&other.condition)
}

// covering appends the rules that f might imply: any such rule holds in the first of f's cases.
func (f *formula) covering(ids []int, index *sieve.Sieve[*monitor.Path]) []int {
	for _, part := range slices.Concat(f.all, f.any[:min(len(f.any), 1)]) {
		ids = part.covering(ids, index)
	}
	if f.field == "" {
		return ids
	}
	return admitting(ids, index, f.field, monitor.FromCedar(f.sample()).Reading())
}

// admitting appends the rules that might hold of a request with no other field.
func admitting(ids []int, index *sieve.Sieve[*monitor.Path], field string, value sieve.Reading) []int {
	return index.Select(ids, func(path *monitor.Path) sieve.Reading {
		if path.Text != field {
			return sieve.Reading{Absent: true}
		}
		return value
	})
}

// sample stands for every value that passes a comparison. Only a wildcard can match a byte that is not
// UTF-8, so that byte stands for any text.
func (f *formula) sample() types.Value {
	if f.pattern != nil {
		return types.String(strings.Join(f.pattern, "\xff"))
	}
	return f.value
}

// implies is never true by mistake, though it may miss an implication.
func (f *formula) implies(g *formula) bool {
	switch {
	case g.all != nil:
		return !slices.ContainsFunc(g.all, func(part formula) bool { return !f.implies(&part) })
	case f.any != nil:
		return !slices.ContainsFunc(f.any, func(part formula) bool { return !part.implies(g) })
	case f.all != nil:
		return slices.ContainsFunc(f.all, func(part formula) bool { return part.implies(g) })
	case g.any != nil:
		return slices.ContainsFunc(g.any, func(part formula) bool { return f.implies(&part) })
	case f.test != nil && g.test != nil:
		return ast.Equal(ast.NewNode(f.test), ast.NewNode(g.test))
	case f.field == "" || f.field != g.field:
		return false
	}
	return g.admits(f.sample())
}

func (f *formula) admits(value types.Value) bool {
	if text, ok := value.(types.String); ok && f.pattern != nil {
		return f.glob.Match(text)
	}
	return f.value != nil && f.value.Equal(value)
}

// requestPrecondition finds an earlier ::request event that works towards a permit.
func requestPrecondition(rule *rule) (at syntax.Pos, found bool) {
	var search func(n *syntax.Node, enables, past bool)
	search = func(n *syntax.Node, enables, past bool) {
		switch {
		case n.Op == syntax.Match && enables && past && n.Kind == kindRequest && !found:
			at, found = n.At, true
		case n.Op == syntax.Compare && (n.Name == "==" || n.Name == "!="):
			return
		}
		for i, arg := range n.Args {
			against := n.Op == syntax.Not || n.Op == syntax.Arith && n.Name == "-" && i == 1 ||
				n.Op == syntax.Compare && (n.Name[0] == '<') == (i == 0)
			search(arg, enables != against, past || n.Window != nil && i == len(n.Args)-1)
		}
	}
	rule.eachBlock(func(block *syntax.Node, enables bool) { search(block, enables, false) })
	return at, found
}

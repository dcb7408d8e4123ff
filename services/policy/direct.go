package policy

import (
	"github.com/cedar-policy/cedar-go/types"
	"github.com/cedar-policy/cedar-go/x/exp/ast"

	"boxwood/services/dogwood/monitor"
	"boxwood/services/dogwood/syntax"
	"boxwood/services/vocabulary"
)

// A direct is a condition that reads an act itself. Most rules only compare fields with literals, and
// building a request for Cedar would take most of their time.
type direct func(*vocabulary.Act) bool

// direct returns all of a validated rule's conditions but its gates, or nil if one needs Cedar.
func (p *plan) direct(rule *rule) direct {
	all, gates := direct(func(*vocabulary.Act) bool { return true }), 0
	for _, conjunct := range rule.conjuncts {
		if _, _, ok := asGate(conjunct); ok {
			gates++
		} else if all = both(all, p.compile(conjunct)); all == nil {
			return nil
		}
	}
	if gates != len(rule.gates) {
		return nil
	}
	return all
}

// asGate recognises a block, or the negation of one.
func asGate(conjunct ast.IsNode) (block int, want, ok bool) {
	not, negated := conjunct.(ast.NodeTypeNot)
	if negated {
		conjunct = not.Arg
	}
	block, ok = syntax.BlockIndex(conjunct)
	return block, !negated, ok
}

func both(a, b direct) direct {
	if a == nil || b == nil {
		return nil
	}
	return func(act *vocabulary.Act) bool { return a(act) && b(act) }
}

func negate(a direct) direct {
	if a == nil {
		return nil
	}
	return func(act *vocabulary.Act) bool { return !a(act) }
}

func (p *plan) compile(n ast.IsNode) direct {
	switch n := n.(type) {
	case ast.NodeTypeAnd:
		return both(p.compile(n.Left), p.compile(n.Right))
	case ast.NodeTypeOr:
		return negate(both(negate(p.compile(n.Left)), negate(p.compile(n.Right))))
	case ast.NodeTypeNot:
		return negate(p.compile(n.Arg))
	case ast.NodeTypeHas:
		if path, ok := contextPath(ast.NodeTypeAccess(n)); ok {
			return p.test(path, func(*vocabulary.Field) func(vocabulary.Value) bool {
				return func(vocabulary.Value) bool { return true }
			})
		}
	}
	if c, ok := asComparison(n); ok {
		return p.test(c.path, c.accepts)
	}
	return nil
}

// test is false for a field that is absent, which validation lets a rule read only behind a guard.
func (p *plan) test(path []string, accepts func(*vocabulary.Field) func(vocabulary.Value) bool) direct {
	if len(path) != 2 || path[0] != "input" {
		return nil
	}
	field := vocabulary.Find(p.input, path[1])
	switch {
	case field == nil && p.arguments == nil:
		return func(*vocabulary.Act) bool { return false }
	case field == nil || field.Type == vocabulary.Strings:
		return nil
	}
	accept := accepts(field)
	return func(act *vocabulary.Act) bool {
		value := field.Read(act, nil)
		return value.Present && accept(value)
	}
}

func (c comparison) accepts(field *vocabulary.Field) func(vocabulary.Value) bool {
	if c.pattern != nil {
		glob := monitor.Glob(c.pattern)
		return func(value vocabulary.Value) bool { return glob.Match(types.String(value.Text)) }
	}
	type scalar struct {
		text   string
		number int64
	}
	wanted := map[scalar]bool{}
	for _, literal := range c.values {
		var value vocabulary.Value
		switch literal := literal.(type) {
		case types.String:
			value.Text = string(literal)
		case types.EntityUID:
			value.Text = string(literal.ID)
		case types.Long:
			value.Number = int64(literal)
		case types.Boolean:
			if literal {
				value.Number = 1
			}
		}
		if cedarValue(field, value).Equal(literal) {
			wanted[scalar{value.Text, value.Number}] = true
		}
	}
	return func(value vocabulary.Value) bool { return wanted[scalar{value.Text, value.Number}] }
}

package policy

import (
	"slices"
	"strings"

	"github.com/cedar-policy/cedar-go/types"
	"github.com/cedar-policy/cedar-go/x/exp/ast"

	"boxwood/services/dogwood"
	"boxwood/services/dogwood/monitor"
	"boxwood/services/dogwood/sieve"
	"boxwood/services/dogwood/syntax"
)

// rule is a rule with what loading has worked out about it.
type rule struct {
	*dogwood.Rule
	written     *syntax.Rule
	id          string
	description string
	forbids     bool
	asks        bool
	why         string
	unreachable bool // its scope admits neither the one principal nor the one resource

	conjuncts []ast.IsNode
	// clauses and gates are conditions that the rule needs, and that Cedar would reach before anything
	// that can fail. If one is false the rule neither applies nor fails.
	clauses []sieve.Clause[*monitor.Path]
	gates   []gate
	horizon int64
}

// gate is a block that must have one answer for its rule to apply.
type gate struct {
	block *monitor.Block
	want  bool
}

func (g gate) opens(truth monitor.Truth) monitor.Truth {
	if g.want {
		return truth
	}
	return truth.Not()
}

func newRule(written *syntax.Rule, place string) *rule {
	r := &rule{written: written, forbids: written.Cedar.Effect == ast.EffectForbid}
	if r.id, _ = r.annotation("id"); strings.TrimSpace(r.id) == "" {
		r.id = place
	}
	r.description, _ = r.annotation("description")
	r.why, r.asks = r.annotation("ask")
	return r
}

func (r *rule) annotation(key types.AnnotationKey) (value string, ok bool) {
	for _, annotation := range r.written.Cedar.Annotations {
		if annotation.Key == key {
			return string(annotation.Value), true
		}
	}
	return "", false
}

// covers reports whether the rule's scope admits an action.
func (r *rule) covers(a *action) bool {
	if named, ok := dogwood.Named(r.written); ok {
		return slices.Contains(named, a.uid)
	}
	return r.forbids || a.isBasic()
}

func (r *Rules) analyse(rule *rule) {
	rule.unreachable = !admits(rule.Cedar.Principal, thePrincipal) || !admits(rule.Cedar.Resource, theResource)
	rule.conjuncts = dogwood.Conjuncts(rule.Cedar)
	for _, conjunct := range rule.conjuncts {
		if contains(conjunct, mayFail) {
			break
		}
		rule.clauses = append(rule.clauses, r.clauses(conjunct)...)
		if i, want, ok := asGate(conjunct); ok && rule.Monitors[i].Slow == nil {
			rule.gates = append(rule.gates, gate{rule.Monitors[i], want})
		}
	}
	for _, block := range rule.Monitors {
		rule.horizon = max(rule.horizon, block.Horizon())
	}
}

// admits tests a scope on an entity that is in no other.
func admits(scope any, entity types.EntityUID) bool {
	switch scope := scope.(type) {
	case ast.ScopeTypeEq:
		return scope.Entity == entity
	case ast.ScopeTypeIn:
		return scope.Entity == entity
	case ast.ScopeTypeIs:
		return scope.Type == entity.Type
	case ast.ScopeTypeIsIn:
		return scope.Type == entity.Type && scope.Entity == entity
	}
	return true
}

// clauses gives conditions on single fields that an expression needs.
func (r *Rules) clauses(n ast.IsNode) []sieve.Clause[*monitor.Path] {
	if and, ok := n.(ast.NodeTypeAnd); ok {
		return append(r.clauses(and.Left), r.clauses(and.Right)...)
	}
	var either sieve.Clause[*monitor.Path]
	if choices := alternatives(n, nil); len(choices) > 1 {
		for _, choice := range choices {
			theirs := r.clauses(choice)
			if len(theirs) == 0 {
				return nil
			}
			either = append(either, theirs[len(theirs)-1]...)
		}
		return []sieve.Clause[*monitor.Path]{either}
	}
	c, ok := asComparison(n)
	if !ok {
		return nil
	}
	field := r.paths.Of(c.path...)
	if c.pattern != nil {
		return sieve.Like(field, c.pattern)
	}
	for _, value := range c.values {
		either = append(either, sieve.Test[*monitor.Path]{Field: field, Text: monitor.FromCedar(value).Reading().Text})
	}
	return []sieve.Clause[*monitor.Path]{either}
}

func (r *rule) grants(a *action) bool { return !r.forbids && !r.unreachable && r.covers(a) }

// eachBlock visits the blocks that are tests of the rule's Boolean conditions. enables is true for one
// whose holding works towards a permit.
func (r *rule) eachBlock(visit func(block *syntax.Node, enables bool)) {
	for _, conjunct := range r.conjuncts {
		dogwood.MapTests(conjunct, true, func(test ast.IsNode, positive bool) ast.IsNode {
			if i, ok := syntax.BlockIndex(test); ok {
				visit(r.Blocks[i], positive != r.forbids)
			}
			return test
		})
	}
}

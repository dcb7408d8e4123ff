package policy

import (
	"slices"

	"github.com/cedar-policy/cedar-go/types"
	"github.com/cedar-policy/cedar-go/x/exp/ast"
	"github.com/cedar-policy/cedar-go/x/exp/eval"

	"boxwood/services/dogwood"
	"boxwood/services/dogwood/monitor"
	"boxwood/services/dogwood/sieve"
	"boxwood/services/dogwood/syntax"
	"boxwood/services/vocabulary"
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
	if r.id, _ = r.annotation("id"); r.id == "" {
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
	scope := ast.Policy{Principal: rule.Cedar.Principal, Action: ast.ScopeTypeAll{}, Resource: rule.Cedar.Resource}
	admitted, err := eval.Eval(eval.PolicyToNode(&scope).AsIsNode(), eval.Env{Principal: thePrincipal, Resource: theResource, Entities: types.EntityMap{}})
	rule.unreachable = err == nil && admitted == types.False
	rule.conjuncts = dogwood.Conjuncts(rule.Cedar)
	for _, conjunct := range rule.conjuncts {
		if contains(conjunct, mayFail) {
			break
		}
		rule.clauses = append(rule.clauses, r.clauses(conjunct)...)
		not, negated := conjunct.(ast.NodeTypeNot)
		if negated {
			conjunct = not.Arg
		}
		if i, ok := syntax.BlockIndex(conjunct); ok && rule.Monitors[i].Slow == nil {
			rule.gates = append(rule.gates, gate{rule.Monitors[i], !negated})
		}
	}
	for _, block := range rule.Monitors {
		rule.horizon = max(rule.horizon, block.Horizon())
	}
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

// checkRule refuses or warns of what one rule cannot mean.
func (r *Rules) checkRule(rule *rule) {
	named, _ := dogwood.Named(rule.written)
	isOwn := func(uid types.EntityUID) bool { return uid.Type == boxActions }
	switch {
	case len(named) > 0 && !slices.ContainsFunc(named, func(uid types.EntityUID) bool { return uid != boxAction(vocabulary.FsOther) }):
		syntax.Fail(dogwood.Find(rule.written, vocabulary.FsOther), "nothing raises fs:other, so a rule on it alone can never match; name fs:read, fs:write, fs:delete or fs:move")
	case rule.asks && !rule.forbids:
		syntax.Fail(dogwood.Find(rule.written, "ask"), "@ask belongs on a forbid, which then holds a request until a person answers")
	case rule.unreachable:
		r.warn(rule.At, "this rule can never match: the principal is always %s and the resource %s", thePrincipal, theResource)
	case !rule.forbids && len(named) > 0 && !slices.ContainsFunc(named, isOwn):
		r.warn(rule.At, "a permit on a tool's own action grants nothing; permit mcp:call, and narrow it with a forbid on the tool")
	}
	for _, uid := range named {
		r.checkListed(uid, func() syntax.Pos { return dogwood.Find(rule.written, string(uid.ID)) })
	}
	for match := range dogwood.Matches(rule.written) {
		r.checkListed(dogwood.UID(match), func() syntax.Pos { return match.At })
	}
	for _, conjunct := range rule.conjuncts {
		contextReads(conjunct, func(path []string, _ bool) {
			if len(path) > 0 && path[0] == "output" {
				r.warn(dogwood.Find(rule.written, "output"), "a request has no output yet; match output fields in a ::response event")
			}
		})
	}
	for _, block := range rule.Monitors {
		if block.Slow != nil {
			r.warn(block.Slow.At, "this rule cannot be monitored at constant cost: %s. Its verdicts are right, but take longer as its window fills", block.Slow.Message)
		}
	}
	if _, shared := rule.annotation("fleet"); shared {
		r.checkFleet(rule)
	}
}

func (r *Rules) checkListed(uid types.EntityUID, at func() syntax.Pos) {
	pending, declared := r.actions.pending[uid.Type]
	if declared && !pending && !slices.ContainsFunc(r.actions.all, func(a *action) bool { return a.uid == uid }) {
		r.warn(at(), "the server has listed no tool %q, so this matches nothing; `box policy generate-schema` shows its tools", string(uid.ID))
	}
}

// checkTemporalPermits refuses a permit that is meant as a limit, beside one that lifts it.
func (r *Rules) checkTemporalPermits() {
	for _, a := range r.actions.all {
		var plain *rule
		for _, other := range r.rules {
			if !a.isTool() && other.grants(a) && other.Blocks == nil && (plain == nil || len(other.conjuncts) == 0) {
				plain = other
			}
		}
		for _, rule := range r.rules {
			if plain == nil || rule.Blocks == nil || !rule.grants(a) {
				continue
			}
			const advice = "A permit only adds; to set a limit, write a forbid"
			if len(plain.conjuncts) == 0 {
				syntax.Fail(rule.At, "this permit's history has no effect, because %s permits every %s. %s", plain.id, string(a.uid.ID), advice)
			}
			r.warn(rule.At, "this permit's history has no effect where %s also permits %s. %s", plain.id, string(a.uid.ID), advice)
		}
	}
}

func (r *rule) grants(a *action) bool { return !r.forbids && !r.unreachable && r.covers(a) }

package dogwood

import (
	"errors"
	"iter"
	"slices"
	"strconv"
	"sync"

	"github.com/cedar-policy/cedar-go"
	cedarast "github.com/cedar-policy/cedar-go/ast"
	"github.com/cedar-policy/cedar-go/types"
	"github.com/cedar-policy/cedar-go/x/exp/ast"

	"boxwood/services/dogwood/monitor"
	"boxwood/services/dogwood/syntax"
)

// Rule is a rule that is ready to evaluate.
type Rule struct {
	*syntax.Rule
	Monitors []*monitor.Block // one for each of Blocks
	policy   func() *cedar.Policy
}

// Compile adds a rule's blocks to a program.
func Compile(source *syntax.Rule, program *monitor.Program) (*Rule, error) {
	rule := &Rule{Rule: source, policy: sync.OnceValue(func() *cedar.Policy {
		return cedar.NewPolicyFromAST((*cedarast.Policy)(source.Cedar))
	})}
	for _, block := range source.Blocks {
		compiled, err := program.Add(block)
		if err != nil {
			return nil, err
		}
		rule.Monitors = append(rule.Monitors, compiled)
	}
	return rule, nil
}

// Forbids tells a forbid from a permit.
func (r *Rule) Forbids() bool { return r.Cedar.Effect == ast.EffectForbid }

// Conjuncts returns what must all be true for the rule's conditions to hold, in the order of evaluation.
func Conjuncts(policy *ast.Policy) (conjuncts []ast.IsNode) {
	var add func(n ast.IsNode, want bool)
	add = func(n ast.IsNode, want bool) {
		and, isAnd := n.(ast.NodeTypeAnd)
		or, isOr := n.(ast.NodeTypeOr)
		not, isNot := n.(ast.NodeTypeNot)
		switch {
		case isAnd && want:
			add(and.Left, want)
			add(and.Right, want)
		case isOr && !want:
			add(or.Left, want)
			add(or.Right, want)
		case isNot:
			add(not.Arg, !want)
		case want:
			conjuncts = append(conjuncts, n)
		default:
			conjuncts = append(conjuncts, ast.Not(ast.NewNode(n)).AsIsNode())
		}
	}
	for _, condition := range policy.Conditions {
		add(condition.Body, bool(condition.Condition))
	}
	return conjuncts
}

// Evaluator evaluates rules for one goroutine.
type Evaluator struct {
	// Entities may be nil.
	Entities types.EntityGetter
	// Holds answers a block at the request in hand.
	Holds func(*monitor.Block) monitor.Truth

	rule    *Rule
	guesses []guess
}

// guess is the answer being tried for a block that is in doubt.
type guess struct {
	block int
	holds bool
}

// maxTries bounds the combinations of doubtful blocks that are tried before a rule is called doubtful.
const maxTries = 256

// Eval reports whether a rule applies to a request, for every way that its doubtful blocks could resolve.
func (e *Evaluator) Eval(rule *Rule, request cedar.Request) (monitor.Truth, error) {
	e.rule, e.guesses = rule, e.guesses[:0]
	var applies, lapses bool
	for range maxTries {
		_, diagnostic := cedar.Authorize(oneRule{e}, blockEntities{e}, request)
		if len(diagnostic.Errors) > 0 {
			return monitor.No, errors.New(diagnostic.Errors[0].Message)
		}
		applies, lapses = applies || len(diagnostic.Reasons) > 0, lapses || len(diagnostic.Reasons) == 0
		for len(e.guesses) > 0 && e.guesses[len(e.guesses)-1].holds {
			e.guesses = e.guesses[:len(e.guesses)-1]
		}
		switch {
		case applies && lapses:
			return monitor.Maybe, nil
		case len(e.guesses) > 0:
			e.guesses[len(e.guesses)-1].holds = true
		case applies:
			return monitor.Yes, nil
		default:
			return monitor.No, nil
		}
	}
	return monitor.Maybe, nil
}

type oneRule struct{ *Evaluator }

func (r oneRule) All() iter.Seq2[cedar.PolicyID, *cedar.Policy] {
	return func(yield func(cedar.PolicyID, *cedar.Policy) bool) { yield("", r.rule.policy()) }
}

type blockEntities struct{ *Evaluator }

var answers = sync.OnceValue(func() map[bool]types.Record {
	return map[bool]types.Record{
		false: types.NewRecord(types.RecordMap{syntax.BlockHolds: types.False}),
		true:  types.NewRecord(types.RecordMap{syntax.BlockHolds: types.True}),
	}
})

func (e blockEntities) Get(uid types.EntityUID) (types.Entity, bool) {
	if uid.Type != syntax.BlockType {
		if e.Entities == nil {
			return types.Entity{}, false
		}
		return e.Entities.Get(uid)
	}
	block, err := strconv.Atoi(string(uid.ID))
	if err != nil || block < 0 || block >= len(e.rule.Monitors) {
		return types.Entity{}, false
	}
	return types.Entity{UID: uid, Attributes: answers()[e.answer(block)]}, true
}

func (e *Evaluator) answer(block int) bool {
	if i := slices.IndexFunc(e.guesses, func(g guess) bool { return g.block == block }); i >= 0 {
		return e.guesses[i].holds
	}
	truth := e.Holds(e.rule.Monitors[block])
	if truth == monitor.Maybe {
		e.guesses = append(e.guesses, guess{block: block})
	}
	return truth == monitor.Yes
}

package dogwood

import (
	"slices"

	"github.com/cedar-policy/cedar-go/types"
	"github.com/cedar-policy/cedar-go/x/exp/ast"
	"github.com/cedar-policy/cedar-go/x/exp/schema/resolved"
)

// asOneCondition rewrites a rule, with the same meaning, so that cedar-go's validator accepts what Cedar's
// does. It checks each clause apart, so a `has` in one would not guard the next, and it learns which
// action a test leaves from `in` but not from `==`.
func (s *Schema) asOneCondition(policy ast.Policy) *ast.Policy {
	body := ast.True()
	for _, condition := range policy.Conditions {
		clause := ast.NewNode(MapTests(condition.Body, true, func(test ast.IsNode, _ bool) ast.IsNode { return s.actionTest(test) }))
		if !condition.Condition {
			clause = ast.Not(clause)
		}
		body = body.And(clause)
	}
	policy.Conditions = nil
	return policy.When(body)
}

func (s *Schema) actionTest(test ast.IsNode) ast.IsNode {
	equals, _ := test.(ast.NodeTypeEquals)
	for _, sides := range [][2]ast.IsNode{{equals.Left, equals.Right}, {equals.Right, equals.Left}} {
		variable, _ := sides[0].(ast.NodeTypeVariable)
		value, _ := sides[1].(ast.NodeValue)
		if uid, _ := value.Value.(types.EntityUID); variable.Name == "action" && s.Actions.Actions[uid].AppliesTo != nil && !s.isGroup(uid) {
			return ast.Action().In(ast.Value(uid)).AsIsNode()
		}
	}
	return test
}

func (s *Schema) isGroup(uid types.EntityUID) bool {
	for _, action := range s.Actions.Actions {
		if action.Entity.Parents.Contains(uid) {
			return true
		}
	}
	return false
}

// requests narrows an action's requests to those that a rule's scope admits. It returns nil for none.
func requests(action resolved.Action, policy *ast.Policy) *resolved.AppliesTo {
	narrowed := *action.AppliesTo
	narrowed.Principals, narrowed.Resources = narrow(narrowed.Principals, policy.Principal), narrow(narrowed.Resources, policy.Resource)
	if len(narrowed.Principals) == 0 || len(narrowed.Resources) == 0 {
		return nil
	}
	return &narrowed
}

func narrow(all []types.EntityType, scope any) []types.EntityType {
	var only types.EntityType
	switch scope := scope.(type) {
	case ast.ScopeTypeEq:
		only = scope.Entity.Type
	case ast.ScopeTypeIs:
		only = scope.Type
	case ast.ScopeTypeIsIn:
		only = scope.Type
	default:
		return all
	}
	return slices.DeleteFunc(slices.Clone(all), func(t types.EntityType) bool { return t != only })
}

// MapTests rebuilds a Boolean expression with each of its tests replaced. positive is false for a test
// under an odd number of negations.
func MapTests(n ast.IsNode, positive bool, replace func(test ast.IsNode, positive bool) ast.IsNode) ast.IsNode {
	both := func(n ast.BinaryNode) ast.BinaryNode {
		return ast.BinaryNode{Left: MapTests(n.Left, positive, replace), Right: MapTests(n.Right, positive, replace)}
	}
	switch n := n.(type) {
	case ast.NodeTypeAnd:
		return ast.NodeTypeAnd{BinaryNode: both(n.BinaryNode)}
	case ast.NodeTypeOr:
		return ast.NodeTypeOr{BinaryNode: both(n.BinaryNode)}
	case ast.NodeTypeNot:
		return ast.Not(ast.NewNode(MapTests(n.Arg, !positive, replace))).AsIsNode()
	case ast.NodeTypeNotEquals:
		return ast.Not(ast.NewNode(replace(ast.NodeTypeEquals(n), !positive))).AsIsNode()
	case ast.NodeTypeIfThenElse:
		branches := both(ast.BinaryNode{Left: n.Then, Right: n.Else})
		return ast.NodeTypeIfThenElse{If: MapTests(n.If, positive, replace), Then: branches.Left, Else: branches.Right}
	}
	return replace(n, positive)
}

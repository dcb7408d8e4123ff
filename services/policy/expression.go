package policy

import (
	"github.com/cedar-policy/cedar-go/types"
	"github.com/cedar-policy/cedar-go/x/exp/ast"

	"boxwood/services/dogwood/syntax"
)

// contextPath returns the attributes by which an expression descends from context.
func contextPath(n ast.IsNode) (path []string, ok bool) {
	switch n := n.(type) {
	case ast.NodeTypeVariable:
		return nil, n.Name == "context"
	case ast.NodeTypeAccess:
		path, ok = contextPath(n.Arg)
		return append(path, string(n.Value)), ok
	}
	return nil, false
}

// contextReads visits each path under context that an expression reads, whole or only for its presence.
func contextReads(n ast.IsNode, visit func(path []string, whole bool)) {
	ast.Inspect(ast.NewNode(n), func(n ast.IsNode) bool {
		has, presence := n.(ast.NodeTypeHas)
		if presence {
			n = ast.NodeTypeAccess(has)
		}
		path, ok := contextPath(n)
		if ok {
			visit(path, !presence)
		}
		return !ok
	})
}

func contains(n ast.IsNode, is func(ast.IsNode) bool) (found bool) {
	ast.Inspect(ast.NewNode(n), func(n ast.IsNode) bool {
		found = found || is(n)
		return !found
	})
	return found
}

func isBlock(n ast.IsNode) bool {
	_, ok := syntax.BlockIndex(n)
	return ok
}

// mayFail picks out what can fail in an expression that has been validated.
func mayFail(n ast.IsNode) bool {
	switch n.(type) {
	case ast.NodeTypeAdd, ast.NodeTypeSub, ast.NodeTypeMult, ast.NodeTypeNegate, ast.NodeTypeExtensionCall, ast.NodeTypeGetTag:
		return true
	}
	return false
}

// comparison is a test of one field of the input against literals: it is one of the values, or it is like
// the pattern.
type comparison struct {
	field   ast.IsNode
	path    []string // from context
	values  []types.Value
	pattern []string // the text between the wildcards
}

// asComparison recognises ==, like, and contains on a list of literals.
func asComparison(n ast.IsNode) (c comparison, ok bool) {
	var literals []ast.IsNode
	switch n := n.(type) {
	case ast.NodeTypeEquals:
		if c.field, literals = n.Left, []ast.IsNode{n.Right}; isLiteral(n.Left) {
			c.field, literals = n.Right, []ast.IsNode{n.Left}
		}
	case ast.NodeTypeLike:
		c.field, c.pattern = n.Arg, syntax.Token{Text: string(n.Value.MarshalCedar())}.Pattern()
	case ast.NodeTypeContains:
		set, _ := n.Left.(ast.NodeTypeSet)
		c.field, literals = n.Right, set.Elements
	}
	for _, literal := range literals {
		if !isLiteral(literal) {
			return c, false
		}
		c.values = append(c.values, literal.(ast.NodeValue).Value)
	}
	c.path, ok = contextPath(c.field)
	return c, ok && len(c.path) > 1 && c.path[0] == "input" && (c.values != nil || c.pattern != nil)
}

func isLiteral(n ast.IsNode) bool {
	_, ok := n.(ast.NodeValue)
	return ok
}

// alternatives flattens an "or".
func alternatives(n ast.IsNode, list []ast.IsNode) []ast.IsNode {
	if or, ok := n.(ast.NodeTypeOr); ok {
		return alternatives(or.Right, alternatives(or.Left, list))
	}
	return append(list, n)
}

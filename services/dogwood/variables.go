package dogwood

import (
	"maps"
	"slices"

	"boxwood/services/dogwood/syntax"
)

// names is a set of variables, each with a place at which it is used.
type names map[string]*syntax.Node

func (s names) with(more names) names {
	union := maps.Clone(s)
	if union == nil {
		union = names{}
	}
	maps.Copy(union, more)
	return union
}

func (s names) without(decls []syntax.Decl) names {
	rest := maps.Clone(s)
	for _, decl := range decls {
		delete(rest, decl.Var.Name)
	}
	return rest
}

func declared(n *syntax.Node) names {
	set := names{}
	for _, decl := range n.Decls {
		set[decl.Var.Name] = decl.Var
	}
	return set
}

// free returns the variables that n uses and does not declare.
func free(n *syntax.Node) names {
	set := names{}
	n.Walk(func(n *syntax.Node) bool {
		if n.Op == syntax.Var && set[n.Name] == nil {
			set[n.Name] = n
		} else if n.Decls != nil {
			maps.Copy(set, free(n.Args[0]).without(n.Decls))
		}
		return n.Decls == nil
	})
	return set
}

// giving splits an equality that gives a variable its value.
func giving(n *syntax.Node) (variable, value *syntax.Node) {
	if n.Op == syntax.Compare && n.Name == "==" {
		for i, side := range n.Args {
			if other := n.Args[1-i]; side.Op == syntax.Var && other.Op != syntax.Var && other.Op != syntax.Wildcard {
				return side, other
			}
		}
	}
	return nil, nil
}

// checkVariables makes sure that a block has a finite answer: each variable is declared, and is given a
// value by an event or an equality before anything tests it.
func checkVariables(block *syntax.Node) {
	need(free(block), nil, "the variable `%s` is not declared; declare it with `exists (%[1]s: TYPE).` or in a `for` list")
	check(block, names{}, false)
}

func need(needed, given names, format string) {
	for _, name := range slices.Sorted(maps.Keys(needed)) {
		if given[name] == nil {
			syntax.Fail(needed[name].At, format, needed[name].Written())
		}
	}
}

const tooEarly = "`%s` has no value here; put a match that gives it one before this, joined by `&&`"

// check returns the variables that n gives.
func check(n *syntax.Node, given names, nested bool) names {
	switch n.Op {
	case syntax.And:
		gives, given := names{}, given.with(nil)
		for _, arg := range n.Args {
			theirs := check(arg, given, nested)
			maps.Copy(gives, theirs)
			maps.Copy(given, theirs)
		}
		return gives
	case syntax.Not:
		need(free(n), given, tooEarly)
		check(n.Args[0], given, nested)
	case syntax.Formerly, syntax.Previous, syntax.Since:
		if n.Window.Op == syntax.Run && nested {
			syntax.Fail(n.Window.At, "the window `run` cannot be used inside another temporal operator")
		}
		gives := check(n.Args[len(n.Args)-1], given, true)
		if n.Op == syntax.Since {
			need(free(n.Args[0]), given.with(gives), "`%s` has no value on the left of `since`; the right side must give it one")
			check(n.Args[0], given.with(gives), true)
		}
		return gives
	case syntax.Exists:
		return checkBinder(n, given, nested)
	case syntax.Tp, syntax.Match:
		for _, field := range n.Fields {
			if op := field.Value.Op; op == syntax.Arith || field.Value.IsAggregate() {
				syntax.Fail(field.Value.At, "a count, a sum or arithmetic can only be an operand of a comparison")
			}
			checkTerm(field.Value, given, nested)
		}
		return free(n)
	case syntax.Compare:
		return checkComparison(n, given, nested)
	}
	return nil
}

func checkComparison(n *syntax.Node, given names, nested bool) names {
	variable, needs := giving(n)
	if variable == nil {
		needs = n
	}
	need(free(needs), given, tooEarly)
	checkTerm(n, given, nested)
	if variable == nil {
		return nil
	}
	return free(variable)
}

func checkTerm(n *syntax.Node, given names, nested bool) {
	switch {
	case n.Op == syntax.Array:
		syntax.Fail(n.At, "a temporal block has no arrays; use one block for each value, joined by `||`")
	case n.IsAggregate():
		if n.Op == syntax.Sum {
			checkSummed(n)
		}
		checkBinder(n, given, nested)
	default:
		for _, arg := range n.Args {
			if n.Op == syntax.Arith && arg.Op == syntax.Wildcard {
				syntax.Fail(arg.At, "a wildcard has no value to calculate with")
			}
			checkTerm(arg, given, nested)
		}
	}
}

func checkSummed(n *syntax.Node) {
	summed := n.Args[1]
	i := slices.IndexFunc(n.Decls, func(decl syntax.Decl) bool { return decl.Var.Name == summed.Name })
	if i < 0 {
		syntax.Fail(summed.At, "the summed variable `%s` must be in this `for` list", summed.Written())
	}
	if n.Decls[i].Type != "Long" {
		syntax.Fail(summed.At, "`%s` is a %s, and only a Long can be summed", summed.Written(), n.Decls[i].Type)
	}
}

func checkBinder(n *syntax.Node, given names, nested bool) names {
	for _, decl := range n.Decls {
		if slices.Contains([]string{"principal", "action", "resource", "context"}, decl.Var.Name) {
			syntax.Fail(decl.Var.At, "`%s` is reserved; give the variable another name", decl.Var.Name)
		}
	}
	gives := check(n.Args[0], given.without(n.Decls), nested)
	need(declared(n), gives, "nothing gives `%s` a value; use it in a match, in tp() or in an equality, outside any negation")
	return gives.without(n.Decls)
}

// checkVaries refuses a part of a block whose answer could not change with time, which belongs in Cedar.
func checkVaries(block *syntax.Node) {
	parts := []*syntax.Node{block}
	if block.Op == syntax.And {
		parts = block.Args
	}
	for _, part := range parts {
		mustVary(part, nil)
	}
}

func mustVary(n *syntax.Node, varying names) {
	if !varies(n, varying) {
		syntax.Fail(n.At, "this does not depend on any event; move it to a `when { }` clause")
	}
}

func varies(n *syntax.Node, varying names) (result bool) {
	switch n.Op {
	case syntax.Match, syntax.Tp:
		return true
	case syntax.Var:
		return varying[n.Name] != nil
	case syntax.Formerly, syntax.Previous, syntax.Since:
		for _, arg := range n.Args {
			mustVary(arg, varying)
		}
		return true
	case syntax.Exists:
		mustVary(n.Args[0], varying.with(declared(n)))
		return true
	case syntax.Count, syntax.Sum:
		if varying = varying.without(n.Decls); n.Op == syntax.Sum {
			varying = varying.with(free(n.Args[1]))
		}
		mustVary(n.Args[0], varying)
		return true
	}
	for _, arg := range n.Args {
		result = varies(arg, varying) || result
	}
	return result
}

package syntax

import (
	"slices"
	"strconv"
)

// standardLibrary applies unless another library is supplied.
const standardLibrary = `
def temporal count_within(?window, ?event) {
  count for ($t: Timepoint). where formerly within ?window (?event && tp($t))
};
def temporal sum_within(?value, ?window, ?event) {
  sum ?value for (?value: Long), ($t: Timepoint). where formerly within ?window (?event && tp($t))
};
def temporal count_distinct_within(?key, ?window, ?event) {
  count for (?key: String). where formerly within ?window ?event
};
def temporal bind(?name, ?value, ?condition) {
  exists (?name: Long). (?value == ?name && ?condition)
};`

var reservedNames = []string{
	"decimal", "datetime", "duration", "ip", "let", "in", "where", "for", "sum", "count", "tp",
	"formerly", "previous", "since", "true", "false",
}

type macro struct {
	name     Token
	temporal bool
	params   []string
	group    []Token // the body, in its braces
	body     *Node   // of a temporal macro
}

// definition reads what follows `def`.
func (c *Cursor) definition() *macro {
	sort := c.Next()
	if sort.Text != "cedar" && sort.Text != "temporal" {
		Fail(sort.At, "expected `cedar` or `temporal` after `def`, found %s", sort)
	}
	m := &macro{temporal: sort.Text == "temporal", name: c.RequireName()}
	if slices.Contains(reservedNames, m.name.Text) {
		Fail(m.name.At, "%s is reserved; give the macro another name", m.name)
	}
	for _, arg := range c.arguments(false) {
		if len(arg) != 1 || arg[0].Kind != TokenParam {
			Fail(arg[0].At, "expected one parameter, such as ?name")
		}
		if slices.Contains(m.params, arg[0].Text) {
			Fail(arg[0].At, "the parameter %s is declared twice", arg[0])
		}
		m.params = append(m.params, arg[0].Text)
	}
	m.group = c.group("{")
	c.Require(";")
	for _, token := range m.group {
		if token.Kind == TokenParam && !slices.Contains(m.params, token.Text) {
			Fail(token.At, "%s is not a parameter of %s", token, m.name)
		}
	}
	return m
}

// check refuses a bad body, whether or not the macro is ever called.
func (m *macro) check() {
	if !m.temporal {
		checkCedar(m.name.At, (&expander{defining: m}).cedar(nil, inside(m.group), nil))
		return
	}
	m.body = parseBlock(m.group, (*parser).quantity, (*parser).condition)
	m.body.Walk(func(n *Node) bool {
		if n.Op == call {
			m.refuseCall(n.At, n.Name)
		}
		return true
	})
}

// quantity reads a macro body that yields a number.
func (p *parser) quantity() *Node {
	if n := p.operand(); n != nil && (n.IsAggregate() || n.Op == Arith) {
		return n
	}
	return nil
}

func (m *macro) refuseCall(at Pos, name string) {
	Fail(at, "the body of %s calls `%s`, and a macro's body cannot call a macro; pass the call in as an argument", m.name, name)
}

// expander replaces the calls in one file.
type expander struct {
	macros               map[string]*macro
	standard, shorthands builtins
	// shorthandAt names the shorthand that is called at a place, which all its own tokens share.
	shorthandAt map[Pos]string
	defining    *macro // set while a cedar macro's own body is checked
	calls       int
	spent       int
	// Of the rule in hand: its blocks, a clause without shorthands, and what Cedar reads.
	blocks               []*Node
	spelledOut, expanded []Token
}

func (e *expander) spend(at Pos, nodes int) {
	if e.spent += nodes; e.spent > MaxExpansion {
		Fail(at, "the macros of this file expand to more than %d nodes", MaxExpansion)
	}
}

func (e *expander) resolve(at Pos, name string, temporal bool, arguments int) *macro {
	m := e.macros[name]
	if m == nil && e.standard.named(name) != nil {
		m = e.standard.named(name)[0]
		m.check()
		e.macros[name] = m
	}
	switch {
	case m == nil:
		Fail(at, "unknown macro `%s`", name)
	case m.temporal && !temporal:
		Fail(at, "`%s` is a temporal macro; call it inside temporal { }", name)
	case !m.temporal && temporal:
		Fail(at, "`%s` is a cedar macro; call it outside temporal { }", name)
	case len(m.params) != arguments:
		Fail(at, "`%s` takes %d arguments, not %d", name, len(m.params), arguments)
	}
	return m
}

// suffix makes a macro's own variables unique to one call. No written name holds a '#'.
func (e *expander) suffix() string {
	e.calls++
	return "#" + strconv.Itoa(e.calls)
}

// invocation is one call of a temporal macro.
type invocation struct {
	at     Pos
	macro  *macro
	args   []*Node
	suffix string
}

// expand copies a tree with its calls replaced, and with the parameters of in substituted.
func (e *expander) expand(n *Node, in *invocation) *Node {
	out := *n
	if in != nil && n.At.File != in.at.File {
		out.At = in.at
	}
	if (n.Op == param || n.Op == fresh) && in == nil {
		Fail(n.At, "`%s` can be used only in a macro's body", n.Name)
	}
	switch n.Op {
	case call:
		next := &invocation{at: n.At, macro: e.resolve(n.At, n.Name, true, len(n.Args)), suffix: e.suffix()}
		for _, arg := range n.Args {
			next.args = append(next.args, e.expand(arg, nil))
		}
		return e.expand(next.macro.body, next)
	case fresh:
		out.Op, out.Name = Var, n.Name+in.suffix
	case param:
		arg := in.args[slices.Index(in.macro.params, n.Name)]
		e.spend(arg.At, arg.size)
		if n.Fields == nil {
			return arg
		}
		if arg.Op != Match {
			Fail(arg.At, "%s adds fields to %s, so this argument must be a single match", in.macro.name, n.Name)
		}
		out = *arg
		out.Fields = slices.Clone(arg.Fields)
		e.expandFields(&out, n.Fields, in)
		return &out
	}
	e.expandChildren(&out, n, in)
	return &out
}

func (e *expander) expandChildren(out, n *Node, in *invocation) {
	e.spend(out.At, 1)
	out.size, out.Decls, out.Fields, out.Args = 1, nil, nil, nil
	if n.Window != nil {
		out.Window = asWindow(e.expand(n.Window, in))
	}
	for _, decl := range n.Decls {
		out.Decls = append(out.Decls, Decl{Var: asVariable(e.expand(decl.Var, in)), Type: decl.Type})
	}
	e.expandFields(out, n.Fields, in)
	for i, arg := range n.Args {
		arg = e.expand(arg, in)
		switch {
		case n.Op == Tp || n.Op == Sum && i == 1:
			asVariable(arg)
		case n.Op == Compare || n.Op == Arith || n.Op == Array:
			asTerm(arg)
		default:
			asCondition(arg)
		}
		out.Args = append(out.Args, arg)
		out.size += arg.size
	}
}

func (e *expander) expandFields(out *Node, fields []Field, in *invocation) {
	for _, field := range fields {
		field.Value = asTerm(e.expand(field.Value, in))
		out.Fields = append(out.Fields, field)
		out.size += field.Value.size
	}
}

func asWindow(n *Node) *Node {
	if n.Op == Var && n.Name == "run" {
		return &Node{Op: Run, At: n.At}
	}
	if n.Op != Span && n.Op != Run {
		Fail(n.At, "expected a window, such as 10m")
	}
	return n
}

func asVariable(n *Node) *Node {
	if n.Op != Var {
		Fail(n.At, "expected the name of a variable")
	}
	return n
}

func asTerm(n *Node) *Node {
	if n.IsCondition() || n.Op == Span {
		Fail(n.At, "expected a value, not a condition or a window")
	}
	return n
}

func asCondition(n *Node) *Node {
	if !n.IsCondition() {
		Fail(n.At, "expected a condition; compare a count or a sum with a number to get one")
	}
	return n
}

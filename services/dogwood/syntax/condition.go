package syntax

import "strings"

// parser reads the inside of a block. Its methods return nil, leaving the cursor anywhere, when their
// form is not there; first tries the next form, and the failure that got furthest is the one reported.
type parser struct {
	Cursor
	depth    int
	furthest int
	wanted   string
	// parsed holds the aggregates and calls, which several forms try at one place. Parsing them again
	// would take time exponential in their nesting.
	parsed map[int]parsed
}

type parsed struct {
	node *Node
	end  int
}

// parseBlock reads a group in braces as one of the forms.
func parseBlock(group []Token, forms ...func(*parser) *Node) *Node {
	checkOperators(group)
	p := &parser{Cursor: Cursor{Tokens: group}}
	for _, form := range forms {
		p.Index = 1
		if n := form(p); n != nil && p.Index == len(group)-1 {
			return n
		} else if n != nil {
			p.want("`&&` or the end of the block")
		}
	}
	found := group[min(p.furthest, len(group)-1)]
	switch found.Text {
	case "||":
		Fail(found.At, "a temporal block has no `||`; join two blocks: when { temporal { A } || temporal { B } }")
	case "like":
		Fail(found.At, "in a temporal block, `like` is a field's pattern: { input.path: like \"./data/*\" }")
	case "in", "has":
		Fail(found.At, "a temporal block has no %s; put this test in a `when { }` clause of its own", found)
	}
	Fail(found.At, "expected %s, found %s", p.wanted, found)
	return nil
}

func (p *parser) want(what string) *Node {
	if p.Index >= p.furthest {
		p.furthest, p.wanted = p.Index, what
	}
	return nil
}

func (p *parser) expect(text string) bool {
	if p.Take(text) {
		return true
	}
	if p.Index >= p.furthest {
		p.want("`" + text + "`")
	}
	return false
}

func (p *parser) first(what string, forms ...func(*parser) *Node) *Node {
	start := p.Index
	for _, form := range forms {
		if n := form(p); n != nil {
			return n
		}
		p.Index = start
	}
	return p.want(what)
}

func (p *parser) node(op Op) *Node { return &Node{Op: op, At: p.Peek(0).At} }

// with adds to n the argument that form reads, one level deeper.
func (p *parser) with(n *Node, form func(*parser) *Node) *Node {
	if p.depth++; p.depth > MaxDepth {
		Fail(n.At, "operators nest more than %d deep", MaxDepth)
	}
	arg := form(p)
	p.depth--
	if arg == nil {
		return nil
	}
	n.Args = append(n.Args, arg)
	return n
}

func (p *parser) condition() *Node {
	first := p.link()
	if first == nil || p.Peek(0).Text != "&&" {
		return first
	}
	and := &Node{Op: And, At: first.At, Args: []*Node{first}}
	for p.Take("&&") {
		next := p.link()
		if next == nil {
			return nil
		}
		and.Args = append(and.Args, next)
	}
	return and
}

func (p *parser) link() *Node {
	left := p.negation()
	if left == nil || p.Peek(0).Text != "since" {
		return left
	}
	since := &Node{Op: Since, At: p.Next().At, Args: []*Node{left}}
	return p.windowed(since)
}

func (p *parser) negation() *Node {
	if p.Peek(0).Text == "!" {
		return p.with(&Node{Op: Not, At: p.Next().At}, (*parser).negation)
	}
	return p.first("a condition", (*parser).comparison, (*parser).parenthesized, (*parser).past,
		(*parser).exists, (*parser).timepoint, (*parser).call, (*parser).match)
}

func (p *parser) atom() *Node {
	return p.first("a match, or a condition in parentheses", (*parser).parenthesized, (*parser).timepoint,
		(*parser).call, (*parser).match, (*parser).comparison)
}

func (p *parser) parenthesized() *Node { return p.enclosed((*parser).condition) }

func (p *parser) enclosed(form func(*parser) *Node) *Node {
	if !p.Take("(") {
		return nil
	}
	if n := form(p); n != nil && p.expect(")") {
		return n
	}
	return nil
}

func (p *parser) past() *Node {
	switch p.Peek(0).Text {
	case "formerly":
		return p.windowed(&Node{Op: Formerly, At: p.Next().At})
	case "previous":
		return p.windowed(&Node{Op: Previous, At: p.Next().At})
	}
	return nil
}

// windowed reads the window and the operand of a temporal operator.
func (p *parser) windowed(n *Node) *Node {
	if !p.Take("within") {
		return p.want("a window, such as `within 1h`")
	}
	switch token := p.Peek(0); {
	case token.Kind == TokenParam:
		n.Window = &Node{Op: param, At: p.Next().At, Name: token.Text}
	case token.Text == "run":
		n.Window = &Node{Op: Run, At: p.Next().At}
	default:
		n.Window = p.first("a length of time in s, m, h or d, such as 10m", (*parser).span)
	}
	if n.Window == nil {
		return nil
	}
	return p.with(n, (*parser).atom)
}

func (p *parser) span() *Node {
	at := p.Peek(0).At
	if seconds, ok := p.Span(); ok {
		return &Node{Op: Span, At: at, Int: seconds}
	}
	return nil
}

func (p *parser) exists() *Node {
	if p.Peek(0).Text != "exists" {
		return nil
	}
	n := &Node{Op: Exists, At: p.Next().At}
	if !p.declare(n) || !p.expect(".") {
		return nil
	}
	return p.with(n, (*parser).condition)
}

func (p *parser) declare(n *Node) bool {
	if !p.expect("(") {
		return false
	}
	variable := p.variable()
	if variable == nil || !p.expect(":") {
		return false
	}
	name := p.Names("::")
	if name == nil {
		p.want("a type")
		return false
	}
	n.Decls = append(n.Decls, Decl{Var: variable, Type: strings.Join(name, "::")})
	return p.expect(")")
}

func (p *parser) timepoint() *Node {
	if p.Peek(0).Text != "tp" {
		return nil
	}
	return p.with(&Node{Op: Tp, At: p.Next().At}, func(p *parser) *Node { return p.enclosed((*parser).variable) })
}

func (p *parser) match() *Node {
	n := p.node(Match)
	var ok bool
	if p.Peek(0).Kind == TokenParam {
		n.Op, n.Name = param, p.Next().Text
	} else if n.Name, n.Text, ok = p.Entity(); !ok {
		return nil
	} else if p.Peek(1).Kind != TokenName || !p.Take("::") {
		return p.want("an event kind, such as `::response`")
	} else if n.Kind = p.Next().Text; p.Peek(0).Text != "{" {
		return p.want("the event's fields in braces, or `{}`")
	}
	for p.Take("{") {
		if n.Fields == nil {
			n.Fields = []Field{}
		}
		if !p.list("}", func() bool { return p.field(n) }) {
			return nil
		}
	}
	return n
}

// list reads items with commas between them, and the closing bracket.
func (p *parser) list(closer string, item func() bool) bool {
	if p.Take(closer) {
		return true
	}
	for item() {
		if !p.Take(",") {
			return p.expect(closer)
		}
	}
	return false
}

func (p *parser) field(n *Node) bool {
	field := Field{At: p.Peek(0).At, Path: p.Names(".")}
	if field.Path == nil {
		p.want("a field, such as input.host")
		return false
	}
	if !p.expect(":") {
		return false
	}
	if at := p.Peek(1).At; p.Peek(1).Kind == TokenString && p.Take("like") {
		field.Value = &Node{Op: Like, At: at, Path: p.Next().Pattern()}
	} else {
		field.Value = p.term()
	}
	n.Fields = append(n.Fields, field)
	return field.Value != nil
}

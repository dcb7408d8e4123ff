package syntax

import (
	"slices"
	"strings"

	"github.com/cedar-policy/cedar-go/types"
)

func (p *parser) comparison() *Node {
	left := p.operand()
	if left == nil {
		return nil
	}
	switch p.Peek(0).Text {
	case "<", "<=", ">", ">=", "==", "!=":
		return p.with(&Node{Op: Compare, At: left.At, Name: p.Next().Text, Args: []*Node{left}}, (*parser).operand)
	}
	return p.want("a comparison, such as `==`")
}

func (p *parser) operand() *Node { return p.chain((*parser).product, "+", "-") }
func (p *parser) product() *Node { return p.chain((*parser).term, "*") }

func (p *parser) chain(form func(*parser) *Node, operators ...string) *Node {
	left := form(p)
	for left != nil && slices.Contains(operators, p.Peek(0).Text) {
		left = p.with(&Node{Op: Arith, At: left.At, Name: p.Next().Text, Args: []*Node{left}}, form)
	}
	return left
}

func (p *parser) term() *Node {
	return p.first("a value", (*parser).literal, (*parser).grouped, (*parser).aggregate, (*parser).call,
		(*parser).array, (*parser).request, (*parser).variable)
}

func (p *parser) grouped() *Node { return p.enclosed((*parser).operand) }

func (p *parser) literal() *Node {
	n := Node{At: p.Peek(0).At}
	var ok bool
	if n.Name, n.Text, ok = p.Entity(); ok {
		n.Op = Entity
	} else if n.Int, ok = p.Int(); ok {
		n.Op = Int
	} else if p.Peek(0).Kind == TokenString {
		n.Op, n.Text = String, p.Next().Unquote()
	} else if p.Peek(2).Kind == TokenString && p.Peek(3).Text == ")" && p.Take("decimal", "(") {
		n.Op, n.Text = Decimal, p.Next().Unquote()
		p.Index++
		if _, err := types.ParseDecimal(n.Text); err != nil {
			Fail(n.At, "%q is not a decimal, which has a point and at most four digits after it", n.Text)
		}
	} else if p.Take("true") {
		n.Op, n.Int = Bool, 1
	} else if p.Take("false") {
		n.Op = Bool
	} else if p.Take("*") || p.Take("_") {
		n.Op = Wildcard
	} else {
		return nil
	}
	return new(n)
}

func (p *parser) array() *Node {
	if p.Peek(0).Text != "[" {
		return nil
	}
	n := &Node{Op: Array, At: p.Next().At}
	if !p.list("]", func() bool { return p.with(n, (*parser).term) != nil }) {
		return nil
	}
	return n
}

func (p *parser) request() *Node {
	if root := p.Peek(0).Text; root != "principal" && root != "resource" && (root != "context" || p.Peek(1).Text != ".") {
		return nil
	}
	n := p.node(Request)
	n.Path = p.Names(".")
	return n
}

func (p *parser) variable() *Node {
	token := p.Peek(0)
	op := Var
	switch token.Kind {
	case TokenName:
	case TokenParam:
		op = param
	case TokenFresh:
		op = fresh
	default:
		return p.want("a variable")
	}
	p.Index++
	return &Node{Op: op, At: token.At, Name: token.Text}
}

// once parses the form at this place no more than once.
func (p *parser) once(form func(*parser) *Node) *Node {
	start := p.Index
	known, ok := p.parsed[start]
	if !ok {
		known.node = form(p)
		known.end = p.Index
		if p.parsed == nil {
			p.parsed = map[int]parsed{}
		}
		p.parsed[start] = known
	}
	p.Index = known.end
	return known.node
}

func (p *parser) aggregate() *Node {
	if word := p.Peek(0).Text; word != "count" && word != "sum" || p.Peek(1).Text == "(" {
		return nil
	}
	return p.once(func(p *parser) *Node {
		n := p.node(Count)
		var summed *Node
		if p.Next().Text == "sum" {
			if n.Op, summed = Sum, p.variable(); summed == nil {
				return nil
			}
		}
		for more := p.expect("for"); more; more = p.Take(",") {
			if !p.declare(n) {
				return nil
			}
		}
		if n.Decls == nil || !p.expect(".") || !p.expect("where") || p.with(n, (*parser).condition) == nil {
			return nil
		}
		if summed != nil {
			n.Args = append(n.Args, summed)
		}
		return n
	})
}

func (p *parser) call() *Node {
	start, at := p.Index, p.Peek(0).At
	name := p.Names("::")
	if name == nil || p.Peek(0).Text != "(" {
		return nil
	}
	if len(name) > 1 {
		refuseProvider(at, strings.Join(name, "::"))
	}
	if name[0] == "tp" {
		return nil
	}
	p.Index = start
	return p.once(func(p *parser) *Node {
		n := &Node{Op: call, At: at, Name: name[0]}
		p.Index += 2
		if !p.list(")", func() bool { return p.with(n, (*parser).argument) != nil }) {
			return nil
		}
		return n
	})
}

func (p *parser) argument() *Node {
	start := p.Index
	for _, form := range []func(*parser) *Node{(*parser).span, (*parser).condition, (*parser).operand} {
		p.Index = start
		if n := form(p); n != nil && (p.Peek(0).Text == "," || p.Peek(0).Text == ")") {
			return n
		} else if n != nil {
			p.want("`,` or `)`")
		}
	}
	return nil
}

func refuseProvider(at Pos, name string) {
	Fail(at, "`%s` is an information provider, and information providers are not supported", name)
}

package awk

import (
	"math"
	"strings"

	"boxwood/shelld/internal/utility/regex"
)

// An expression is compiled as it is parsed. Beside eval, it has the fields that its form allows.
type expression struct {
	eval    func() value
	cell    func() *value // a variable or an element
	special func() place  // a field, or NF
	pattern func() *regex.Regexp
	list    []expression // (a, b)
}

// A place is something that can be assigned, once its subscripts have been worked out.
type place struct {
	cell  *value
	field int // if there is no cell; -1 is NF
}

func (a *awk) load(at place) value {
	switch {
	case at.cell != nil:
		return *at.cell
	case at.field < 0:
		return whole(len(a.splitFields()))
	}
	return a.field(at.field)
}

func (a *awk) store(at place, v value) {
	switch {
	case v.kind == isArray || at.cell != nil && at.cell.kind == isArray:
		a.fail("attempt to use array in a scalar context")
	case at.cell != nil:
		*at.cell = v
		at.cell.array = nil
	case at.field < 0:
		a.resize(v.integer())
	default:
		a.setField(at.field, v)
	}
}

func (e expression) assignable() bool { return e.cell != nil || e.special != nil }

func (e expression) place() func() place {
	if e.special != nil {
		return e.special
	}
	if e.cell == nil {
		panic(syntaxError("syntax error"))
	}
	return func() place { return place{cell: e.cell()} }
}

func computed(eval func() value) expression { return expression{eval: eval} }

func literal(v value) expression { return computed(func() value { return v }) }

func (p *parser) expression() expression {
	defer p.nest()()
	left := p.or()
	if !p.joined("?") {
		return left
	}
	then := p.expression().eval
	if p.skip("\n"); !p.joined(":") {
		panic(syntaxError("syntax error"))
	}
	condition, otherwise := left.eval, p.expression().eval
	return computed(func() value {
		if condition().isTrue() {
			return then()
		}
		return otherwise()
	})
}

func (p *parser) or() expression {
	e := p.and()
	for p.joined("||") {
		left, right := e.eval, p.and().eval
		e = computed(func() value { return truth(left().isTrue() || right().isTrue()) })
	}
	return e
}

func (p *parser) and() expression {
	e := p.membership()
	for p.joined("&&") {
		left, right := e.eval, p.membership().eval
		e = computed(func() value { return truth(left().isTrue() && right().isTrue()) })
	}
	return e
}

func (p *parser) membership() expression {
	e := p.matching()
	for p.take("in") {
		if e.list == nil {
			e.list = []expression{e}
		}
		key, in := p.key(e.list), p.arrayOf(p.subscripted(p.variable(p.expect(tokenName))))
		e = computed(func() value { return truth(in().elements[key()] != nil) })
		if p.is("==", "!=") {
			e = p.comparisonOf(e)
		}
	}
	return e
}

func (p *parser) matching() expression {
	e, a := p.comparisonOf(p.piped()), p.awk
	for p.is("~", "!~") {
		wanted := p.is("~")
		p.advance()
		subject, pattern := e.eval, p.regexpOf(p.comparisonOf(p.piped()))
		e = computed(func() value {
			text := a.text(subject())
			return truth(pattern().MatchString(text) == wanted)
		})
	}
	return e
}

func (p *parser) comparisonOf(e expression) expression {
	if !p.is("<", "<=", "==", "!=", ">=", ">") || p.inPrint && p.is(">") {
		return e
	}
	less, equal, greater := strings.ContainsAny(p.token, "<!"), p.is("<=", "==", ">="), strings.ContainsAny(p.token, ">!")
	p.advance()
	a, left, right := p.awk, e.eval, p.piped().eval
	return computed(func() value {
		order := a.compare(left(), right())
		return truth(order < 0 && less || order == 0 && equal || order > 0 && greater)
	})
}

func (p *parser) piped() expression {
	e := p.concatenation()
	for p.is("|") && p.peek() == "getline" {
		p.advance()
		e = p.getline(e.eval)
	}
	return e
}

func (p *parser) concatenation() expression {
	e, a := p.sum(), p.awk
	parts := []func() value{e.eval}
	for p.is(tokenName, tokenCall, tokenBuiltin, tokenNumber, tokenString, "$", "(", "!", "++", "--") {
		parts = append(parts, p.sum().eval)
	}
	if len(parts) == 1 {
		return e
	}
	return computed(func() value {
		texts := make([]string, 0, 8)
		for _, part := range parts {
			texts = append(texts, a.text(part()))
		}
		return str(a.concatenate(texts))
	})
}

func (p *parser) arithmetic(operator byte) func(x, y float64) float64 {
	switch operator {
	case '+':
		return func(x, y float64) float64 { return x + y }
	case '-':
		return func(x, y float64) float64 { return x - y }
	case '*':
		return func(x, y float64) float64 { return x * y }
	case '^':
		return math.Pow
	}
	return func(x, y float64) float64 {
		switch {
		case y == 0 && operator == '/':
			p.fail("division by zero attempted")
		case y == 0:
			p.fail("division by zero attempted in `%%'")
		case operator == '/':
			return x / y
		case x >= 0 && y >= 1 && x < 1<<53 && y < 1<<53 && x == math.Trunc(x) && y == math.Trunc(y):
			return float64(int64(x) % int64(y))
		}
		return math.Mod(x, y)
	}
}

// operator takes an arithmetic operator, which may be that of an assignment.
func (p *parser) operator() func(x, y float64) float64 {
	symbol := strings.Replace(p.token, "**", "^", 1)[0]
	p.advance()
	return p.arithmetic(symbol)
}

func (p *parser) chain(operand func() expression, operators ...string) expression {
	e := operand()
	for p.is(operators...) {
		left, apply := e.eval, p.operator()
		right := operand().eval
		e = computed(func() value { return num(apply(left().float(), right().float())) })
	}
	return e
}

func (p *parser) sum() expression     { return p.chain(p.product, "+", "-") }
func (p *parser) product() expression { return p.chain(p.unary, "*", "/", "%") }

func (p *parser) unary() expression {
	defer p.nest()()
	switch {
	case p.take("!"):
		operand := p.unary().eval
		return computed(func() value { return truth(!operand().isTrue()) })
	case p.is("+", "-"):
		apply := p.operator()
		operand := p.unary().eval
		return computed(func() value { return num(apply(0, operand().float())) })
	}
	e := p.assignment()
	if !p.is("^", "**") {
		return e
	}
	p.advance()
	base, exponent := e.eval, p.unary().eval
	return computed(func() value { return num(math.Pow(base().float(), exponent().float())) })
}

// assignment binds as tightly as its target, so that "a && b = 1" assigns.
func (p *parser) assignment() expression {
	e, a := p.primary(), p.awk
	switch {
	case !e.assignable():
		return e
	case p.is("++", "--"):
		return p.increment(p.operator(), e, true)
	case p.joined("="):
		target, source := e.place(), p.expression().eval
		return computed(func() value {
			v := source()
			a.store(target(), v)
			return v
		})
	case p.is("+=", "-=", "*=", "/=", "%=", "^=", "**="):
		target, apply := e.place(), p.operator()
		source := p.expression().eval
		return computed(func() value {
			y, at := source().float(), target()
			v := num(apply(a.load(at).float(), y))
			a.store(at, v)
			return v
		})
	}
	return e
}

func (p *parser) increment(apply func(x, y float64) float64, e expression, givesOld bool) expression {
	a, target := p.awk, e.place()
	return computed(func() value {
		at := target()
		old := a.load(at).float()
		v := num(apply(old, 1))
		if a.store(at, v); givesOld {
			return num(old)
		}
		return v
	})
}

package awk

import (
	"slices"
	"strings"

	"boxwood/shelld/internal/utility/regex"
)

func (p *parser) primary() expression {
	defer p.nest()()
	switch a := p.awk; p.token {
	case tokenNumber:
		return literal(numberOf(p.expect(tokenNumber)))
	case tokenString:
		return literal(str(p.expect(tokenString)))
	case "/", "/=":
		pattern := p.regexpLiteral()
		return expression{pattern: pattern, eval: func() value { return truth(pattern().MatchString(a.record())) }}
	case "$":
		p.advance()
		return p.fieldReference()
	case "++", "--":
		apply := p.operator()
		return p.increment(apply, p.primary(), false)
	case "(":
		list := p.enclosed("(", ")")
		if len(list) == 0 {
			panic(syntaxError("syntax error"))
		}
		if len(list) > 1 && !p.is("in") && !p.inPrint {
			panic(syntaxError("syntax error"))
		}
		return expression{eval: list[0].eval, list: list}
	case "getline":
		return p.getline(nil)
	case tokenBuiltin:
		return p.builtin(p.expect(tokenBuiltin))
	case tokenCall:
		return p.call(p.expect(tokenCall))
	}
	return p.subscripted(p.variable(p.expect(tokenName)))
}

func (p *parser) fieldReference() expression {
	operand := p.primary
	if p.is("+", "-", "!") {
		operand = p.unary
	}
	a, number := p.awk, operand().eval
	index := func() int {
		i := number().integer()
		if i < 0 {
			a.fail("attempt to access field %d", i)
		}
		return i
	}
	return expression{eval: func() value { return a.field(index()) }, special: func() place { return place{field: index()} }}
}

// enclosed reads expressions between brackets, where ">" always compares.
func (p *parser) enclosed(opening, closing string) (list []expression) {
	defer func(was bool) { p.inPrint = was }(p.inPrint)
	p.inPrint = false
	p.expect(opening)
	if p.skip("\n"); !p.is(closing) {
		list = p.expressions()
	}
	p.skip("\n")
	p.expect(closing)
	return list
}

func (p *parser) expressions() []expression {
	list := []expression{p.expression()}
	for p.joined(",") {
		list = append(list, p.expression())
	}
	return list
}

func (p *parser) variable(name string) expression {
	a := p.awk
	if i := slices.Index(p.parameters, name); i >= 0 {
		return expression{eval: func() value { return a.locals[i] }, cell: func() *value { return &a.locals[i] }}
	}
	if name == "NF" {
		return expression{eval: func() value { return whole(len(a.splitFields())) }, special: func() place { return place{field: -1} }}
	}
	cell := a.global(name)
	return expression{eval: func() value { return *cell }, cell: func() *value { return cell }}
}

func (p *parser) subscripted(e expression) expression {
	for a := p.awk; p.is("["); {
		in, key := p.arrayOf(e), p.key(p.enclosed("[", "]"))
		cell := func() *value {
			name := key()
			return a.cell(in(), name)
		}
		e = expression{eval: func() value { return *cell() }, cell: cell}
	}
	return e
}

func (p *parser) arrayOf(e expression) func() *array {
	if e.cell == nil {
		panic(syntaxError("an array is needed here"))
	}
	a, cell := p.awk, e.cell
	return func() *array { return a.arrayIn(cell()) }
}

func (p *parser) key(list []expression) func() string {
	a := p.awk
	if len(list) == 0 {
		panic(syntaxError("syntax error"))
	}
	if only := list[0].eval; len(list) == 1 {
		return func() string { return a.text(only()) }
	}
	separator := a.global("SUBSEP")
	return func() string {
		parts := make([]string, len(list))
		for i := range list {
			parts[i] = a.text(list[i].eval())
		}
		return strings.Join(parts, a.text(*separator))
	}
}

func (p *parser) regexpLiteral() func() *regex.Regexp {
	a, source := p.awk, p.delimited('/', "regexp")
	exact, err := a.Compile(a.regexOptions(false), source)
	if err != nil {
		panic(syntaxError("error: " + err.Error() + ": /" + source + "/"))
	}
	p.advance()
	return func() *regex.Regexp {
		if a.ignoreCase.isTrue() {
			return a.regexp(source)
		}
		return exact
	}
}

// regexpOf takes an expression as a pattern: a literal one, or its text.
func (p *parser) regexpOf(e expression) func() *regex.Regexp {
	if e.pattern != nil {
		return e.pattern
	}
	a, source := p.awk, e.eval
	return func() *regex.Regexp { return a.regexp(a.text(source())) }
}

// getline reads the forms of getline; command is what stood before a "|".
func (p *parser) getline(command func() value) expression {
	p.expect("getline")
	a, source := p.awk, command
	target := func() place { return place{} }
	if p.is(tokenName, "$") {
		target = p.primary().place()
	}
	if command == nil && p.take("<") {
		source = p.sum().eval
	}
	return computed(func() value {
		next := a.nextRecord
		if source != nil {
			from := a.readerOf(a.text(source()), command != nil)
			if from == nil {
				return num(-1)
			}
			next = func() (string, bool) { return a.readRecord(from.lines) }
		}
		record, ok := next()
		if ok {
			a.store(target(), input(record))
		}
		return truth(ok)
	})
}

const maxCallDepth = 20_000

type function struct {
	parameters int
	body       statement
}

func (p *parser) functionNamed(name string) *function {
	if p.functions[name] == nil {
		p.functions[name] = &function{}
	}
	return p.functions[name]
}

// A skipping is the panic of a function that has run next or nextfile.
type skipping flow

func (p *parser) call(name string) expression {
	a, f, args := p.awk, p.functionNamed(name), p.enclosed("(", ")")
	return computed(func() value {
		if f.body == nil {
			a.fail("function `%s' not defined", name)
		}
		locals := make([]value, max(f.parameters, len(args)))
		for i := range args {
			if args[i].cell == nil {
				locals[i] = args[i].eval()
				continue
			}
			cell := args[i].cell()
			if cell.kind == unset && cell.array == nil {
				cell.array = &array{}
			}
			locals[i] = *cell
		}
		if a.depth++; a.depth > maxCallDepth {
			a.fail("calls are nested deeper than the limit of %d", maxCallDepth)
		}
		a.tick()
		a.locals, locals = locals, a.locals
		ending := f.body()
		a.locals, a.depth = locals, a.depth-1
		switch ending {
		case flowReturn:
			return a.returned
		case flowOn:
			return value{}
		}
		panic(skipping(ending))
	})
}

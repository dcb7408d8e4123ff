package awk

import "strings"

const maxNesting = 2000

type parser struct {
	*awk
	lexer
	functions  map[string]*function
	parameters []string // nil outside a function
	inPrint    bool     // ">" redirects
	loops      int
	nesting    int
}

func (p *parser) nest() (leave func()) {
	if p.nesting++; p.nesting > maxNesting {
		panic(syntaxError("the program is nested too deeply"))
	}
	return func() { p.nesting-- }
}

// parse returns the actions for BEGIN, END, BEGINFILE and ENDFILE, and under "" those for each record.
func (a *awk) parse(source string) map[string][]statement {
	p := &parser{awk: a, lexer: lexer{source: source}, functions: map[string]*function{}}
	defer func() {
		switch problem := recover().(type) {
		case nil:
		case syntaxError:
			start := strings.LastIndexByte(source[:p.start], '\n') + 1
			line, _, _ := strings.Cut(source[start:], "\n")
			a.Warnf("cmd. line:%d: %s", p.line(), line)
			a.Warnf("cmd. line:%d: %*s^ %s", p.line(), p.start-start, "", problem)
			a.Exit(1)
		default:
			panic(problem)
		}
	}()
	actions := map[string][]statement{}
	p.advance()
	for p.skip("\n", ";"); !p.is(tokenEnd); p.skip("\n", ";") {
		switch when := p.token; {
		case p.take("function") || p.take("func"):
			p.definition()
		case p.is("BEGIN", "END", "BEGINFILE", "ENDFILE"):
			p.advance()
			actions[when] = append(actions[when], p.block())
		case p.is("{"):
			actions[""] = append(actions[""], p.block())
		default:
			actions[""] = append(actions[""], p.rule())
		}
	}
	return actions
}

func (p *parser) definition() {
	if p.is(tokenName) {
		p.token = tokenCall
	}
	f := p.functionNamed(p.expect(tokenCall))
	p.expect("(")
	for p.parameters = []string{}; !p.is(")"); p.joined(",") {
		p.parameters = append(p.parameters, p.expect(tokenName))
	}
	p.joined(")")
	f.parameters, f.body, p.parameters = len(p.parameters), p.block(), nil
}

func (p *parser) rule() statement {
	a, selects := p.awk, p.expression().eval
	if p.joined(",") {
		from, to, inside := selects, p.expression().eval, false
		selects = func() value {
			selected := inside || from().isTrue()
			inside = selected && !to().isTrue()
			return truth(selected)
		}
	}
	action := statement(func() flow {
		a.printValues(a.Out, nil)
		return flowOn
	})
	if p.is("{") {
		action = p.block()
	} else if !p.is("\n", tokenEnd) {
		p.expect(";")
	}
	return func() flow {
		if selects().isTrue() {
			return action()
		}
		return flowOn
	}
}

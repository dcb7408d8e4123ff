package awk

import "slices"

// A flow says where to go after a statement.
type flow uint8

const (
	flowOn flow = iota
	flowBreak
	flowContinue
	flowReturn
	flowNext
	flowNextFile
	flowExit
)

type statement func() flow

func nothing() flow { return flowOn }

func sequence(steps []statement) statement {
	if len(steps) == 1 {
		return steps[0]
	}
	return func() flow {
		for _, step := range steps {
			if ending := step(); ending != flowOn {
				return ending
			}
		}
		return flowOn
	}
}

func (p *parser) statements() statement {
	var steps []statement
	for p.skip("\n", ";"); !p.is("}", "case", "default"); p.skip("\n", ";") {
		steps = append(steps, p.statement())
	}
	return sequence(steps)
}

func (p *parser) block() statement {
	p.expect("{")
	body := p.statements()
	p.expect("}")
	return body
}

func (p *parser) condition() func() value {
	p.expect("(")
	condition := p.expression().eval
	p.expect(")")
	return condition
}

func (p *parser) statement() statement {
	defer p.nest()()
	switch p.skip("\n"); {
	case p.is("{"):
		return p.block()
	case p.take(";"):
		return nothing
	case p.take("if"):
		return p.branch()
	case p.take("while"):
		condition := p.condition()
		return p.loop(condition, p.loopBody(), nothing, false)
	case p.take("for"):
		return p.forLoop()
	case p.take("switch"):
		return p.selection()
	case p.take("do"):
		body := p.loopBody()
		p.skip("\n", ";")
		p.expect("while")
		return p.loop(p.condition(), body, nothing, true)
	}
	simple := p.simple()
	if !p.take(";") && !p.is("}") {
		p.expect("\n")
	}
	return simple
}

func (p *parser) branch() statement {
	condition, then, otherwise := p.condition(), p.statement(), statement(nothing)
	if p.skip("\n", ";"); p.take("else") {
		otherwise = p.statement()
	}
	return func() flow {
		if condition().isTrue() {
			return then()
		}
		return otherwise()
	}
}

func (p *parser) loopBody() statement {
	p.loops++
	defer func() { p.loops-- }()
	return p.statement()
}

// repeat runs one turn of a loop, and says whether to go on and, if not, how the loop ends.
func (a *awk) repeat(body statement) (flow, bool) {
	a.tick()
	switch ending := body(); ending {
	case flowOn, flowContinue:
		return flowOn, true
	case flowBreak:
		return flowOn, false
	default:
		return ending, false
	}
}

func (a *awk) loop(condition func() value, body, step statement, atLeastOnce bool) statement {
	return func() flow {
		for first := atLeastOnce; first || condition().isTrue(); first = false {
			if ending, more := a.repeat(body); !more {
				return ending
			}
			step()
		}
		return flowOn
	}
}

func (p *parser) forLoop() statement {
	p.expect("(")
	if p.is(tokenName) && p.peek() == "in" {
		return p.forIn()
	}
	start, condition, step := statement(nothing), literal(num(1)).eval, statement(nothing)
	if !p.is(";") {
		start = p.simple()
	}
	p.expect(";")
	if p.skip("\n"); !p.is(";") {
		condition = p.expression().eval
	}
	p.expect(";")
	if p.skip("\n"); !p.is(")") {
		step = p.simple()
	}
	p.expect(")")
	return sequence([]statement{start, p.loop(condition, p.loopBody(), step, false)})
}

func (p *parser) forIn() statement {
	a, target := p.awk, p.variable(p.expect(tokenName)).place()
	p.expect("in")
	in := p.arrayOf(p.subscripted(p.variable(p.expect(tokenName))))
	p.expect(")")
	body, settings := p.loopBody(), a.arrayIn(a.global("PROCINFO"))
	return func() flow {
		order := ""
		if e := settings.elements["sorted_in"]; e != nil {
			order = e.text
		}
		for _, key := range a.keys(in(), order) {
			a.store(target(), str(key))
			if ending, more := a.repeat(body); !more {
				return ending
			}
		}
		return flowOn
	}
}

func (p *parser) selection() statement {
	a, subject := p.awk, p.condition()
	var labels []expression
	var bodies []statement
	p.skip("\n")
	p.expect("{")
	p.loops++
	for p.skip("\n"); !p.take("}"); {
		var label expression
		if !p.take("default") {
			p.expect("case")
			label = p.unary()
		}
		p.expect(":")
		labels, bodies = append(labels, label), append(bodies, p.statements())
	}
	p.loops--
	return func() flow {
		v := subject()
		i := slices.IndexFunc(labels, func(label expression) bool {
			if label.pattern != nil {
				return label.pattern().MatchString(a.text(v))
			}
			return label.eval != nil && a.compare(v, label.eval()) == 0
		})
		if i < 0 {
			i = slices.IndexFunc(labels, func(label expression) bool { return label.eval == nil })
		}
		if i >= 0 {
			if ending := sequence(bodies[i:])(); ending != flowBreak {
				return ending
			}
		}
		return flowOn
	}
}

func (p *parser) atStatementEnd() bool { return p.is(";", "\n", "}") }

func (p *parser) simple() statement {
	a := p.awk
	if ending, ok := map[string]flow{"break": flowBreak, "continue": flowContinue, "next": flowNext, "nextfile": flowNextFile}[p.token]; ok {
		if ending < flowNext && p.loops == 0 {
			panic(syntaxError("error: `" + p.token + "' is not allowed outside a loop or switch"))
		}
		p.advance()
		return func() flow { return ending }
	}
	switch {
	case p.is("print", "printf"):
		return p.print()
	case p.take("delete"):
		return p.deletion()
	case p.take("exit"):
		status := func() value { return whole(a.status) }
		if !p.atStatementEnd() {
			status = p.expression().eval
		}
		return func() flow {
			a.status = status().integer() & 0xFF
			return flowExit
		}
	case p.parameters != nil && p.take("return"):
		result := literal(value{}).eval
		if !p.atStatementEnd() {
			result = p.expression().eval
		}
		return func() flow {
			a.returned = result()
			return flowReturn
		}
	}
	eval := p.expression().eval
	return func() flow {
		eval()
		return flowOn
	}
}

func (p *parser) deletion() statement {
	a, in := p.awk, p.arrayOf(p.variable(p.expect(tokenName)))
	remove := func() { clear(in().elements) }
	for next := in; p.is("["); {
		parent, key := next, p.key(p.enclosed("[", "]"))
		remove = func() { delete(parent().elements, key()) }
		next = func() *array { return a.arrayIn(a.cell(parent(), key())) }
	}
	return func() flow {
		remove()
		return flowOn
	}
}

func evaluate(list []expression, values []value) []value {
	for i := range list {
		values = append(values, list[i].eval())
	}
	return values
}

func (p *parser) print() statement {
	a, formats := p.awk, p.is("printf")
	p.advance()
	var args []expression
	if p.inPrint = true; !p.atStatementEnd() && !p.is(">", ">>", "|") {
		if args = p.expressions(); len(args) == 1 && args[0].list != nil {
			args = args[0].list
		}
	}
	mode, name := p.token, literal(value{}).eval
	if p.take(">") || p.take(">>") || p.take("|") {
		name = p.concatenation().eval
	} else {
		mode = ""
	}
	if p.inPrint = false; formats && len(args) == 0 {
		panic(syntaxError("printf: no arguments"))
	}
	return func() flow {
		values, out := evaluate(args, make([]value, 0, 8)), a.Out
		if mode != "" {
			out = a.writerOf(a.text(name()), mode)
		}
		if formats {
			out.Text(a.sprintf(a.text(values[0]), values[1:]))
		} else {
			a.printValues(out, values)
		}
		if out == a.errors || a.onTerminal {
			out.Flush()
		}
		return flowOn
	}
}

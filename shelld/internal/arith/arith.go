// Package arith evaluates bash's arithmetic. It works on text, as bash does:
// a variable's value is itself an expression, and `$op` may be an operator.
package arith

import (
	"fmt"
	"strconv"
	"strings"
)

const maxDepth = 1024

// Variables is the shell's side. A reference is a name with an optional
// subscript; Resolve evaluates that subscript once, for Get and Set.
type Variables[Place any] interface {
	Resolve(reference string) (Place, error)
	Get(Place) (string, error)
	Set(place Place, value string) error
}

// Eval evaluates an expression. The empty one is 0.
func Eval[Place any](text string, vars Variables[Place]) (int64, error) {
	return eval(text, vars, 0)
}

func eval[Place any](text string, vars Variables[Place], depth int) (int64, error) {
	if text != "" && text[0] > '0' && text[0] <= '9' {
		if n, err := strconv.ParseInt(text, 10, 64); err == nil {
			return n, nil
		}
	}
	p := parser[Place]{text: text, vars: vars, depth: depth}
	if p.skipSpace(); p.at == len(text) {
		return 0, nil
	}
	n := p.sequence()
	if p.skipSpace(); p.at < len(text) {
		p.token = p.at
		if strings.ContainsAny(text[p.at:p.at+1], ".@#$'\"\\{};") {
			p.fail("syntax error: invalid arithmetic operator")
		}
		p.fail("syntax error in expression")
	}
	return n, p.err
}

type parser[Place any] struct {
	text      string
	at, token int
	vars      Variables[Place]
	depth     int
	// skipping counts the enclosing branches that are parsed and not taken.
	skipping int
	err      error
}

func (p *parser[Place]) fail(message string) {
	p.abort(fmt.Errorf("%s: %s (error token is \"%s\")", strings.TrimLeft(p.text, " \t\n"), message, p.text[p.token:]))
}

func (p *parser[Place]) abort(err error) {
	if p.err == nil && err != nil {
		p.err, p.at = err, len(p.text)
	}
}

func (p *parser[Place]) live() bool { return p.skipping == 0 && p.err == nil }

func (p *parser[Place]) skipSpace() {
	for p.at < len(p.text) && isSpace(p.text[p.at]) {
		p.at++
	}
}

func (p *parser[Place]) accept(token string) bool {
	if p.skipSpace(); !strings.HasPrefix(p.text[p.at:], token) {
		return false
	}
	p.token = p.at
	p.at += len(token)
	return true
}

// branch parses an operand, which has no effect unless it is taken.
func (p *parser[Place]) branch(taken bool, parse func() int64) int64 {
	if !taken {
		p.skipping++
		defer func() { p.skipping-- }()
	}
	return p.nested(parse)
}

func (p *parser[Place]) nested(parse func() int64) int64 {
	if p.depth >= maxDepth {
		p.fail("expression recursion level exceeded")
		return 0
	}
	p.depth++
	defer func() { p.depth-- }()
	return parse()
}

func (p *parser[Place]) sequence() int64 {
	n := p.assignment()
	for p.accept(",") {
		n = p.assignment()
	}
	return n
}

var assignments = []string{"=", "+=", "-=", "*=", "/=", "%=", "<<=", ">>=", "&=", "^=", "|="}

func (p *parser[Place]) assignment() int64 {
	start := p.at
	if reference := p.reference(); reference != "" && !p.accept("==") {
		for _, op := range assignments {
			if p.accept(op) {
				return p.assign(reference, strings.TrimSuffix(op, "="))
			}
		}
	}
	if p.err == nil {
		p.at = start
	}
	return p.conditional()
}

func (p *parser[Place]) assign(reference, op string) int64 {
	if op == "" {
		n := p.nested(p.assignment)
		p.store(p.resolve(reference), n)
		return n
	}
	place := p.resolve(reference)
	old := p.load(place)
	n := p.apply(op, old, p.nested(p.assignment))
	p.store(place, n)
	return n
}

func (p *parser[Place]) conditional() int64 {
	condition := p.binary(1)
	if !p.accept("?") {
		return condition
	}
	yes := p.branch(condition != 0, p.sequence)
	if !p.accept(":") {
		p.fail("`:' expected for conditional expression")
	}
	no := p.branch(condition == 0, p.conditional)
	if condition != 0 {
		return yes
	}
	return no
}

func (p *parser[Place]) binary(lowest int) int64 {
	left := p.unary()
	for {
		p.skipSpace()
		op, precedence := operatorAt(p.text[p.at:])
		if precedence < lowest {
			return left
		}
		p.accept(op)
		if op != "**" {
			precedence++
		}
		taken := (op != "&&" || left != 0) && (op != "||" || left == 0)
		left = p.apply(op, left, p.branch(taken, func() int64 { return p.binary(precedence) }))
	}
}

func (p *parser[Place]) unary() int64 {
	p.skipSpace()
	start := p.at
	if step := p.step(); step != 0 {
		if reference := p.reference(); reference != "" {
			return p.increment(p.resolve(reference), step) + step
		}
		p.at = start
	}
	switch {
	case p.accept("!"):
		return truth(p.nested(p.unary) == 0)
	case p.accept("~"):
		return ^p.nested(p.unary)
	case p.accept("-"):
		return -p.nested(p.unary)
	case p.accept("+"):
		return p.nested(p.unary)
	case p.accept("("):
		n := p.nested(p.sequence)
		if !p.accept(")") {
			p.fail("missing `)'")
		}
		return n
	}
	return p.operand()
}

func (p *parser[Place]) step() int64 {
	switch {
	case p.accept("++"):
		return 1
	case p.accept("--"):
		return -1
	}
	return 0
}

func (p *parser[Place]) operand() int64 {
	if reference := p.reference(); reference != "" {
		place := p.resolve(reference)
		if step := p.step(); step != 0 {
			return p.increment(place, step)
		}
		return p.load(place)
	}
	if p.at < len(p.text) {
		p.token = p.at
	}
	start := p.at
	for p.at < len(p.text) && isDigit(p.text[start]) && (digitValue(p.text[p.at], 64) >= 0 || p.text[p.at] == '#') {
		p.at++
	}
	n, problem := number(p.text[start:p.at])
	if problem != "" {
		p.fail(problem)
	}
	return n
}

// reference reads a name and its subscript, if one comes next.
func (p *parser[Place]) reference() string {
	p.skipSpace()
	start, end := p.at, p.at+ReferenceLength(p.text[p.at:])
	if end > start {
		p.token, p.at = start, end
	}
	return p.text[start:end]
}

func (p *parser[Place]) resolve(reference string) (place Place) {
	if p.live() {
		var err error
		place, err = p.vars.Resolve(reference)
		p.abort(err)
	}
	return place
}

func (p *parser[Place]) load(place Place) int64 {
	if !p.live() {
		return 0
	}
	return p.nested(func() (n int64) {
		text, err := p.vars.Get(place)
		if err == nil {
			n, err = eval(text, p.vars, p.depth)
		}
		p.abort(err)
		return n
	})
}

func (p *parser[Place]) store(place Place, n int64) {
	if p.live() {
		p.abort(p.vars.Set(place, strconv.FormatInt(n, 10)))
	}
}

// increment returns the old value.
func (p *parser[Place]) increment(place Place, step int64) int64 {
	old := p.load(place)
	p.store(place, old+step)
	return old
}

// Package calculate holds expr and bc.
package calculate

import (
	"math/big"
	"slices"
	"strconv"
	"strings"

	"boxwood/shelld/internal/utility/gnu"
	"boxwood/shelld/internal/utility/regex"
)

const maxNesting = 1000

type evaluator struct {
	*gnu.Program
	args     []string
	at       int
	depth    int
	skipping bool // the value will not be used, so it cannot be at fault
}

// Expr is expr.
func Expr(p *gnu.Program) {
	p.Trouble = 2
	e := &evaluator{Program: p, args: p.Args[1:]}
	if len(e.args) == 1 {
		p.Describe(e.args[0], nil)
	}
	e.take("--")
	p.Need(e.args[e.at:], 1, -1)
	result := e.binary(0)
	if e.at < len(e.args) {
		p.Fatalf("syntax error: unexpected argument %s", p.Cite(e.args[e.at]))
	}
	if p.Out.TextLine(result, '\n'); isNull(result) {
		p.Status = 1
	}
}

func integer(text string) (*big.Int, bool) {
	n, ok := new(big.Int).SetString(text, 10)
	return n, ok && text[0] != '+'
}

func isNull(text string) bool {
	n, ok := integer(text)
	return text == "" || ok && n.Sign() == 0
}

func (e *evaluator) take(words ...string) string {
	if e.at == len(e.args) || !slices.Contains(words, e.args[e.at]) {
		return ""
	}
	e.at++
	return e.args[e.at-1]
}

var precedence = [...]string{"|", "&", "< <= = == != >= >", "+ -", "* / %", ":"}

func (e *evaluator) binary(level int) string {
	if level == len(precedence) {
		return e.operand()
	}
	left := e.binary(level + 1)
	for {
		operator, was := e.take(strings.Fields(precedence[level])...), e.skipping
		if operator == "" {
			return left
		}
		e.skipping = was || operator == "|" && !isNull(left) || operator == "&" && isNull(left)
		right := e.binary(level + 1)
		if e.skipping = was; !was {
			left = e.apply(operator, left, right)
		}
	}
}

func (e *evaluator) apply(operator, left, right string) string {
	x, leftIsInteger := integer(left)
	y, rightIsInteger := integer(right)
	switch operator {
	case "|", "&":
		switch {
		case !isNull(left) && (operator == "|" || !isNull(right)):
			return left
		case operator == "|" && !isNull(right):
			return right
		}
		return "0"
	case ":":
		return e.match(left, right)
	case "+", "-", "*", "/", "%":
		if !leftIsInteger || !rightIsInteger {
			e.Fatalf("non-integer argument")
		}
		if y.Sign() == 0 && (operator == "/" || operator == "%") {
			e.Fatalf("division by zero")
		}
		return map[string]func(x, y *big.Int) *big.Int{"+": x.Add, "-": x.Sub, "*": x.Mul, "/": x.Quo, "%": x.Rem}[operator](x, y).String()
	}
	order := strings.Compare(left, right)
	if leftIsInteger && rightIsInteger {
		order = x.Cmp(y)
	}
	return strconv.Itoa(holds(operator, order))
}

// holds returns 1 if a comparison is true of two values in this order, and otherwise 0.
func holds(operator string, order int) int {
	if strings.Contains(strings.Replace(operator, "!=", "<>", 1), "<=>"[order+1:order+2]) {
		return 1
	}
	return 0
}

func (e *evaluator) chars(text string) []string {
	var chars []string
	for text != "" {
		size, _ := e.Char(text)
		chars, text = append(chars, text[:size]), text[size:]
	}
	return chars
}

func (e *evaluator) match(text, pattern string) string {
	re, err := e.Compile(regex.Options{UTF8: e.UTF8}, pattern)
	if err != nil {
		e.Fatalf("%s", err.Error())
	}
	start, end := re.Find([]byte(text), 0)
	switch {
	case re.Groups() == 0 && start == 0:
		return strconv.Itoa(len(e.chars(text[:end])))
	case re.Groups() == 0:
		return "0"
	case start == 0:
		if spans := re.Submatches([]byte(text), start, end); spans[2] >= 0 {
			return text[spans[2]:spans[3]]
		}
	}
	return ""
}

func (e *evaluator) word() string {
	if e.at == len(e.args) {
		e.Fatalf("syntax error: missing argument after %s", e.Cite(e.args[e.at-1]))
	}
	e.at++
	return e.args[e.at-1]
}

func (e *evaluator) operand() string {
	if e.depth++; e.depth > maxNesting {
		e.Fatalf("the expression is nested too deeply")
	}
	defer func() { e.depth-- }()
	switch word := e.word(); word {
	case "+":
		return e.word()
	case "(":
		inner := e.binary(0)
		if e.take(")") == "" {
			e.Fatalf("syntax error: expecting ')' after %s", e.Cite(e.args[e.at-1]))
		}
		return inner
	case "length":
		return strconv.Itoa(len(e.chars(e.operand())))
	case "match":
		return e.match(e.operand(), e.operand())
	case "index":
		chars, wanted := e.chars(e.operand()), e.chars(e.operand())
		return strconv.Itoa(1 + slices.IndexFunc(chars, func(c string) bool { return slices.Contains(wanted, c) }))
	case "substr":
		chars := e.chars(e.operand())
		start, _ := strconv.Atoi(e.operand())
		length, _ := strconv.Atoi(e.operand())
		if start < 1 || start > len(chars) || length < 1 {
			return ""
		}
		return strings.Join(chars[start-1:][:min(length, len(chars)-start+1)], "")
	default:
		return word
	}
}

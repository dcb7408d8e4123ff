package arith

import "strings"

// Longer operators come before their prefixes.
var operators = []struct {
	text       string
	precedence int
}{
	{"||", 1}, {"&&", 2}, {"==", 6}, {"!=", 6}, {"<<", 8}, {">>", 8}, {"<=", 7}, {">=", 7}, {"**", 11},
	{"|", 3}, {"^", 4}, {"&", 5}, {"<", 7}, {">", 7}, {"+", 9}, {"-", 9}, {"*", 10}, {"/", 10}, {"%", 10},
}

func operatorAt(text string) (op string, precedence int) {
	for _, op := range operators {
		if text != "" && text[0] == op.text[0] && strings.HasPrefix(text, op.text) {
			return op.text, op.precedence
		}
	}
	return "", 0
}

func truth(b bool) int64 {
	if b {
		return 1
	}
	return 0
}

func (p *parser[Place]) apply(op string, a, b int64) int64 {
	if !p.live() {
		return 0
	}
	switch op {
	case "||":
		return truth(a != 0 || b != 0)
	case "&&":
		return truth(a != 0 && b != 0)
	case "==":
		return truth(a == b)
	case "!=":
		return truth(a != b)
	case "<":
		return truth(a < b)
	case "<=":
		return truth(a <= b)
	case ">":
		return truth(a > b)
	case ">=":
		return truth(a >= b)
	case "<<":
		return a << (b & 63)
	case ">>":
		return a >> (b & 63)
	case "|":
		return a | b
	case "^":
		return a ^ b
	case "&":
		return a & b
	case "+":
		return a + b
	case "-":
		return a - b
	case "*":
		return a * b
	case "**":
		return p.power(a, b)
	}
	switch {
	case b == 0:
		p.fail("division by 0")
		return 0
	case op == "/":
		return a / b
	}
	return a % b
}

func (p *parser[Place]) power(base, exponent int64) int64 {
	if exponent < 0 {
		p.fail("exponent less than 0")
	}
	result := int64(1)
	for ; exponent > 0; exponent >>= 1 {
		if exponent&1 == 1 {
			result *= base
		}
		base *= base
	}
	return result
}

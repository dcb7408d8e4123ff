package calculate

import (
	"cmp"
	"math/big"
	"regexp"
	"slices"
	"strings"
	"sync"

	"boxwood/shelld/internal/utility/gnu"
)

const maxDigits = 20_000

var bcTokens = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`#.*|/\*.*?\*/|[a-z][a-z0-9_]*|[0-9A-F]+\.?[0-9A-F]*|\.[0-9A-F]+|&&|\|\||[-+*/%^<>=!]=|\+\+|--|\S`)
})

// A calculator evaluates as it parses.
type calculator struct {
	evaluator
	variables map[string]fixed
	library   bool
}

// A mistake is the panic of a line that cannot be evaluated.
type mistake string

// Bc is bc as a calculator: expressions and variables, without statements or definitions.
func Bc(p *gnu.Program) {
	options, names := p.Parse("l|mathlib q|quiet")
	c := &calculator{evaluator{Program: p}, map[string]fixed{"ibase": fixedOf(10), "obase": fixedOf(10)}, options.Has("l")}
	if c.library {
		c.variables["scale"] = fixedOf(20)
	}
	p.Each(append(names, "-"), gnu.Wording{}, func(in *gnu.Input) {
		number := 0
		for line := range in.Lines('\n').All {
			number++
			c.line(string(line), number)
		}
	})
}

func (c *calculator) line(text string, number int) {
	defer func() {
		switch problem := recover().(type) {
		case nil:
		case mistake:
			if problem == "" {
				c.Notef("(standard_in) %d: syntax error\n", number)
			} else {
				c.Notef("Runtime error: %s\n", problem)
			}
		default:
			panic(problem)
		}
	}()
	c.at, c.depth = 0, 0
	c.args = slices.DeleteFunc(bcTokens().FindAllString(text+"\n;", -1), func(t string) bool { return t[0] == '#' || strings.HasPrefix(t, "/*") })
	for c.at < len(c.args) {
		if c.take("quit", "halt") != "" {
			c.Exit(c.Status)
		}
		if word := c.take("define", "if", "while", "for", "print", "{", `"`); word != "" {
			c.Fatalf("%s is not supported: this bc evaluates only expressions", c.Cite(word))
		}
		if c.take(";") != "" {
			continue
		}
		silent, result := isAssignment(c.args[min(c.at+1, len(c.args)-1)]), c.expression(0)
		if c.expect(";"); !silent {
			c.variables["last"] = result
			c.print(result.spell(c.setting("obase", 2, 16)))
		}
	}
}

func (c *calculator) print(text string) {
	for ; len(text) > 69 && c.Getenv("BC_LINE_LENGTH") != "0"; text = text[68:] {
		c.Out.Text(text[:68] + "\\\n")
	}
	c.Out.TextLine(text, '\n')
}

func (c *calculator) expect(token string) {
	if c.take(token) == "" {
		panic(mistake(""))
	}
}

func (c *calculator) variable(name string) fixed { return cmp.Or(c.variables[name], fixedOf(0)) }

func (c *calculator) setting(name string, low, high int) int {
	n := c.variable(name).at(0).digits
	if n.Cmp(big.NewInt(int64(low))) < 0 || n.Cmp(big.NewInt(int64(high))) > 0 {
		c.Fatalf("%s must be from %d to %d", name, low, high)
	}
	return int(n.Int64())
}

func isAssignment(token string) bool {
	return slices.Contains([]string{"=", "+=", "-=", "*=", "/=", "%=", "^="}, token)
}

var bcPrecedence = [...]string{"||", "&&", "< <= == != >= >", "+ -", "* / %", "^"}

func (c *calculator) expression(level int) fixed {
	if level == len(bcPrecedence) {
		return c.primary()
	}
	left := c.expression(level + 1)
	for {
		switch operator := c.take(strings.Fields(bcPrecedence[level])...); operator {
		case "":
			return left
		case "^":
			left = c.operate(operator, left, c.nested(level))
		default:
			left = c.operate(operator, left, c.expression(level+1))
		}
	}
}

func (c *calculator) nested(level int) fixed {
	if c.depth++; c.depth > maxNesting {
		c.Fatalf("the expression is nested too deeply")
	}
	defer func() { c.depth-- }()
	return c.expression(level)
}

func (c *calculator) bound(digits int) {
	if c.CheckAlive(); digits > maxDigits || digits < 0 {
		c.Fatalf("a number is longer than the limit of %d digits", maxDigits)
	}
}

func (x fixed) length() int { return max(x.scale, x.digits.BitLen()*3/10) }

func (c *calculator) operate(operator string, x, y fixed) fixed {
	c.bound(max(x.length(), y.length()))
	scale := c.setting("scale", 0, maxDigits)
	if y.sign() == 0 && (operator == "/" || operator == "%") || x.sign() == 0 && y.at(0).sign() < 0 && operator == "^" {
		panic(mistake("Divide by zero"))
	}
	switch operator {
	case "+":
		return x.plus(y)
	case "-":
		return x.minus(y)
	case "*":
		return x.times(y, scale)
	case "/":
		return x.over(y, scale)
	case "%":
		return x.minus(x.over(y, scale).times(y, scale+y.scale))
	case "^":
		exponent := new(big.Int).Abs(y.at(0).digits)
		c.bound(exponent.BitLen() * maxDigits / 20)
		n := int(exponent.Int64())
		c.bound(n * max(x.scale, x.digits.BitLen()-1) * 3 / 10)
		exact := fixed{new(big.Int).Exp(x.digits, exponent, nil), x.scale * n}
		if y.sign() < 0 {
			return fixedOf(1).over(exact, scale)
		}
		return exact.at(min(exact.scale, max(scale, x.scale)))
	case "&&":
		return fixedOf(holds("!=", x.sign()*y.sign()))
	case "||":
		return fixedOf(holds("!=", x.sign()|y.sign()))
	}
	return fixedOf(holds(operator, x.minus(y).sign()))
}

func (c *calculator) primary() fixed {
	word := c.word()
	switch {
	case word == "-":
		return c.nested(len(bcPrecedence)).negated()
	case word == "!":
		return fixedOf(holds("==", c.nested(2).sign()))
	case word == "(":
		inner := c.nested(0)
		c.expect(")")
		return inner
	case word[0] < 'a' || word[0] > 'z':
		return c.constant(word)
	case c.args[c.at] == "(":
		return c.call(word, c.primary())
	case isAssignment(c.args[c.at]):
		operator, value := c.word(), c.nested(3)
		if operator != "=" {
			value = c.operate(operator[:1], c.variable(word), value)
		}
		c.variables[word] = value
	}
	return c.variable(word)
}

func (c *calculator) constant(word string) fixed {
	whole, fraction, _ := strings.Cut(word, ".")
	base := c.setting("ibase", 2, 16)
	if c.bound(len(word)); len(word) == 1 { // one digit means itself in any base
		base = 16
	}
	digits, ok := new(big.Int).SetString(whole+fraction, base)
	if !ok {
		panic(mistake(""))
	}
	return fixed{digits, 0}.over(fixed{power(base, len(fraction)), 0}, len(fraction))
}

func (c *calculator) call(name string, x fixed) fixed {
	scale := c.setting("scale", 0, maxDigits)
	switch c.bound(x.length()); {
	case name == "length":
		return fixedOf(max(x.scale, len(new(big.Int).Abs(x.digits).String())))
	case name == "scale":
		return fixedOf(x.scale)
	case name == "sqrt" && x.sign() < 0, name == "l" && x.sign() <= 0:
		panic(mistake("the argument of " + name + " is out of range"))
	case name == "sqrt":
		return x.root(max(scale, x.scale))
	case !c.library || len(name) > 1 || !strings.Contains("acels", name):
		panic(mistake("Function " + name + " not defined."))
	}
	spare := 20 + 2*x.length()
	if strings.Contains("ces", name) { // the terms grow to about e^x before they shrink
		c.bound(x.at(0).digits.BitLen() * maxDigits / 12)
		spare += max(int(x.at(0).digits.Int64()), int(-x.at(0).digits.Int64()))
	}
	c.bound(4 * (scale + spare))
	return transcendental(name, x, scale+spare).at(scale)
}

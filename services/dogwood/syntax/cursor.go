package syntax

import (
	"math"
	"strconv"
	"strings"
)

// Cursor reads tokens in order. The methods that require something Fail without it.
type Cursor struct {
	Tokens []Token
	Index  int
}

// Peek returns the token n places ahead, or the last one.
func (c *Cursor) Peek(n int) Token { return c.Tokens[min(c.Index+n, len(c.Tokens)-1)] }

// Next takes one token.
func (c *Cursor) Next() Token {
	token := c.Peek(0)
	c.Index++
	return token
}

// Take takes the given tokens if they all come next.
func (c *Cursor) Take(texts ...string) bool {
	for i, text := range texts {
		if c.Peek(i).Text != text {
			return false
		}
	}
	c.Index += len(texts)
	return true
}

// Require takes the given token.
func (c *Cursor) Require(text string) {
	if !c.Take(text) {
		Fail(c.Peek(0).At, "expected `%s`, found %s", text, c.Peek(0))
	}
}

// RequireName takes an identifier.
func (c *Cursor) RequireName() Token {
	if c.Peek(0).Kind != TokenName {
		Fail(c.Peek(0).At, "expected a name, found %s", c.Peek(0))
	}
	return c.Next()
}

// Names takes identifiers joined by a separator, and returns nil if none comes next.
func (c *Cursor) Names(separator string) []string {
	if c.Peek(0).Kind != TokenName {
		return nil
	}
	names := []string{c.Next().Text}
	for c.Peek(0).Text == separator && c.Peek(1).Kind == TokenName {
		c.Index++
		names = append(names, c.Next().Text)
	}
	return names
}

// Entity takes Type::"id" if it comes next.
func (c *Cursor) Entity() (entityType, id string, ok bool) {
	start := c.Index
	if names := c.Names("::"); names != nil && c.Peek(1).Kind == TokenString && c.Take("::") {
		return strings.Join(names, "::"), c.Next().Unquote(), true
	}
	c.Index = start
	return "", "", false
}

// Int takes an integer if it comes next.
func (c *Cursor) Int() (int64, bool) {
	at, sign := c.Peek(0).At, ""
	if c.Peek(1).Kind == TokenInt && c.Take("-") {
		sign = "-"
	}
	if c.Peek(0).Kind != TokenInt {
		return 0, false
	}
	digits := sign + c.Next().Text
	n, err := strconv.ParseInt(digits, 10, 64)
	if err != nil {
		Fail(at, "the integer %.30s is out of range; a Long has 64 bits", digits)
	}
	return n, true
}

var secondsPer = map[string]int64{"s": 1, "m": 60, "h": 3600, "d": 86400}

// Span takes a length of time such as 10m, if it comes next, and returns its seconds.
func (c *Cursor) Span() (int64, bool) {
	start, at := c.Index, c.Peek(0).At
	n, ok := c.Int()
	unit := secondsPer[c.Next().Text]
	if !ok || unit == 0 {
		c.Index = start
		return 0, false
	}
	if n > math.MaxInt64/unit || n < math.MinInt64/unit {
		Fail(at, "this window is too long to count in seconds")
	}
	return n * unit, true
}

// FormatSpan writes seconds in the largest unit that divides them.
func FormatSpan(seconds int64) string {
	for _, unit := range []string{"d", "h", "m"} {
		if seconds%secondsPer[unit] == 0 {
			return strconv.FormatInt(seconds/secondsPer[unit], 10) + unit
		}
	}
	return strconv.FormatInt(seconds, 10) + "s"
}

var closers = map[string]string{"(": ")", "{": "}", "[": "]"}

// nesting is +1 for an opening bracket, -1 for a closing one, and otherwise 0.
func nesting(token Token) int {
	switch token.Text {
	case "(", "{", "[":
		return 1
	case ")", "}", "]":
		return -1
	}
	return 0
}

// checkBrackets makes sure that brackets pair up, which lets the rest of the parser count them.
func checkBrackets(tokens []Token) {
	var open []Token
	for _, token := range tokens {
		switch nesting(token) {
		case 1:
			if open = append(open, token); len(open) > MaxDepth {
				Fail(token.At, "brackets nest more than %d deep", MaxDepth)
			}
		case -1:
			if len(open) == 0 {
				Fail(token.At, "%s closes nothing", token)
			}
			last := open[len(open)-1]
			if closers[last.Text] != token.Text {
				Fail(token.At, "expected `%s` to close the %s of line %d, found %s", closers[last.Text], last, last.At.Line(), token)
			}
			open = open[:len(open)-1]
		}
	}
	if len(open) > 0 {
		Fail(open[len(open)-1].At, "this %s is never closed", open[len(open)-1])
	}
}

// checkOperators bounds the depth of an expression's tree, to which each link of a chain adds a level.
func checkOperators(tokens []Token) {
	operators := 0
	for _, token := range tokens {
		switch token.Text {
		case "&&", "||", "+", "-", "*", ".", "[", "if":
			if operators++; operators > MaxOperators {
				Fail(token.At, "a rule may have at most %d operators; write many values as [...].contains(VALUE), or split the rule", MaxOperators)
			}
		}
	}
}

// group takes a bracket, what it holds and its partner, and returns them all.
func (c *Cursor) group(bracket string) []Token {
	start := c.Index
	c.Require(bracket)
	for depth := 1; depth > 0 && c.Index < len(c.Tokens); {
		depth += nesting(c.Next())
	}
	return c.Tokens[start:c.Index]
}

func inside(group []Token) []Token { return group[1 : len(group)-1] }

// arguments takes a list in parentheses and splits it at its own commas. Cedar's calls may end in one.
func (c *Cursor) arguments(lastComma bool) [][]Token {
	group := c.group("(")
	if len(group) == 2 {
		return nil
	}
	var arguments [][]Token
	start, depth := 1, 0
	for i, token := range group {
		depth += nesting(token)
		if depth == 0 || depth == 1 && token.Text == "," {
			if i == start && depth == 0 && lastComma {
				break
			} else if i == start {
				Fail(token.At, "expected an argument, found %s", token)
			}
			arguments, start = append(arguments, group[start:i]), i+1
		}
	}
	return arguments
}

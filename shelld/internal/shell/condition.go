package shell

import (
	"cmp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"boxwood/shelld/internal/glob"
	"boxwood/shelld/internal/utility/regex"
)

// condition evaluates [[ ... ]]. The parser nests everything to the right,
// whatever the precedence: it reads `! a && b || c` as !(a && (b || c)). So this
// walks that spine as the flat list that was written.
func (s *shell) condition(x syntax.TestExpr) (result int) {
	for skipping := false; ; {
		negated := false
		for not, ok := x.(*syntax.UnaryTest); ok && not.Op == syntax.TsNot; not, ok = x.(*syntax.UnaryTest) {
			x, negated = not.X, !negated
		}
		chain, ok := x.(*syntax.BinaryTest)
		if ok = ok && (chain.Op == syntax.AndTest || chain.Op == syntax.OrTest); ok {
			x = chain.X
		}
		if !skipping {
			if result = s.term(x, negated); negated {
				result = status(result != 0)
			}
		}
		if !ok || chain.Op == syntax.OrTest && result == 0 {
			return result
		}
		x, skipping = chain.Y, chain.Op == syntax.AndTest && result != 0
	}
}

func (s *shell) term(x syntax.TestExpr, negated bool) int {
	op := "-n"
	switch test := x.(type) {
	case *syntax.ParenTest:
		return s.condition(test.X)
	case *syntax.BinaryTest:
		left, right := s.expandString(test.X.(*syntax.Word)), s.expandField(test.Y.(*syntax.Word), tilde)
		s.traceTest(negated, left, test.Op.String(), right.String())
		return s.comparison(left, test.Op.String(), right)
	case *syntax.UnaryTest:
		op, x = test.Op.String(), test.X
	}
	operand := s.expandString(x.(*syntax.Word))
	s.traceTest(negated, op, operand)
	return status(s.unaryTest(op, operand))
}

func (s *shell) traceTest(negated bool, words ...string) {
	if !s.options[xtrace] {
		return
	}
	text := "[[ "
	if negated {
		text += "! "
	}
	for _, word := range words {
		text += cmp.Or(word, "''") + " "
	}
	s.trace(text + "]]")
}

func (s *shell) comparison(left, op string, right field) int {
	switch op {
	case "=", "==", "!=":
		options := s.patterns(s.options[nocasematch])
		options.Extended = true
		return status(glob.New(right.pattern(), options).Match(left) == (op != "!="))
	case "=~":
		return s.matchRegexp(left, right)
	}
	holds, err := s.binaryTest(left, op, right.String(), s.arithmetic)
	if err != nil {
		return s.complain("[[: %v", err)
	}
	return status(holds)
}

// expression is the source of a regular expression.
type expression struct {
	text    string
	options regex.Options
}

// keptExpressions bounds the compiled expressions that a shell keeps for its loops.
const keptExpressions = 16

func (s *shell) matchRegexp(text string, source field) (result int) {
	e := expression{regexText(source), regex.Options{Syntax: regex.Extended, IgnoreCase: s.options[nocasematch], UTF8: s.isUTF8()}}
	re := s.expressions[e]
	if re == nil {
		var err error
		if re, err = regex.Compile(e.options, e.text); err != nil {
			return statusUsage
		}
		if s.expressions == nil || len(s.expressions) == keptExpressions {
			s.expressions = map[expression]*regex.Regexp{}
		}
		s.expressions[e], re.Alive = re, s.checkAlive
	}
	defer func() {
		if cause := recover(); cause == regex.ErrTooHard {
			s.complain("[[: %v", cause)
			result = statusUsage
		} else if cause != nil {
			panic(cause)
		}
	}()
	var groups []string
	if start, end := re.Find(regex.View(text), 0); start >= 0 {
		for bounds := range slices.Chunk(re.Submatches(regex.View(text), start, end), 2) {
			groups = append(groups, text[max(0, bounds[0]):max(0, bounds[1])])
		}
	}
	s.setArray("BASH_REMATCH", groups)
	return status(groups != nil)
}

// regexText makes quoted text match itself, which within brackets it does as it is.
func regexText(source field) string {
	var out strings.Builder
	rest, bracket := source.String(), 0
	for _, segment := range source {
		for i := 0; i < len(segment.text); i++ {
			size := 1
			switch {
			case bracket > 0:
			case segment.quoted && strings.IndexByte(`\.[]*+?(){}|^$`, rest[0]) >= 0:
				out.WriteByte('\\')
			case rest[0] == '\\' && i+1 < len(segment.text):
				size, i = 2, i+1
			case rest[0] == '[':
				// One that never closes is an error, and is not looked for again.
				bracket = cmp.Or(regex.BracketEnd(rest, "^"), len(rest))
			}
			out.WriteString(rest[:size])
			rest, bracket = rest[size:], bracket-size
		}
	}
	return out.String()
}

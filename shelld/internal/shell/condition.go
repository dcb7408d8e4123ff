package shell

import (
	"cmp"
	"regexp"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"boxwood/shelld/internal/escape"
	"boxwood/shelld/internal/glob"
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
			if result = s.term(x); negated {
				result = status(result != 0)
			}
		}
		if !ok || chain.Op == syntax.OrTest && result == 0 {
			return result
		}
		x, skipping = chain.Y, chain.Op == syntax.AndTest && result != 0
	}
}

func (s *shell) term(x syntax.TestExpr) int {
	switch x := x.(type) {
	case *syntax.ParenTest:
		return s.condition(x.X)
	case *syntax.UnaryTest:
		operand := s.expandString(x.X.(*syntax.Word))
		s.trace("[[ " + x.Op.String() + " " + cmp.Or(operand, "''") + " ]]")
		return status(s.unaryTest(x.Op.String(), operand))
	case *syntax.BinaryTest:
		return s.comparison(s.expandString(x.X.(*syntax.Word)), x.Op.String(), s.expandField(x.Y.(*syntax.Word), tilde))
	}
	return status(s.expandString(x.(*syntax.Word)) != "")
}

func (s *shell) comparison(left, op string, right field) int {
	if s.options[xtrace] {
		s.trace("[[ " + cmp.Or(left, "''") + " " + op + " " + cmp.Or(right.String(), "''") + " ]]")
	}
	switch op {
	case "=", "==", "!=":
		pattern := glob.New(right.pattern(), glob.Options{Extended: true, IgnoreCase: s.options[nocasematch]})
		return status(pattern.Match(left) == (op != "!="))
	case "=~":
		return s.matchRegexp(left, right)
	}
	holds, err := s.binaryTest(left, op, right.String(), s.arithmetic)
	if err != nil {
		return s.complain("[[: %v", err)
	}
	return status(holds)
}

func (s *shell) matchRegexp(text string, source field) int {
	flags := "(?s)"
	if s.options[nocasematch] {
		flags = "(?is)"
	}
	re, err := regexp.Compile(flags + goSyntax(source))
	if err != nil {
		return statusUsage
	}
	re.Longest()
	groups := re.FindStringSubmatch(text)
	s.setArray("BASH_REMATCH", groups)
	return status(groups != nil)
}

// goSyntax respells a POSIX expression: a backslash is ordinary within brackets,
// and before a letter that glibc gives no meaning.
func goSyntax(source field) string {
	var out strings.Builder
	bracket := -1 // where the members of an open bracket start
	for _, segment := range source {
		for text := segment.text; text != ""; {
			size, piece := 1, text[:1]
			switch class := strings.Index(text, ":]"); {
			case bracket >= 0 && strings.HasPrefix(text, "[:") && class > 0:
				size, piece = class+2, text[:class+2]
			case bracket >= 0 && piece == "^" && out.Len() == bracket:
				bracket++
			case bracket >= 0 && piece == "]" && out.Len() > bracket:
				bracket = -1
			case bracket >= 0:
				piece = escape.Before(piece, `\[]`)
			case segment.quoted:
				piece = regexp.QuoteMeta(piece)
			case piece == "[":
				bracket = out.Len() + 1
			case piece == `\` && len(text) > 1:
				if size, piece = 2, regexp.QuoteMeta(text[1:2]); strings.ContainsAny(piece, "bBsSwW123456789") {
					piece = text[:2]
				} else if piece == "<" || piece == ">" {
					piece = `\b`
				}
			}
			out.WriteString(piece)
			text = text[size:]
		}
	}
	return out.String()
}

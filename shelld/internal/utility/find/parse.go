package find

import (
	"slices"
	"strings"

	"boxwood/shelld/internal/utility/walk"
)

const maxNesting = 500

func (f *finder) at(words ...string) bool {
	return len(f.args) > 0 && slices.Contains(words, f.args[0])
}

func (f *finder) next() string {
	word := f.args[0]
	f.args = f.args[1:]
	return word
}

func (f *finder) take(words ...string) bool { return f.at(words...) && f.next() != "" }

func (f *finder) argument(name string) string {
	if len(f.args) == 0 {
		f.Fatalf("missing argument to `%s'", name)
	}
	return f.next()
}

func always(*walk.Entry) bool { return true }

func (f *finder) parse() test {
	expression := test(always)
	if len(f.args) > 0 {
		expression = f.list(0)
	}
	if len(f.args) > 0 {
		f.Fatalf("invalid expression; you have too many ')'")
	}
	if f.acts {
		return expression
	}
	printName := f.printer(f.Out, '\n')
	return func(e *walk.Entry) bool { return expression(e) && printName(e) }
}

func (f *finder) list(depth int) test {
	result := f.or(depth)
	for f.take(",") {
		left, right := result, f.or(depth)
		result = func(e *walk.Entry) bool {
			left(e)
			return right(e)
		}
	}
	return result
}

func (f *finder) or(depth int) test {
	result := f.and(depth)
	for f.at("-o", "-or") {
		f.needOperand(f.next())
		left, right := result, f.and(depth)
		result = func(e *walk.Entry) bool { return left(e) || right(e) }
	}
	return result
}

func (f *finder) and(depth int) test {
	result := f.unary(depth)
	for len(f.args) > 0 && !f.at("-o", "-or", ",", ")") {
		if f.at("-a", "-and") {
			f.needOperand(f.next())
		}
		left, right := result, f.unary(depth)
		result = func(e *walk.Entry) bool { return left(e) && right(e) }
	}
	return result
}

func (f *finder) needOperand(operator string) {
	if len(f.args) == 0 {
		f.Fatalf("expected an expression after '%s'", operator)
	}
	if f.at(")") {
		f.Fatalf("expected an expression between '%s' and ')'", operator)
	}
}

func (f *finder) unary(depth int) test {
	if len(f.args) == 0 {
		f.Fatalf("invalid expression")
	}
	if depth > maxNesting {
		f.Fatalf("the expression is nested deeper than the limit of %d", maxNesting)
	}
	switch word := f.next(); word {
	case "!", "-not":
		f.needOperand(word)
		inner := f.unary(depth + 1)
		return func(e *walk.Entry) bool { return !inner(e) }
	case "(":
		if f.at(")") {
			f.Fatalf("invalid expression; empty parentheses are not allowed.")
		}
		inner := f.list(depth + 1)
		if !f.take(")") {
			f.Fatalf("invalid expression; I was expecting to find a ')' somewhere but did not see one.")
		}
		return inner
	case "-o", "-or", "-a", "-and", ",":
		f.Fatalf("invalid expression; you have used a binary operator '%s' with nothing before it.", word)
	default:
		for _, parse := range []func(string) test{f.nameTest, f.detailTest, f.timeTest, f.effect, f.setting} {
			if t := parse(word); t != nil {
				return t
			}
		}
		if f.Describe(word, nil); strings.HasPrefix(word, "-") {
			f.Fatalf("unknown predicate `%s'", word)
		}
		f.Fatalf("paths must precede expression: `%s'", word)
	}
	return nil
}

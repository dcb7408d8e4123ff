package shell

import (
	"cmp"
	"errors"
	"fmt"
)

func (s *shell) testBuiltin(args []string) int {
	t := tester{s: s, args: args[1:]}
	if args[0] == "[" {
		if args[len(args)-1] != "]" {
			s.complain("[: missing `]'")
			return statusUsage
		}
		t.args = t.args[:len(t.args)-1]
	}
	holds := t.whole()
	if len(t.args) > 0 {
		t.fail(errors.New("too many arguments"))
	}
	if t.err != nil {
		s.complain("%s: %v", args[0], t.err)
		return statusUsage
	}
	return status(holds)
}

// tester reads and evaluates the arguments of test.
type tester struct {
	s    *shell
	args []string
	err  error
}

func (t *tester) fail(err error) bool {
	t.err, t.args = cmp.Or(t.err, err), nil
	return false
}

func (t *tester) take() (arg string) {
	arg, t.args = t.args[0], t.args[1:]
	return arg
}

func (t *tester) accept(word string) bool {
	return len(t.args) > 0 && t.args[0] == word && t.take() == word
}

// whole follows POSIX, which decides by the number of arguments while there are few.
func (t *tester) whole() bool {
	switch n := len(t.args); {
	case n == 0:
		return false
	case n == 1:
		return t.take() != ""
	case n == 3 && isBinaryTest(t.args[1]):
		return t.binary()
	case n == 3 && (t.args[1] == "-a" || t.args[1] == "-o"):
		left, op, right := t.take() != "", t.take(), t.take() != ""
		return left && right || op == "-o" && (left || right)
	case n <= 4 && t.accept("!"):
		return !t.whole()
	case n == 2 && !isUnaryTest(t.args[0]):
		return t.fail(fmt.Errorf("%s: unary operator expected", t.args[0]))
	case n <= 4 && t.args[0] == "(" && t.args[n-1] == ")":
		t.args = t.args[1 : n-1]
		return t.whole()
	case n == 3:
		return t.fail(fmt.Errorf("%s: binary operator expected", t.args[1]))
	}
	return t.either()
}

func (t *tester) either() bool {
	holds := t.both()
	for t.accept("-o") {
		holds = t.both() || holds
	}
	return holds
}

func (t *tester) both() bool {
	holds := t.term()
	for t.accept("-a") {
		holds = t.term() && holds
	}
	return holds
}

func (t *tester) term() bool {
	t.s.nest()
	defer t.s.unnest()
	switch {
	case len(t.args) == 0:
		return t.fail(errors.New("argument expected"))
	case t.accept("!"):
		return !t.term()
	case t.accept("("):
		if holds := t.either(); t.accept(")") {
			return holds
		}
		return t.fail(errors.New("`)' expected"))
	case len(t.args) >= 3 && isBinaryTest(t.args[1]):
		return t.binary()
	case len(t.args) >= 2 && isUnaryTest(t.args[0]):
		return t.s.unaryTest(t.take(), t.take())
	}
	return t.take() != ""
}

func (t *tester) binary() bool {
	holds, err := t.s.binaryTest(t.take(), t.take(), t.take(), func(text string) (int64, error) {
		n, err := parseInteger(text)
		if err != nil {
			return 0, fmt.Errorf("%s: integer expression expected", text)
		}
		return n, nil
	})
	if err != nil {
		return t.fail(err)
	}
	return holds
}

package shell

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"boxwood/shelld/internal/arith"
	"boxwood/shelld/internal/escape"
)

type arithmeticVariables struct{ s *shell }

func (a arithmeticVariables) Resolve(reference string) (place, error) {
	// A value can name itself twice, and so take for ever within the depth limit.
	a.s.checkAlive()
	if !strings.Contains(reference, "[") {
		return a.s.placeOf(reference)
	}
	return a.s.resolveReference(reference)
}

func (a arithmeticVariables) Get(p place) (string, error) {
	v := a.s.lookup(p)
	if a.s.options[nounset] && (v == nil || !v.Assigned) {
		a.s.die("%s: unbound variable", p.name)
	}
	value, _ := v.Get(p.key)
	return value, nil
}

func (a arithmeticVariables) Set(p place, value string) error { return a.s.store(p, value, false) }

func (s *shell) arithmetic(text string) (int64, error) {
	return arith.Eval(text, arithmeticVariables{s})
}

// arithmeticCommand evaluates where an error only fails the command.
func (s *shell) arithmeticCommand(text string) (n int64, ok bool) {
	if s.options[xtrace] {
		s.trace("(( " + text + " ))")
	}
	n, err := s.arithmetic(text)
	if err != nil {
		s.complain("((: %v", err)
	}
	return n, err == nil
}

func (s *shell) expandArithmetic(x syntax.ArithmExpr) int64 {
	n, err := s.arithmetic(s.arithmeticText(x))
	if err != nil {
		s.abort("%v", err)
	}
	return n
}

// arithmeticText expands an expression back into the text that bash evaluates.
func (s *shell) arithmeticText(x syntax.ArithmExpr) string {
	var text strings.Builder
	s.spell(&text, x)
	return text.String()
}

func (s *shell) spell(text *strings.Builder, x syntax.ArithmExpr) {
	gap := func(end uint, next syntax.Pos) {
		if next.Offset() > end {
			text.WriteByte(' ')
		}
	}
	switch x := x.(type) {
	case *syntax.Word:
		text.WriteString(s.expandAs(x, plain))
	case *syntax.ParenArithm:
		text.WriteByte('(')
		s.spell(text, x.X)
		text.WriteByte(')')
	case *syntax.UnaryArithm:
		if x.Post {
			s.spell(text, x.X)
		}
		if text.WriteString(x.Op.String()); !x.Post {
			gap(x.OpPos.Offset()+uint(len(x.Op.String())), x.X.Pos())
			s.spell(text, x.X)
		}
	case *syntax.BinaryArithm:
		s.nest()
		defer s.unnest()
		s.spell(text, x.X)
		gap(x.X.End().Offset(), x.OpPos)
		text.WriteString(x.Op.String())
		gap(x.OpPos.Offset()+uint(len(x.Op.String())), x.Y.Pos())
		s.spell(text, x.Y)
	}
}

const subscriptSpecials = "[]$'\"\\`}~"

// protectSubscript keeps an expanded subscript from being expanded again.
func protectSubscript(text string) string { return escape.Before(text, subscriptSpecials) }

// expandSubscript expands a subscript that reached a builtin as text.
func (s *shell) expandSubscript(text string) string {
	if !strings.ContainsAny(text, "$'\"\\`") {
		return text
	}
	f := fields{s: s}
	f.addOperandText(text)
	return f.current.String()
}

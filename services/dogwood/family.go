package dogwood

import (
	"slices"
	"strconv"

	"boxwood/services/dogwood/syntax"
)

// Blocks that differ only in their thresholds and windows are a family. One block, with the loosest of
// each, has the wanted answer whenever any of them has, so it can rule them all out at once.

// leaning is how a part's growing, or holding more often, moves its block towards the wanted answer:
// +1, -1, or 0 if there is no telling.
type leaning int

func leaningOf(want bool) leaning {
	if want {
		return 1
	}
	return -1
}

// argument returns the leaning of n's ith argument.
func (l leaning) argument(n *syntax.Node, i int) leaning {
	switch {
	case n.Op == syntax.And || n.Op == syntax.Exists || n.Op == syntax.Count || n.Op == syntax.Arith && n.Name == "+":
		return l
	case n.Op == syntax.Not:
		return -l
	case n.Op == syntax.Arith && n.Name == "-" || n.Op == syntax.Compare && n.Name[0] == '>':
		return l * leaningOf(i == 0)
	case n.Op == syntax.Compare && n.Name[0] == '<':
		return l * leaningOf(i == 1)
	}
	return 0
}

// Family returns a text that is the same for the blocks of one family.
func Family(block *syntax.Node, want bool) string {
	text := strconv.AppendBool(make([]byte, 0, 512), want)
	var variables []string
	spell := func(words ...string) {
		for _, word := range words {
			text = append(append(strconv.AppendInt(append(text, ' '), int64(len(word)), 10), ':'), word...)
		}
		text = append(text, ',')
	}
	var write func(n *syntax.Node, l leaning)
	write = func(n *syntax.Node, l leaning) {
		switch {
		case n.Op == syntax.Var:
			if !slices.Contains(variables, n.Name) {
				variables = append(variables, n.Name)
			}
			text = strconv.AppendInt(append(text, " $"...), int64(slices.Index(variables, n.Name)), 10)
			return
		case l != 0 && (n.Op == syntax.Int || n.Op == syntax.Span):
			text = append(text, " ?"...)
			return
		}
		text = strconv.AppendInt(append(text, '(', byte(n.Op)), n.Int, 10)
		spell(n.Name, n.Text, n.Kind)
		spell(n.Path...)
		if n.Window != nil {
			write(n.Window, l)
		}
		for _, decl := range n.Decls {
			write(decl.Var, 0)
		}
		for _, field := range n.Fields {
			spell(field.Path...)
			write(field.Value, 0)
		}
		text = append(text, ';')
		for i, arg := range n.Args {
			write(arg, l.argument(n, i))
		}
		text = append(text, ')')
	}
	write(block, leaningOf(want))
	return string(text)
}

// Loosest returns a block of the same family that has the wanted answer whenever a or b has.
func Loosest(a, b *syntax.Node, want bool) *syntax.Node { return loosest(a, b, leaningOf(want)) }

func loosest(a, b *syntax.Node, l leaning) *syntax.Node {
	if l == 0 {
		return a
	}
	merged := *a
	if (a.Int < b.Int) == (l > 0) {
		merged.Int = b.Int
	}
	if a.Window != nil {
		merged.Window = loosest(a.Window, b.Window, l)
	}
	merged.Args = slices.Clone(a.Args)
	for i := range a.Args {
		merged.Args[i] = loosest(a.Args[i], b.Args[i], l.argument(a, i))
	}
	return &merged
}

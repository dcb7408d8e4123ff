package regex

import (
	"bytes"
	"slices"
)

// The limits of one search that backtracks.
const (
	maxSteps   = 50_000_000
	maxChoices = 16 << 20
	maxVisited = 1 << 30 // bits

	// ErrTooHard is the panic of a search that passes those limits.
	ErrTooHard = Error("regular expression needs too much backtracking on this input")
)

// A choice is somewhere to resume or, if pc is negative, a slot to restore.
type choice struct{ pc, at int32 }

// A backtracker finds what the automaton cannot: groups and back-references.
type backtracker struct {
	*program
	saved, best []int
	choices     []choice
	visited     []uint64
	steps       int // since the search began
}

// match returns the slots of the preferred match that starts at from and ends
// at to, or else of the longest that ends before to; nil if there is none.
func (b *backtracker) match(text []byte, from, to int) []int {
	b.saved = slices.Grow(b.saved[:0], b.slots)[:b.slots]
	for i := range b.saved {
		b.saved[i] = -1
	}
	bits := len(b.code) * (to - from + 1)
	remembers := !b.backrefs && bits <= maxVisited
	if remembers {
		b.visited = slices.Grow(b.visited[:0], bits/64+1)[:bits/64+1]
		clear(b.visited)
	}
	var best []int
	b.choices = append(b.choices[:0], choice{0, int32(from)})
	for len(b.choices) > 0 {
		c := b.choices[len(b.choices)-1]
		b.choices = b.choices[:len(b.choices)-1]
		if c.pc < 0 {
			b.saved[^c.pc] = int(c.at)
			continue
		}
		for pc, at, alive := c.pc, int(c.at), true; alive; {
			in := &b.code[pc]
			pc++
			switch in.op {
			case opChar, opSet:
				if alive = at < to; alive {
					r, size := decode(text[at:], b.UTF8)
					alive, at = in.accepts(r), at+size
				}
			case opAssert:
				alive = assertion(in.x).holds(b.before(text, at), b.after(text, at))
			case opBackref:
				at, alive = b.repeat(text[:to], at, int(in.x))
			case opSave:
				b.choices = append(b.choices, choice{^in.x, int32(b.saved[in.x])})
				b.saved[in.x] = at
			case opSplit:
				if remembers {
					bit := (at-from)*len(b.code) + int(pc-1)
					alive = b.visited[bit/64]&(1<<(bit%64)) == 0
					b.visited[bit/64] |= 1 << (bit % 64)
				} else {
					b.steps++
				}
				if b.steps > maxSteps || len(b.choices) > maxChoices {
					panic(ErrTooHard)
				}
				if alive {
					b.choices = append(b.choices, choice{in.y, int32(at)})
					pc = in.x
				}
			case opJump:
				pc = in.x
			case opAdvance:
				alive = b.saved[in.x] != at
			case opMatch:
				if alive = false; best == nil || at > best[1] {
					b.best = append(b.best[:0], b.saved...)
					best = b.best
					best[0], best[1] = from, at
				}
				if at == to {
					return best
				}
			}
		}
	}
	return best
}

// repeat matches the text of a group again, and returns where it ends.
func (b *backtracker) repeat(text []byte, at, group int) (int, bool) {
	start, end := b.saved[2*group], b.saved[2*group+1]
	if start < 0 || end < start || end-start > len(text)-at {
		return at, false
	}
	first, again := text[start:end], text[at:at+end-start]
	return at + len(again), bytes.Equal(first, again) || b.IgnoreCase && bytes.EqualFold(first, again)
}

package text

import (
	"bytes"
	"math"
	"strings"

	"boxwood/shelld/internal/utility/gnu"
)

const (
	maxFillWidth = 2500
	wordBytes    = 64 // about what a word costs in memory, beside its text
)

type fillWord struct {
	text  string
	space int // after it
	// stop says that it ends in a full stop or the like, and final that a sentence ends there.
	stop, final bool

	// The best way to set the rest of the paragraph, if a line starts with this word.
	cost, next, length int
}

type filler struct {
	*gnu.Program
	width, goal  int
	indent, held int
	tabs         bool // the input has them, so the output may
	words        []fillWord
}

// Fmt is fmt.
func Fmt(p *gnu.Program) {
	options, names := p.Parse("g|goal: s|split-only u|uniform-spacing w|width: #")
	f := &filler{Program: p, width: p.Count(options.Value(options.Last("w", "#"), "75"), 0, "width")}
	if f.goal = f.width * 187 / 200; options.Has("g") {
		if f.goal = p.Count(options.Value("g", ""), 0, "width"); !options.Has("w", "#") && f.goal <= f.width {
			f.width = f.goal + 10
		}
	}
	if f.width > maxFillWidth || f.goal > f.width {
		p.Fatalf("invalid width: the goal may not pass the width, nor the width %d", maxFillWidth)
	}
	splitOnly, uniform := options.Has("s"), options.Has("u")
	p.Each(names, gnu.Wording{Open: "cannot open %q for reading"}, func(in *gnu.Input) {
		f.tabs = false
		for line := range in.Lines('\n').All {
			indent, rest := f.skip(0, line)
			if indent != f.indent || splitOnly || len(rest) == 0 {
				f.flush()
			}
			if f.indent = indent; len(rest) == 0 {
				p.Out.Byte('\n')
			}
			f.take(rest, uniform)
		}
		f.flush()
	})
}

// skip passes over blanks, and returns the column after them.
func (f *filler) skip(column int, text []byte) (int, []byte) {
	for ; len(text) > 0 && gnu.IsBlank(text[0]); text = text[1:] {
		f.tabs = f.tabs || text[0] == '\t'
		column, _ = advance(f.Program, column, text)
	}
	return column, text
}

func (f *filler) take(line []byte, uniform bool) {
	for column := f.indent; len(line) > 0; {
		size := len(line)
		if blank := bytes.IndexAny(line[1:], " \t\v\f\r"); blank >= 0 {
			size = blank + 1
		}
		w, end := fillWord{text: string(line[:size])}, column+size
		column, line = f.skip(end, line[size:])
		bare := w.text[:max(1, len(strings.TrimRight(w.text, `)]'"`)))]
		w.space, w.stop = column-end, strings.ContainsAny(bare[len(bare)-1:], ".?!")
		if w.final = w.stop && (len(line) == 0 || w.space > 1); uniform || len(line) == 0 {
			if w.space = 1; w.final {
				w.space = 2
			}
		}
		f.held += wordBytes + size
		f.Hold(f.held, "a paragraph")
		f.words = append(f.words, w)
	}
}

func (f *filler) flush() {
	if len(f.words) == 0 {
		return
	}
	f.words[len(f.words)-1].final = true
	for i := len(f.words) - 1; i >= 0; i-- {
		f.CheckAlive()
		f.choose(i)
	}
	for start := 0; start < len(f.words); start = f.words[start].next {
		column, space := 0, f.indent
		for _, w := range f.words[start:f.words[start].next] {
			f.pad(column, column+space)
			f.Out.Text(w.text)
			column, space = column+space+len(w.text), w.space
		}
		f.Out.Byte('\n')
	}
	f.words, f.held = f.words[:0], 0
}

func (f *filler) pad(column, target int) {
	if stop := target / 8 * 8; f.tabs && column+1 < stop {
		f.Out.Repeat('\t', stop/8-column/8)
		column = stop
	}
	f.Out.Repeat(' ', target-column)
}

func square(n int) int { return n * n }

// choose finds where a line that starts at a word should end. The weights are those of GNU fmt.
func (f *filler) choose(start int) {
	w := &f.words[start]
	w.cost = math.MaxInt
	for next, length := start+1, f.indent+len(w.text); ; next++ {
		cost := 0
		if next < len(f.words) {
			following := &f.words[next]
			if cost = following.cost + square(10*(f.goal-length)); following.next < len(f.words) {
				cost += square(10*(length-following.length)) / 2
			}
		}
		if cost < w.cost {
			w.cost, w.next, w.length = cost, next, length
		}
		if next == len(f.words) {
			break
		}
		if length += f.words[next-1].space + len(f.words[next].text); length >= f.width {
			break
		}
	}
	w.cost += f.breakCost(start)
}

// breakCost prefers to break at punctuation, and not to part a sentence from its first or last word.
func (f *filler) breakCost(at int) int {
	cost := square(70)
	if at > 0 {
		switch last := &f.words[at-1]; {
		case last.final:
			cost -= square(50)
		case last.stop:
			cost += square(600)
		case isPunctuation(last.text[len(last.text)-1]):
			cost -= square(40)
		case at > 1 && f.words[at-2].final:
			cost += square(200) / (len(last.text) + 2)
		}
	}
	if w := &f.words[at]; strings.ContainsAny(w.text[:1], "(['`\"") {
		cost -= square(40)
	} else if w.final {
		cost += square(150) / (len(w.text) + 2)
	}
	return cost
}

func isPunctuation(c byte) bool { return c > ' ' && c <= '~' && !gnu.IsLetter(c) && !gnu.IsDigit(c) }

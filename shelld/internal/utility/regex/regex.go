// Package regex matches POSIX regular expressions as the GNU tools do: leftmost
// and longest, on bytes or on UTF-8, with back-references and word anchors, none
// of which Go's regexp offers together. Without back-references, deciding whether
// a text matches takes one table look-up per byte.
package regex

import (
	"bytes"
	"iter"
	"unsafe"
)

// A Syntax is a family of patterns.
type Syntax uint8

// The syntaxes.
const (
	Basic Syntax = iota
	Extended
	Fixed
	Emacs // Basic, but + and ? need no backslash
)

// A Dialect selects the escapes that a tool adds to the syntax.
type Dialect uint8

// The dialects.
const (
	Plain Dialect = iota
	Sed
	Awk
)

// Options say how patterns are read and matched.
type Options struct {
	Syntax     Syntax
	Dialect    Dialect
	IgnoreCase bool
	Multiline  bool // ^ and $ also match beside a newline
	UTF8       bool // a character is a UTF-8 sequence, not a byte
	Word       bool // a match has no word character on either side
	Whole      bool // a match is the whole text
}

// A Regexp is a compiled pattern, for use by one goroutine at a time. A search
// with back-references panics with ErrTooHard if it takes too long.
type Regexp struct {
	program
	groups    int
	literal   literal
	exact     bool // the pattern is the literal
	anchored  bool // a match can start only where the text does
	first     *[256]bool
	selective bool // few bytes are in first

	searcher, liner, measurer *dfa
	backtracker               backtracker
}

// Compile returns a Regexp that matches whatever one of the patterns matches.
func Compile(options Options, patterns ...string) (_ *Regexp, err error) {
	defer func() {
		switch problem := recover().(type) {
		case nil:
		case Error:
			err = problem
		default:
			panic(problem)
		}
	}()
	re := &Regexp{program: program{Options: options, Alive: func() {}}}
	var alternatives [][]*node
	for _, pattern := range patterns {
		p := parser{Options: options, rest: []byte(pattern)}
		if tree := p.pattern(); tree.kind == kindSequence {
			alternatives = append(alternatives, tree.parts)
		} else {
			alternatives = append(alternatives, []*node{tree})
		}
		re.groups = max(re.groups, p.groups)
	}
	tree := merge(alternatives)
	switch {
	case options.Whole:
		tree = &node{kind: kindSequence, parts: []*node{asserting(textStart), tree, asserting(textEnd)}}
	case options.Word:
		tree = &node{kind: kindSequence, parts: []*node{asserting(noWordBefore), tree, asserting(noWordAfter)}}
	}
	re.slots = 2 * (re.groups + 1)
	re.emit(tree)
	re.add(instruction{op: opMatch})
	re.prepare(tree)
	return re, nil
}

func (re *Regexp) prepare(tree *node) {
	re.backtracker.program = &re.program
	text, exact := re.required(tree)
	re.literal, re.exact = newLiteral(text), exact && len(text) > 0
	if in := re.code[0]; in.op == opAssert {
		re.anchored = assertion(in.x) == textStart || assertion(in.x) == lineStart && !re.Multiline
	}
	var count int
	re.first, count = re.firstBytes()
	if re.UTF8 && re.first != nil && re.first[0xFF] {
		count -= 128
	}
	re.selective = count <= 12
}

func (re *Regexp) automaton(searching bool, separator rune) *dfa {
	d := &dfa{program: &re.program, searching: searching, separator: separator, marksIdle: !searching || re.selective}
	d.reset()
	return d
}

// Groups returns the number of parenthesised groups.
func (re *Regexp) Groups() int { return re.groups }

// Match reports whether text holds a match.
func (re *Regexp) Match(text []byte) bool {
	if re.exact || re.anchored || re.backrefs {
		start, _ := re.Find(text, 0)
		return start >= 0
	}
	if len(re.literal.text) > 0 && re.literal.index(text) < 0 {
		return false
	}
	if re.searcher == nil {
		re.searcher = re.automaton(true, -1)
	}
	return re.searcher.earliest(text, re.first) >= 0
}

// Find returns the leftmost longest match that starts at or after from, or -1, -1.
func (re *Regexp) Find(text []byte, from int) (start, end int) {
	if re.exact || len(re.literal.text) > 0 && !re.anchored {
		i := re.literal.index(text[from:])
		if i < 0 {
			return -1, -1
		}
		if re.exact {
			return from + i, from + i + len(re.literal.text)
		}
	}
	if re.measurer == nil {
		re.measurer = re.automaton(false, -1)
	}
	re.backtracker.steps = 0
	for failed := -1; ; {
		if re.first != nil && !re.anchored {
			from = skip(text, from, re.first)
		}
		if failed >= 0 && re.measurer.joinsFailure(text, failed, from) {
			failed = from
		} else {
			end, read := re.measurer.longest(text, from)
			if end >= 0 && !re.backrefs {
				return from, end
			}
			if end >= 0 {
				if slots := re.backtracker.match(text, from, end); slots != nil {
					return from, slots[1]
				}
			}
			if failed = -1; end < 0 && read-from > 128 {
				re.Alive()
				failed = from
			}
		}
		if from == len(text) || re.anchored {
			return -1, -1
		}
		from += re.Width(text[from:])
	}
}

// Width returns the size of the first character of text, and 1 if it is empty:
// how far to move on after an empty match.
func (re *Regexp) Width(text []byte) int {
	if len(text) == 0 {
		return 1
	}
	_, size := decode(text, re.UTF8)
	return size
}

// Submatches returns the start and end of a match that Find gave and of each of
// its groups, -1 for a group that took no part. The next search overwrites them.
func (re *Regexp) Submatches(text []byte, start, end int) []int {
	re.backtracker.steps = 0
	return re.backtracker.match(text, start, end)[:2*re.groups+2]
}

// FindLine returns the first line of text that holds a match, without its
// separator, or -1, -1. Text is whole lines, and ends in a separator.
func (re *Regexp) FindLine(text []byte, separator byte) (start, end int) {
	if re.liner == nil || re.liner.separator != rune(separator) {
		re.liner = re.automaton(true, rune(separator))
	}
	for from, misses := 0, 0; from < len(text); from = end + 1 {
		// A literal that most lines hold only slows the automaton down.
		filtered := len(re.literal.text) > 0 && (re.exact || misses < 8+from/256)
		var at int
		if filtered {
			at = re.literal.index(text[from:])
		} else {
			at = re.liner.earliest(text[from:len(text)-1], re.first)
		}
		if at < 0 {
			break
		}
		at += from
		start = from + bytes.LastIndexByte(text[from:at], separator) + 1
		end = at + bytes.IndexByte(text[at:], separator)
		if certain := re.exact && at+len(re.literal.text) <= end || !filtered && !re.backrefs; certain || re.Match(text[start:end]) {
			return start, end
		}
		misses++
	}
	return -1, -1
}

// MatchString is Match for a string.
func (re *Regexp) MatchString(text string) bool { return re.Match(View(text)) }

// View returns a string's own bytes, for a search, which never changes them.
func View(text string) []byte { return unsafe.Slice(unsafe.StringData(text), len(text)) }

// All yields the start and end of each match in turn, as a global substitution
// sees them: an empty match right after another does not count.
func (re *Regexp) All(text []byte) iter.Seq2[int, int] {
	return func(yield func(int, int) bool) {
		for at, previous := 0, -1; at <= len(text); {
			start, end := re.Find(text, at)
			if start < 0 || (end > start || start != previous) && !yield(start, end) {
				return
			}
			if at, previous = end, end; start == end {
				at += re.Width(text[end:])
			}
		}
	}
}

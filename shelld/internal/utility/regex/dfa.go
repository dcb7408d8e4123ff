package regex

import (
	"encoding/binary"
	"slices"
	"unicode/utf8"
)

// A move is a state's row in the table of moves, with flags in its low byte.
type move uint32

const (
	moveMatched move = 1 << iota // a match ends before the character just read
	moveIdle                     // no attempt is under way
	moveUnknown                  // not worked out yet, or the first byte of a wide character
	moveFlags   move = 0xFF

	// maxCache bounds an automaton's memory; past it, the states are forgotten.
	maxCache = 16 << 20
)

type state struct {
	threads []int32
	before  side
	atEnd   move // moveMatched, 0 or moveUnknown
}

// A dfa runs a program by building the states of its deterministic automaton as
// the text calls for them. A back-reference is taken to match anything, so for
// a program that has one, a match only means "perhaps".
type dfa struct {
	*program
	searching bool // an attempt starts at every position
	separator rune // a byte that ends one text and starts the next, or -1
	marksIdle bool

	moves   []move
	wide    map[[2]uint32]move
	states  []state
	index   map[string]move
	starts  [4]move
	size    int
	resets  int
	seen    []uint32
	visit   uint32
	pending []int32
	reached []int32
}

func (d *dfa) reset() {
	d.moves, d.states, d.size = d.moves[:0], d.states[:0], 0
	d.wide, d.index = map[[2]uint32]move{}, map[string]move{}
	d.starts = [4]move{moveUnknown, moveUnknown, moveUnknown, moveUnknown}
	d.seen, d.visit = make([]uint32, len(d.code)), 0
	d.resets++
}

func (d *dfa) start(before side) move {
	if d.starts[before] == moveUnknown {
		var threads []int32
		if !d.searching {
			threads = []int32{0}
		}
		d.starts[before] = d.intern(threads, before)
	}
	return d.starts[before]
}

func (d *dfa) intern(threads []int32, before side) move {
	key := []byte{byte(before)}
	for _, pc := range threads {
		key = binary.AppendUvarint(key, uint64(pc))
	}
	row, ok := d.index[string(key)]
	if !ok {
		row = move(len(d.moves))
		d.index[string(key)] = row
		d.states = append(d.states, state{threads, before, moveUnknown})
		d.moves = slices.Grow(d.moves, 256)
		for range 256 {
			d.moves = append(d.moves, moveUnknown)
		}
		d.size += 1100 + 8*len(threads)
	}
	return row
}

// follow fills d.reached with the instructions that consume a character and
// can be reached from s, and reports whether a match ends there.
func (d *dfa) follow(s *state, after side) (matched move) {
	d.visit++
	d.reached = d.reached[:0]
	d.pending = append(d.pending[:0], s.threads...)
	if d.searching {
		d.pending = append(d.pending, 0)
	}
	for len(d.pending) > 0 {
		pc := d.pending[len(d.pending)-1]
		d.pending = d.pending[:len(d.pending)-1]
		if d.seen[pc] == d.visit {
			continue
		}
		d.seen[pc] = d.visit
		switch in := &d.code[pc]; in.op {
		case opChar, opSet:
			d.reached = append(d.reached, pc)
		case opBackref:
			d.reached = append(d.reached, pc)
			d.pending = append(d.pending, pc+1)
		case opAssert:
			if assertion(in.x).holds(s.before, after) {
				d.pending = append(d.pending, pc+1)
			}
		case opSave, opAdvance:
			d.pending = append(d.pending, pc+1)
		case opSplit:
			d.pending = append(d.pending, in.x, in.y)
		case opJump:
			d.pending = append(d.pending, in.x)
		case opMatch:
			matched = moveMatched
		}
	}
	return matched
}

func (d *dfa) matchesAtEnd(row move) bool {
	s := &d.states[row>>8]
	if s.atEnd == moveUnknown {
		s.atEnd = d.follow(s, sideEdge)
	}
	return s.atEnd == moveMatched
}

// step works out the move from row on the first character of text.
func (d *dfa) step(row move, text []byte) (next move, size int) {
	r, size := decode(text, d.UTF8)
	narrow := r < utf8.RuneSelf || !d.UTF8
	if !narrow {
		if next, ok := d.wide[[2]uint32{uint32(row), uint32(r)}]; ok {
			return next, size
		}
	}
	if d.Alive(); d.size > maxCache {
		s := d.states[row>>8]
		d.reset()
		row = d.intern(s.threads, s.before)
	}
	beside := sideEdge
	if r != d.separator {
		beside = d.sideOf(r)
	}
	next = d.follow(&d.states[row>>8], beside)
	var threads []int32
	for _, pc := range d.reached {
		switch in := &d.code[pc]; {
		case r == d.separator:
		case in.op == opBackref:
			threads = append(threads, pc)
		case in.accepts(r):
			threads = append(threads, pc+1)
		}
	}
	slices.Sort(threads)
	next |= d.intern(threads, beside)
	if len(threads) == 0 && d.marksIdle {
		next |= moveIdle
	}
	if narrow {
		d.moves[row|move(r)] = next
	} else {
		d.wide[[2]uint32{uint32(row), uint32(r)}] = next
		d.size += 32
	}
	return next, size
}

// run follows moves that have no flag, and returns where it met one.
func (d *dfa) run(row move, text []byte, at int) (move, int) {
	moves := d.moves
	for ; at < len(text); at++ {
		next := moves[row|move(text[at])]
		if next&moveFlags != 0 {
			break
		}
		row = next
	}
	return row, at
}

// earliest returns the first position at which a match ends, or -1. An idle
// automaton skips to the next byte in first.
func (d *dfa) earliest(text []byte, first *[256]bool) int {
	row := d.start(sideEdge)
	for at := 0; ; {
		if row, at = d.run(row, text, at); at == len(text) {
			if d.matchesAtEnd(row) {
				return at
			}
			return -1
		}
		next, size := d.moves[row|move(text[at])], 1
		if next == moveUnknown {
			next, size = d.step(row, text[at:])
		}
		if next&moveMatched != 0 {
			return at
		}
		row, at = next&^moveFlags, at+size
		if next&moveIdle != 0 {
			if at = skip(text, at, first); rune(text[at-1]) == d.separator {
				row = d.start(sideEdge)
			} else {
				row = d.start(d.before(text, at))
			}
		}
	}
}

func skip(text []byte, at int, first *[256]bool) int {
	for at < len(text) && !first[text[at]] {
		at++
	}
	return at
}

// longest returns the end of the longest match that starts at from, or -1, and
// how far it read.
func (d *dfa) longest(text []byte, from int) (end, read int) {
	row, end := d.start(d.before(text, from)), -1
	for at := from; at < len(text); {
		next, size := d.moves[row|move(text[at])], 1
		if next == moveUnknown {
			next, size = d.step(row, text[at:])
		}
		if next&moveMatched != 0 {
			end = at
		}
		if next&moveIdle != 0 {
			return end, at
		}
		row, at = next&^moveFlags, at+size
	}
	if d.matchesAtEnd(row) {
		end = len(text)
	}
	return end, len(text)
}

// joinsFailure reports whether the attempt at from soon reaches the same state,
// at the same position, as the attempt at failed, and so must fail too. This
// keeps a search such as "a*b" from reading a long run once for each start.
func (d *dfa) joinsFailure(text []byte, failed, from int) bool {
	resets := d.resets
	old, fresh := d.start(d.before(text, failed)), d.start(d.before(text, from))
	for at := failed; at < min(len(text), from+64); {
		next, size := d.advance(old, text[at:])
		if old = next &^ moveFlags; d.resets != resets {
			return false
		}
		if at >= from {
			next, _ = d.advance(fresh, text[at:])
			if fresh = next &^ moveFlags; d.resets != resets || next&(moveMatched|moveIdle) != 0 {
				return false
			}
			if fresh == old {
				return true
			}
		}
		at += size
	}
	return false
}

func (d *dfa) advance(row move, text []byte) (move, int) {
	if next := d.moves[row|move(text[0])]; next != moveUnknown {
		return next, 1
	}
	return d.step(row, text)
}

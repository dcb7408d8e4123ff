package regex

import (
	"bytes"
	"strings"
	"unicode/utf8"
)

// A literal is a string that every match contains. Looking for it first, with
// the processor's vector instructions, passes over most text at memory speed.
type literal struct {
	text []byte
	rare int // the index of the byte that is likely to be least common
}

// byFrequency lists common bytes of code and prose, the most common last.
const byFrequency = "ZQJXYKVW~^`|%@$?!&#+\\<>[]GHUBFMzqjPDLNOCRIAST*E9876543{};'2:kx1\"0-=/vw_(),y.bgfh\tmpudcl\nsronita e"

func newLiteral(text []byte) literal {
	l := literal{text: text}
	for i, b := range text {
		if strings.IndexByte(byFrequency, b) < strings.IndexByte(byFrequency, text[l.rare]) {
			l.rare = i
		}
	}
	return l
}

func (l *literal) index(text []byte) int {
	last := len(text) - len(l.text)
	for at, misses := 0, 0; at <= last; at++ {
		i := bytes.IndexByte(text[at+l.rare:last+l.rare+1], l.text[l.rare])
		if i < 0 {
			break
		}
		if at += i; text[at] == l.text[0] && bytes.Equal(text[at:at+len(l.text)], l.text) {
			return at
		}
		if misses++; misses > 8+at/24 { // the byte is not rare here
			if i = bytes.Index(text[at:], l.text); i < 0 {
				break
			}
			return at + i
		}
	}
	return -1
}

// required returns the longest string found that every match of n contains, and
// whether n matches that string and nothing else.
func (g *program) required(n *node) (text []byte, exact bool) {
	switch n.kind {
	case kindChar:
		switch {
		case g.IgnoreCase && otherCase(n.char, g.UTF8) != n.char:
		case !g.UTF8:
			return []byte{byte(n.char)}, true
		case utf8.ValidRune(n.char):
			return utf8.AppendRune(nil, n.char), true
		}
	case kindGroup:
		return g.required(n.parts[0])
	case kindRepeat:
		if n.min > 0 {
			text, _ = g.required(n.parts[0])
		}
	case kindSequence:
		var run []byte
		exact = true
		for _, part := range n.parts {
			found, whole := g.required(part)
			if whole {
				run = append(run, found...)
				found = run
			} else {
				run, exact = nil, false
			}
			if len(found) > len(text) {
				text = found
			}
		}
	}
	return text, exact
}

// maxFirsts bounds the ways to start that firstBytes looks into.
const maxFirsts = 4096

// firstBytes returns the bytes with which a match can start, and their number;
// nil if a match can be empty, or can start in very many ways.
func (g *program) firstBytes() (*[256]bool, int) {
	d := dfa{program: g}
	d.reset()
	var first [256]bool
	count := 0
	for sides := range side(16) {
		if !g.looks && sides != 0 {
			break // at the edges of a text, every other assertion holds
		}
		if d.follow(&state{threads: []int32{0}, before: sides / 4}, sides%4) != 0 || len(d.reached) > maxFirsts {
			return nil, len(first)
		}
		for _, pc := range d.reached {
			in := &g.code[pc]
			wide := in.op != opChar || max(in.x, in.y) >= utf8.RuneSelf
			for b := range rune(len(first)) {
				if !first[b] && (in.op == opBackref || in.accepts(b) || g.UTF8 && wide && b >= utf8.RuneSelf) {
					first[b] = true
					count++
				}
			}
		}
	}
	return &first, count
}

// merge joins alternatives, sharing the characters with which they begin, so
// that a list of thousands of words costs little more than one.
func merge(alternatives [][]*node) *node {
	choice := &node{kind: kindChoice}
	tails := map[rune][][]*node{}
	var heads []*node
	for _, parts := range alternatives {
		if len(alternatives) == 1 || len(parts) == 0 || parts[0].kind != kindChar {
			choice.parts = append(choice.parts, &node{kind: kindSequence, parts: parts})
			continue
		}
		if tails[parts[0].char] == nil {
			heads = append(heads, parts[0])
		}
		tails[parts[0].char] = append(tails[parts[0].char], parts[1:])
	}
	for _, head := range heads {
		choice.parts = append(choice.parts, &node{kind: kindSequence, parts: []*node{head, merge(tails[head.char])}})
	}
	switch len(choice.parts) {
	case 0:
		return &node{kind: kindSet, set: &set{}}
	case 1:
		return choice.parts[0]
	}
	return choice
}

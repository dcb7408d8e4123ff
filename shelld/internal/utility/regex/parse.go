package regex

import (
	"bytes"
	"strconv"
	"strings"
)

// An Error says why a pattern was refused or a search given up, in the C
// library's words.
type Error string

func (e Error) Error() string { return string(e) }

const (
	maxRepeat  = 32767
	maxNesting = 500

	errTooBig = Error("Regular expression too big")
)

type kind uint8

const (
	kindChar kind = iota
	kindSet
	kindAssert
	kindBackref
	kindGroup
	kindSequence
	kindChoice
	kindRepeat
)

type assertion uint8

const (
	lineStart assertion = iota
	lineEnd
	textStart
	textEnd
	wordEdge
	notWordEdge
	wordStart
	wordEnd
	noWordBefore
	noWordAfter
)

type node struct {
	kind      kind
	assertion assertion
	char      rune
	set       *set
	group     int
	min, max  int // max is negative when there is no bound
	parts     []*node
}

func asserting(a assertion) *node { return &node{kind: kindAssert, assertion: a} }

// A parser reads one pattern. It panics with an Error, which Compile recovers.
type parser struct {
	Options
	rest   []byte
	groups int
	closed uint16 // the groups that a back-reference may name
	depth  int
}

func (p *parser) take(token string) bool {
	rest, ok := bytes.CutPrefix(p.rest, []byte(token))
	p.rest = rest
	return ok
}

func (p *parser) at(token string) bool { return bytes.HasPrefix(p.rest, []byte(token)) }

// operator spells one of ( ) { } | + ? for the syntax in use.
func (p *parser) operator(op string) string {
	if p.Syntax == Basic || p.Syntax == Emacs && op != "+" && op != "?" {
		return `\` + op
	}
	return op
}

func (p *parser) char() rune {
	r, size := decode(p.rest, p.UTF8)
	p.rest = p.rest[size:]
	return r
}

func (p *parser) pattern() *node {
	if p.Syntax != Fixed {
		return p.choice()
	}
	n := &node{kind: kindSequence}
	for len(p.rest) > 0 {
		n.parts = append(n.parts, &node{char: p.char()})
	}
	return n
}

func (p *parser) choice() *node {
	parts := []*node{p.sequence()}
	for p.take(p.operator("|")) {
		parts = append(parts, p.sequence())
	}
	if len(parts) == 1 {
		return parts[0]
	}
	return &node{kind: kindChoice, parts: parts}
}

func (p *parser) atSequenceEnd() bool {
	return len(p.rest) == 0 || p.at(p.operator("|")) || p.depth > 0 && p.at(p.operator(")"))
}

func (p *parser) sequence() *node {
	n := &node{kind: kindSequence}
	for !p.atSequenceEnd() {
		atom := p.atom(len(n.parts) == 0)
		if p.Syntax == Extended || atom.kind != kindAssert {
			atom = p.repeats(atom)
		}
		n.parts = append(n.parts, atom)
	}
	return n
}

func (p *parser) repeats(atom *node) *node {
	for range maxNesting {
		low, high, ok := 0, -1, true
		switch {
		case p.take("*"):
		case p.take(p.operator("+")):
			low = 1
		case p.take(p.operator("?")):
			high = 1
		default:
			low, high, ok = p.interval()
		}
		if !ok {
			return atom
		}
		atom = &node{kind: kindRepeat, min: low, max: high, parts: []*node{atom}}
	}
	panic(errTooBig)
}

// interval reads {m,n}. For grep and awk, a brace that opens none is a literal.
func (p *parser) interval() (low, high int, ok bool) {
	after, ok := bytes.CutPrefix(p.rest, []byte(p.operator("{")))
	if !ok {
		return 0, 0, false
	}
	body, rest, closed := bytes.Cut(after, []byte(p.operator("}")))
	first, second, comma := strings.Cut(string(body), ",")
	if !closed || len(body) == 0 || strings.Trim(first+second, "0123456789") != "" {
		switch {
		case p.Syntax == Extended && p.Dialect != Sed:
			return 0, 0, false
		case !closed:
			panic(Error(`Unmatched \{`))
		}
		panic(Error(`Invalid content of \{\}`))
	}
	low, _ = strconv.Atoi(first) // absent is 0, and an overflow is the largest int
	high, _ = strconv.Atoi(second)
	switch {
	case !comma:
		high = low
	case second == "":
		high = -1
	case high < low:
		panic(Error(`Invalid content of \{\}`))
	}
	if max(low, high) > maxRepeat {
		panic(errTooBig)
	}
	p.rest = rest
	return low, high, true
}

func (p *parser) atom(first bool) *node {
	basic := p.Syntax != Extended
	switch {
	case p.take(p.operator("(")):
		return p.group()
	case p.at(p.operator(")")) && (basic || p.Dialect == Sed):
		panic(Error(`Unmatched ) or \)`))
	case p.take("["):
		return p.bracket()
	case p.take("."):
		s := p.newSet()
		s.negated = true
		if p.Multiline {
			s.ranges = [][2]rune{{'\n', '\n'}}
		}
		return &node{kind: kindSet, set: s.seal()}
	case (first || !basic) && p.take("^"):
		return asserting(lineStart)
	case p.take("$"):
		if basic && !p.atSequenceEnd() {
			return &node{char: '$'}
		}
		return asserting(lineEnd)
	case !basic && p.Dialect != Awk && strings.IndexByte("*+?", p.rest[0]) >= 0:
		if p.Dialect == Sed {
			panic(Error("Invalid preceding regular expression"))
		}
		return &node{kind: kindSequence}
	case p.Dialect == Sed && p.at(p.operator("{")):
		panic(Error("Invalid preceding regular expression"))
	case p.take(`\`):
		return p.escape()
	}
	return &node{char: p.char()}
}

func (p *parser) group() *node {
	if p.depth++; p.depth > maxNesting {
		panic(errTooBig)
	}
	p.groups++
	n := &node{kind: kindGroup, group: p.groups}
	n.parts = []*node{p.choice()}
	if !p.take(p.operator(")")) {
		panic(Error(`Unmatched ( or \(`))
	}
	p.depth--
	p.closed |= 1 << n.group
	return n
}

func (p *parser) escape() *node {
	if len(p.rest) == 0 {
		panic(Error("Trailing backslash"))
	}
	if r, ok := p.controlEscape(); ok {
		return &node{char: r}
	}
	switch r := p.char(); r {
	case 'w', 'W', 's', 'S':
		s := p.newSet()
		s.negated = r < 'a'
		s.classes = append(s.classes, isSpace)
		if r|0x20 == 'w' {
			s.classes[0] = isWord
		}
		return &node{kind: kindSet, set: s.seal()}
	case 'b':
		return asserting(wordEdge)
	case 'B':
		return asserting(notWordEdge)
	case '<':
		return asserting(wordStart)
	case '>':
		return asserting(wordEnd)
	case '`':
		return asserting(textStart)
	case '\'':
		return asserting(textEnd)
	case '1', '2', '3', '4', '5', '6', '7', '8', '9':
		if p.closed&(1<<(r-'0')) == 0 {
			panic(Error("Invalid back reference"))
		}
		return &node{kind: kindBackref, group: int(r - '0')}
	default:
		if r == 'y' && p.Dialect == Awk {
			return asserting(wordEdge)
		}
		return &node{char: r}
	}
}

// controlEscape reads \t, \x41 and their kind, after the backslash. A run of
// such bytes that spells a UTF-8 character is that character.
func (p *parser) controlEscape() (rune, bool) {
	b, size := Escape(p.rest, p.Dialect)
	if size == 0 {
		return 0, false
	}
	spelled, ends := []byte{b}, []int{size}
	for len(spelled) < 4 && bytes.HasPrefix(p.rest[size:], []byte{'\\'}) {
		next, more := Escape(p.rest[size+1:], p.Dialect)
		if more == 0 {
			break
		}
		size += 1 + more
		spelled, ends = append(spelled, next), append(ends, size)
	}
	r, width := decode(spelled, p.UTF8)
	p.rest = p.rest[ends[width-1]:]
	return r, true
}

// Escape decodes the escape for one byte at the start of text, which follows a
// backslash. The size is 0 if the dialect has no such escape.
func Escape(text []byte, dialect Dialect) (b byte, size int) {
	if dialect == Plain || len(text) == 0 {
		return 0, 0
	}
	if i := strings.IndexByte("afnrtv", text[0]); i >= 0 {
		return "\a\f\n\r\t\v"[i], 1
	}
	skip, base, width := 1, 16, 2
	switch c := text[0]; {
	case c == 'x':
	case dialect == Awk && c == 'b':
		return '\b', 1
	case dialect == Awk:
		skip, base, width = 0, 8, 3
	case c == 'o':
		base, width = 8, 3
	case c == 'd':
		base, width = 10, 3
	case c == 'c' && len(text) > 1:
		return text[1] & 0x1F, 2
	default:
		return 0, 0
	}
	for end := min(len(text), skip+width); end > skip; end-- {
		if n, err := strconv.ParseUint(string(text[skip:end]), base, 16); err == nil {
			return byte(n), end
		}
	}
	return 0, 0
}

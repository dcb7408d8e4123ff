package regex

import "bytes"

const errBracket = Error("Unmatched [, [^, [:, [., or [=")

func (p *parser) newSet() *set { return &set{fold: p.IgnoreCase, wide: p.UTF8} }

// bracket reads a bracket expression, after its opening bracket.
func (p *parser) bracket() *node {
	body, _, closed := bytes.Cut(p.rest, []byte("]"))
	if closed && p.Dialect != Awk && len(body) > 2 && body[0] == ':' && body[len(body)-1] == ':' {
		panic(Error("character class syntax is [[:space:]], not [:space:]"))
	}
	s := p.newSet()
	if s.negated = p.take("^"); s.negated && p.Multiline {
		s.ranges = append(s.ranges, [2]rune{'\n', '\n'})
	}
	for first := true; first || !p.take("]"); first = false {
		if p.take("[:") {
			class := Class(string(p.bracketName(":]")))
			if class == nil {
				panic(Error("Invalid character class name"))
			}
			s.classes = append(s.classes, class)
			continue
		}
		low := p.bracketChar()
		high := low
		if !p.at("-]") && p.take("-") {
			if p.at("[:") {
				panic(Error("Invalid range end"))
			}
			if high = p.bracketChar(); high < low {
				panic(Error("Invalid range end"))
			}
		}
		s.ranges = append(s.ranges, [2]rune{low, high})
	}
	return &node{kind: kindSet, set: s.seal()}
}

func (p *parser) bracketName(end string) []byte {
	name, rest, ok := bytes.Cut(p.rest, []byte(end))
	if !ok {
		panic(errBracket)
	}
	p.rest = rest
	return name
}

func (p *parser) bracketChar() rune {
	switch {
	case len(p.rest) == 0:
		panic(errBracket)
	case p.at("[.") || p.at("[="):
		end := string(p.rest[1]) + "]"
		p.rest = p.rest[2:]
		if name := p.bracketName(end); len(name) > 0 {
			if r, size := decode(name, p.UTF8); size == len(name) {
				return r
			}
		}
		panic(Error("Invalid collation character"))
	case p.take(`\`):
		if r, ok := p.controlEscape(); ok {
			return r
		}
		if p.Dialect == Awk && len(p.rest) > 0 {
			return p.char()
		}
		if p.Dialect == Sed {
			p.take(`\`) // so that the second backslash starts no escape
		}
		return '\\'
	}
	return p.char()
}

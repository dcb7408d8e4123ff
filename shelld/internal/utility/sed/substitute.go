package sed

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"boxwood/shelld/internal/utility/gnu"
	"boxwood/shelld/internal/utility/regex"
)

type substitution struct {
	re                      *regex.Regexp // nil for the last one used
	parts                   []part
	highest                 int // the highest group that the parts name
	occurrence              int64
	global, print, evaluate bool
	output                  *output
}

// A part of a replacement is a change of case (one of LUlu and E), a group, or text.
type part struct {
	casing byte
	group  int // negative for text
	text   []byte
}

func (p *parser) substitution() *substitution {
	delimiter := p.next()
	pattern := p.delimited(delimiter, true, "`s' command")
	s, how := &substitution{}, p.how
	s.parseReplacement([]byte(p.delimited(delimiter, false, "`s' command")))
	for p.skip(" \t\r"); strings.IndexByte("\n;}#", p.peek()) < 0; p.skip(" \t\r") {
		if gnu.IsDigit(p.peek()) {
			if s.occurrence = p.number(0); s.occurrence == 0 {
				p.fail("number option to `s' command may not be zero")
			}
			continue
		}
		switch p.next() {
		case 'g':
			s.global = true
		case 'p':
			s.print = true
		case 'e':
			s.evaluate = true
		case 'i', 'I':
			how.IgnoreCase = true
		case 'm', 'M':
			how.Multiline = true
		case 'w':
			s.output = p.outputTo(p.fileName())
		default:
			p.fail("unknown option to `s'")
		}
	}
	if s.re = p.compile(pattern, how); s.re != nil && s.highest > s.re.Groups() {
		p.fail("invalid reference \\%d on `s' command's RHS", s.highest)
	}
	return s
}

func (s *substitution) parseReplacement(text []byte) {
	for len(text) > 0 {
		c := text[0]
		if text = text[1:]; c == '&' {
			s.parts = append(s.parts, part{})
			continue
		}
		if c == '\\' {
			b, size := regex.Escape(text, regex.Sed)
			if size > 0 {
				c, text = b, text[size:]
			} else if c, text = text[0], text[1:]; gnu.IsDigit(c) {
				s.parts, s.highest = append(s.parts, part{group: int(c - '0')}), max(s.highest, int(c-'0'))
				continue
			} else if strings.IndexByte("LUluE", c) >= 0 {
				s.parts = append(s.parts, part{casing: c})
				continue
			}
		}
		if len(s.parts) == 0 || s.parts[len(s.parts)-1].group >= 0 {
			s.parts = append(s.parts, part{group: -1})
		}
		last := &s.parts[len(s.parts)-1]
		last.text = append(last.text, c)
	}
}

func (e *editor) substitute(s *substitution) {
	re, text, result := e.recall(s.re), e.pattern, e.spare[:0]
	copied, count, replaced := 0, int64(0), false
	for start, end := range re.All(text) {
		if count++; count < s.occurrence {
			continue
		}
		groups := []int{start, end}
		if s.highest > 0 {
			groups = re.Submatches(text, start, end)
		}
		result = e.expand(append(result, text[copied:start]...), s.parts, text, groups)
		if copied, replaced = end, true; !s.global {
			break
		}
	}
	if !replaced {
		return
	}
	e.pattern, e.spare, e.replaced = append(result, text[copied:]...), text, true
	if s.evaluate {
		e.evaluate()
	}
	if s.print {
		e.out.line(e.pattern, e.ended)
	}
	if s.output != nil {
		s.output.line(e.pattern, e.ended)
	}
}

func (e *editor) expand(result []byte, parts []part, text []byte, groups []int) []byte {
	var lasting, once byte
	for i := range parts {
		part := &parts[i]
		piece := part.text
		switch {
		case part.casing == 'l' || part.casing == 'u':
			once = part.casing
		case part.casing != 0:
			lasting = part.casing
		case part.group >= 0 && 2*part.group < len(groups) && groups[2*part.group] >= 0:
			piece = text[groups[2*part.group]:groups[2*part.group+1]]
		}
		if once != 0 && len(piece) > 0 {
			result, piece = e.recase(result, piece, once)
			once = 0
		}
		for (lasting == 'L' || lasting == 'U') && len(piece) > 0 {
			result, piece = e.recase(result, piece, lasting)
		}
		result = append(result, piece...)
	}
	e.Hold(len(result), "the pattern space")
	return result
}

// recase moves one character from text to result.
func (e *editor) recase(result, text []byte, casing byte) (_, rest []byte) {
	r, size := utf8.DecodeRune(text)
	switch {
	case r >= utf8.RuneSelf && (size == 1 || !e.UTF8):
		return append(result, text[0]), text[1:]
	case casing|0x20 == 'l':
		return utf8.AppendRune(result, unicode.ToLower(r)), text[size:]
	}
	return utf8.AppendRune(result, unicode.ToUpper(r)), text[size:]
}

// A mapping is what y makes of each character that it names: those of one byte, and the others.
type mapping struct {
	narrow [256]string
	wide   map[string]string
}

func (e *editor) transliterate(m *mapping) {
	result, text, copied := e.spare[:0], e.pattern, 0
	for at := 0; at < len(text); {
		size, char := 1, m.narrow[text[at]]
		if text[at] >= utf8.RuneSelf && e.UTF8 {
			if _, size = utf8.DecodeRune(text[at:]); size > 1 {
				char = m.wide[string(text[at:at+size])]
			}
		}
		if char != "" {
			result, copied = append(append(result, text[copied:at]...), char...), at+size
		}
		at += size
	}
	e.pattern, e.spare = append(result, text[copied:]...), text
}

package regex

import (
	"unicode"
	"unicode/utf8"
)

// invalidBase is added to a byte that is not UTF-8, which puts it among the
// surrogates, where no character of the text can be.
const invalidBase = 0xDC00

// decode returns the first character of text, which is not empty.
func decode(text []byte, wide bool) (rune, int) {
	if !wide || text[0] < utf8.RuneSelf {
		return rune(text[0]), 1
	}
	r, size := utf8.DecodeRune(text)
	if size == 1 {
		return invalidBase + rune(text[0]), 1
	}
	return r, size
}

// A set is the characters that a bracket expression or a dot matches.
type set struct {
	ranges  [][2]rune
	classes []func(rune) bool
	negated bool
	fold    bool
	wide    bool
	low     [256]bool // has, for the first 256 characters
}

func (s *set) seal() *set {
	for r := range rune(len(s.low)) {
		s.low[r] = s.compute(r)
	}
	return s
}

func (s *set) has(r rune) bool {
	if r < 256 {
		return s.low[r]
	}
	return !unicode.Is(unicode.Cs, r) && s.compute(r)
}

func (s *set) compute(r rune) bool {
	found := s.lists(r)
	if s.fold && !found {
		found = s.lists(otherCase(r, s.wide))
	}
	return found != s.negated
}

func (s *set) lists(r rune) bool {
	for _, span := range s.ranges {
		if span[0] <= r && r <= span[1] {
			return true
		}
	}
	if r >= utf8.RuneSelf && !s.wide {
		return false
	}
	for _, class := range s.classes {
		if class(r) {
			return true
		}
	}
	return false
}

func otherCase(r rune, wide bool) rune {
	if r >= utf8.RuneSelf && !wide {
		return r
	}
	if lower := unicode.ToLower(r); lower != r {
		return lower
	}
	return unicode.ToUpper(r)
}

// Class returns the test for a POSIX character class such as "alpha", or nil.
func Class(name string) func(rune) bool {
	switch name {
	case "alpha":
		return unicode.IsLetter
	case "digit":
		return isDigit
	case "alnum":
		return isAlnum
	case "upper":
		return unicode.IsUpper
	case "lower":
		return unicode.IsLower
	case "space":
		return isSpace
	case "blank":
		return func(r rune) bool { return r == '\t' || unicode.Is(unicode.Zs, r) && isSpace(r) }
	case "cntrl":
		return unicode.IsControl
	case "print":
		return isPrint
	case "graph":
		return isGraph
	case "punct":
		return func(r rune) bool { return isGraph(r) && !isAlnum(r) }
	case "xdigit":
		return func(r rune) bool { return isDigit(r) || 'a' <= r|0x20 && r|0x20 <= 'f' }
	}
	return nil
}

func isDigit(r rune) bool { return '0' <= r && r <= '9' }
func isAlnum(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }
func isPrint(r rune) bool { return unicode.IsGraphic(r) || unicode.Is(unicode.Cf, r) }
func isGraph(r rune) bool { return isPrint(r) && !isSpace(r) }
func isWord(r rune) bool  { return r == '_' || isAlnum(r) }

// isSpace leaves out the no-break spaces, as the C library does.
func isSpace(r rune) bool {
	return unicode.IsSpace(r) && r != 0x85 && r != 0xA0 && r != 0x2007 && r != 0x202F
}

// Package escape reads and writes bash's backslash escapes and quoted forms.
package escape

import (
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"
)

// Dialect is one of bash's four sets of backslash escapes.
type Dialect uint8

// The dialects: $'...', printf's format, printf's %b, and echo -e.
const (
	Dollar Dialect = iota
	Format
	Argument
	Echo
	// ASCII, added to a dialect, leaves a \u beyond ASCII spelled out, as the C locale does.
	ASCII Dialect = 1 << 7
)

const (
	controlLetters = "abefnrtvE\\"
	controlBytes   = "\a\b\x1b\f\n\r\t\v\x1b\\"
)

// Unescape replaces the escapes of text. Stop reports a \c, which ends the
// output of echo and printf.
func Unescape(text string, dialect Dialect) (result string, stop bool) {
	var out []byte
	for !stop {
		before, after, found := strings.Cut(text, `\`)
		if out = append(out, before...); !found {
			break
		}
		var used int
		out, used, stop = Append(out, after, dialect)
		text = after[used:]
	}
	return string(out), stop
}

// Append adds the meaning of the escape that follows a backslash, and says how
// much of text it took.
func Append(out []byte, text string, dialect Dialect) (result []byte, used int, stop bool) {
	if text == "" {
		return append(out, '\\'), 0, false
	}
	c, ascii := text[0], dialect&ASCII != 0
	dialect &^= ASCII
	if i := strings.IndexByte(controlLetters, c); i >= 0 {
		return append(out, controlBytes[i]), 1, false
	}
	switch {
	case dialect <= Format && (c == '\'' || c == '"' || c == '?'):
		return append(out, c), 1, false
	case c == 'c' && dialect >= Argument:
		return out, 1, true
	case c == 'c' && dialect == Dollar && len(text) > 1:
		return append(out, text[1]&0x1f), 2, false
	case c == '0' && dialect >= Argument:
		n, size := digits(text[1:], 8, 3)
		return append(out, byte(n)), 1 + size, false
	case c >= '0' && c <= '7' && dialect != Echo:
		n, size := digits(text, 8, 3)
		return append(out, byte(n)), size, false
	}
	if i := strings.IndexByte("xuU", c); i >= 0 {
		switch n, size := digits(text[1:], 16, 2<<i); {
		case size == 0:
		case c == 'x' || n < utf8.RuneSelf:
			return append(out, byte(n)), 1 + size, false
		case !ascii:
			return utf8.AppendRune(out, rune(n)), 1 + size, false
		case n > 0xffff:
			return fmt.Appendf(out, `\U%08X`, n), 1 + size, false
		default:
			return fmt.Appendf(out, `\u%04X`, n), 1 + size, false
		}
	}
	return append(out, '\\'), 0, false
}

func digits(text string, base, most int) (n uint64, size int) {
	for ; size < min(most, len(text)); size++ {
		digit, err := strconv.ParseUint(text[size:size+1], base, 8)
		if err != nil {
			break
		}
		n = n*uint64(base) + digit
	}
	return n, size
}

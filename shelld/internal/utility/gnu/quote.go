package gnu

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/mattn/go-runewidth"
)

// Char returns the size of the character at the start of text, and whether it is printable.
func (p *Program) Char(text string) (size int, printable bool) {
	if c := text[0]; c < utf8.RuneSelf || !p.UTF8 {
		return 1, ' ' <= c && c <= '~'
	}
	r, size := utf8.DecodeRuneInString(text)
	return size, size > 1 && unicode.IsGraphic(r)
}

// EscapeByte spells a byte as C does: \n or \033.
func EscapeByte(b byte) string {
	if i := strings.IndexByte("\a\b\f\n\r\t\v", b); i >= 0 {
		return `\` + "abfnrtv"[i:i+1]
	}
	return fmt.Sprintf(`\%03o`, b)
}

// Escape spells text's unprintable characters as C does, and puts a backslash
// before each backslash and each byte of special.
func (p *Program) Escape(text, special string) string {
	var out strings.Builder
	for text != "" {
		size, printable := p.Char(text)
		switch {
		case !printable:
			size = 1
			out.WriteString(EscapeByte(text[0]))
		case text[0] == '\\' || strings.IndexByte(special, text[0]) >= 0:
			out.WriteString(`\` + text[:1])
		default:
			out.WriteString(text[:size])
		}
		text = text[size:]
	}
	return out.String()
}

// Cite puts text in the locale's quotation marks.
func (p *Program) Cite(text string) string {
	if p.UTF8 {
		return "‘" + p.Escape(text, "") + "’"
	}
	return "'" + p.Escape(text, "'") + "'"
}

// Quote spells a name so that a shell would read it back, always in quotes.
func (p *Program) Quote(name string) string {
	var out strings.Builder
	out.WriteByte('\'')
	escaping, plain := false, true
	for rest := name; rest != ""; {
		size, printable := p.Char(rest)
		switch {
		case !printable:
			if !escaping {
				out.WriteString(`'$'`)
			}
			out.WriteString(EscapeByte(rest[0]))
			size, plain = 1, false
		case rest[0] == '\'':
			out.WriteString(`'\''`)
		case escaping:
			out.WriteString(`''` + rest[:size])
		default:
			out.WriteString(rest[:size])
		}
		escaping, rest = !printable, rest[size:]
	}
	if plain && strings.Contains(name, "'") && !strings.ContainsAny(name, "!\"$&()*;<=>?[\\^`|") {
		return `"` + name + `"`
	}
	return out.String() + "'"
}

// QuoteIfNeeded is Quote for a name that a shell would not read back as it is,
// or that holds a colon, which would confuse a message.
func (p *Program) QuoteIfNeeded(name string) string {
	if strings.Contains(name, ":") {
		return p.Quote(name)
	}
	return p.ShellWord(name)
}

// ShellWord is Quote for a name that a shell would not read back as it is.
func (p *Program) ShellWord(name string) string {
	quoted := p.Quote(name)
	if name == "" || len(quoted) != len(name)+2 || name[0] == '#' || name[0] == '~' || name == "{" || name == "}" ||
		strings.ContainsAny(name, " !\"$&'()*;<=>?[\\^`|") {
		return quoted
	}
	return name
}

// Unescape reads the C escape at the start of text, which follows a backslash.
// The size is 0 if there is none.
func Unescape(text string) (b byte, size int) {
	if text == "" {
		return 0, 0
	}
	if i := strings.IndexByte(`abfnrtv\`, text[0]); i >= 0 {
		return "\a\b\f\n\r\t\v\\"[i], 1
	}
	for size < min(3, len(text)) && '0' <= text[size] && text[size] <= '7' {
		b = b<<3 | (text[size] - '0')
		size++
	}
	return b, size
}

// AppendVisible spells a byte as cat -v does: ^C, M-a.
func AppendVisible(out []byte, b byte) []byte {
	if b >= 0x80 {
		out, b = append(out, "M-"...), b-0x80
	}
	if b < ' ' || b == 0x7F {
		return append(out, '^', b^0x40)
	}
	return append(out, b)
}

// Columns returns how many columns of a terminal text takes.
func (p *Program) Columns(text string) (width int) {
	if !p.UTF8 {
		return len(text)
	}
	for _, r := range text {
		width += runewidth.RuneWidth(r)
	}
	return width
}

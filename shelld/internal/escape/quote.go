package escape

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

const metacharacters = " \t\n!\"$&'()*;<>?[\\]^`{|}"

func unprintable(text string) bool {
	return !utf8.ValidString(text) || strings.ContainsFunc(text, unicode.IsControl)
}

func dollarQuote(text string) string {
	out := []byte("$'")
	for text != "" {
		_, size := utf8.DecodeRuneInString(text)
		switch at := strings.LastIndexByte(controlBytes, text[0]); {
		case at >= 0:
			out = append(out, '\\', controlLetters[at])
		case text[0] == '\'':
			out = append(out, `\'`...)
		case unprintable(text[:size]):
			size, out = 1, fmt.Appendf(out, `\%03o`, text[0])
		default:
			out = append(out, text[:size]...)
		}
		text = text[size:]
	}
	return string(out) + "'"
}

// Before puts a backslash before each of the special bytes in text.
func Before(text, special string) string {
	if !strings.ContainsAny(text, special) {
		return text
	}
	var out strings.Builder
	for i := range len(text) {
		if strings.IndexByte(special, text[i]) >= 0 {
			out.WriteByte('\\')
		}
		out.WriteByte(text[i])
	}
	return out.String()
}

// Backslashed quotes as printf %q does.
func Backslashed(text string) string {
	switch {
	case text == "":
		return "''"
	case unprintable(text):
		return dollarQuote(text)
	case text[0] == '#' || text[0] == '~':
		return `\` + Before(text, metacharacters+",")
	}
	return Before(text, metacharacters+",")
}

// Single quotes as alias and trap do.
func Single(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }

// Reusable quotes as ${name@Q} does.
func Reusable(text string) string {
	if unprintable(text) {
		return dollarQuote(text)
	}
	return Single(text)
}

// Double quotes as declare -p does.
func Double(text string) string {
	if unprintable(text) {
		return dollarQuote(text)
	}
	return `"` + Before(text, "\"$\\`") + `"`
}

// Plain reports whether text is a word that needs no quotes.
func Plain(text string) bool {
	return text != "" && text[0] != '#' && text[0] != '~' && !strings.ContainsAny(text, metacharacters) && !unprintable(text)
}

// Traced quotes as set -x does, which leaves a newline as it is.
func Traced(text string) string {
	if strings.ContainsAny(text, metacharacters) {
		return Single(text)
	}
	return Word(text)
}

// Word quotes as set does: only when it must.
func Word(text string) string {
	if Plain(text) {
		return text
	}
	return Reusable(text)
}

// Package printable makes another's text safe for a terminal: what could move the cursor, or hide or
// reorder characters, is shown as its escape.
package printable

import (
	"strconv"
	"strings"
	"unicode"
)

// Line escapes line breaks and tabs too.
func Line(text string) string { return escape(text, "") }

// Text keeps line breaks and tabs.
func Text(text string) string { return escape(strings.ReplaceAll(text, "\r\n", "\n"), "\n\t") }

func escape(text, keep string) string {
	if !strings.ContainsFunc(text, func(r rune) bool { return r < ' ' || r > '~' }) {
		return text
	}
	var out strings.Builder
	for _, r := range text {
		if unicode.IsGraphic(r) || strings.ContainsRune(keep, r) {
			out.WriteRune(r)
		} else {
			out.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		}
	}
	return out.String()
}

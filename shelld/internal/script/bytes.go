package script

import (
	"strings"
	"unicode/utf8"

	"mvdan.cc/sh/v3/syntax"
)

// The parser refuses bytes that are not UTF-8, and drops a CR before a newline
// even within quotes. bash keeps both, so they cross the parser in disguise.

// disguises is a block of private-use characters, one for each byte.
const disguises = 0x10FE00

func isDisguise(r rune) bool { return r >= disguises && r <= disguises+0xff }

func disguise(text string) (disguised string, changed bool) {
	// The parser skips a NUL, and then no longer sees a line's end.
	text = strings.ReplaceAll(text, "\r\n", "\r\x00\n")
	if utf8.ValidString(text) {
		return text, false
	}
	var out strings.Builder
	for text != "" {
		r, size := utf8.DecodeRuneInString(text)
		if r == utf8.RuneError && size == 1 || isDisguise(r) {
			r, size = disguises+rune(text[0]), 1
		}
		out.WriteRune(r)
		text = text[size:]
	}
	return out.String(), true
}

func undisguise(tree syntax.Node) {
	syntax.Walk(tree, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.Lit:
			node.Value = original(node.Value)
		case *syntax.SglQuoted:
			node.Value = original(node.Value)
		}
		return true
	})
}

func original(text string) string {
	var out []byte
	for _, r := range text {
		if isDisguise(r) {
			out = append(out, byte(r-disguises))
		} else {
			out = utf8.AppendRune(out, r)
		}
	}
	return string(out)
}

// FromFile drops what an editor on Windows adds: a byte-order mark, and CRLF
// if that is how the first line ends.
func FromFile(text string) string {
	text = strings.TrimPrefix(text, "\uFEFF")
	if first, _, _ := strings.Cut(text, "\n"); strings.HasSuffix(first, "\r") {
		return strings.ReplaceAll(text, "\r\n", "\n")
	}
	return text
}

package config

import (
	"fmt"
	"io"
	"os"
	"strings"
	"unicode/utf8"
)

const (
	maxFileBytes = 1 << 20
	maxNesting   = 32
	// maxEntries bounds an array, the tables of one kind and the destinations, which are compared in pairs.
	maxEntries = 2000
	// maxPolicyBytes is the language's own limit. A larger file would not reach the daemon that words its refusal.
	maxPolicyBytes = 8 << 20
)

func readText(file string) (string, error) {
	f, err := os.Open(file)
	if err != nil {
		return "", fmt.Errorf("%w; name a box.toml with --config, or run `box init`", err)
	}
	defer f.Close()
	data, err := io.ReadAll(io.LimitReader(f, maxFileBytes+1))
	if err != nil {
		return "", fmt.Errorf("%w; name the box.toml file itself", err)
	}
	if len(data) > maxFileBytes {
		return "", fmt.Errorf("%s is larger than 1 MiB; grant folders instead of each file in them", file)
	}
	return strings.ReplaceAll(strings.TrimPrefix(string(data), "\ufeff"), "\r\n", "\n"), nil
}

// screen runs before the TOML parser, which takes time quadratic in the depth of nesting, and which
// does not name what an editor or a word processor has done to a file.
func screen(text string) (line int, problem string) {
	if !utf8.ValidString(text) || strings.Contains(text, "\x00") {
		return 1, "the file is not UTF-8; save it as UTF-8"
	}
	depth, dots := 0, 0
	for i := 0; i < len(text) && problem == ""; i++ {
		switch r, _ := utf8.DecodeRuneInString(text[i:]); r {
		case '"', '\'', '#':
			i += literalLength(text[i:]) - 1
		case '\n', ',', '=':
			dots = 0
		case '.':
			dots++
		case '{', '[':
			depth++
		case '}', ']':
			depth--
		case '\r':
			problem = "a line ends in a bare carriage return; save the file with LF or CRLF"
		case '“', '”', '‘', '’':
			problem = `has a curly quote; write strings in straight quotes (")`
		case '\u00a0', '\u202f', '\u3000', '\u200b':
			problem = "has a space that is not a plain one; type it again"
		}
		if depth+dots > maxNesting {
			problem = fmt.Sprintf("tables and arrays nest more than %d deep; no key is that deep, so remove it", maxNesting)
		}
		if problem != "" {
			line = 1 + strings.Count(text[:i], "\n")
		}
	}
	return line, problem
}

// literalLength measures the string or the comment that starts a text. One that is not closed ends
// where the parser will stop.
func literalLength(text string) int {
	quote := text[:1]
	if triple := strings.Repeat(quote, 3); quote != "#" && strings.HasPrefix(text, triple) {
		quote = triple
	}
	for i := len(quote); i < len(text); i++ {
		switch {
		case text[i] == '\\' && quote[0] == '"':
			i++
		case len(quote) == 1 && (text[i] == '\n' || text[i] == '\r'):
			return i
		case quote != "#" && strings.HasPrefix(text[i:], quote):
			if len(quote) == 3 { // the text may end in one or two quotes of its own
				return len(text) - len(strings.TrimLeft(text[i:], quote[:1]))
			}
			return i + 1
		}
	}
	return len(text)
}

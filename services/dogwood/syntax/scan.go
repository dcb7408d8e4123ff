package syntax

import (
	"strconv"
	"strings"
	"unicode/utf8"
)

// Limits on a file, past which it is refused.
const (
	MaxFileBytes = 8 << 20
	MaxDepth     = 32
	MaxExpansion = 1_000_000
	MaxOperators = 20_000
)

// TokenKind classifies a token.
type TokenKind uint8

// The kinds of token.
const (
	TokenEnd TokenKind = iota
	TokenName
	TokenInt
	TokenString
	TokenParam // ?x
	TokenFresh // $x
	TokenSymbol
	tokenBlock // stands for a temporal block in the text that Cedar reads
)

// Token is a word or symbol, as written.
type Token struct {
	Kind TokenKind
	Text string
	At   Pos
}

func (t Token) String() string {
	if t.Kind == TokenEnd {
		return "the end of the file"
	}
	return "`" + t.Text + "`"
}

func isDigit(c byte) bool  { return '0' <= c && c <= '9' }
func isLetter(c byte) bool { return c == '_' || 'a' <= c|0x20 && c|0x20 <= 'z' }

// Scan splits a file into tokens, the last of which is TokenEnd. It Fails on bad text.
func Scan(file *File) []Token {
	checkEncoding(file)
	text := file.Text
	tokens := make([]Token, 0, len(text)/3) // generous, since only the part that is written takes memory
	end := 0
	for i := 0; i < len(text); {
		switch c := text[i]; {
		case c == ' ' || c == '\t' || c == '\n':
			i++
		case strings.HasPrefix(text[i:], "//"):
			comment, _, _ := strings.Cut(text[i:], "\n")
			i += len(comment)
		default:
			token := scanToken(Pos{file, i})
			tokens = append(tokens, token)
			i += len(token.Text)
			end = i
		}
	}
	return append(tokens, Token{At: Pos{file, end}})
}

func checkEncoding(file *File) {
	text := file.Text
	if len(text) > MaxFileBytes {
		Fail(Pos{file, 0}, "the file is larger than %d MiB", MaxFileBytes>>20)
	}
	if i := strings.IndexByte(text, 0); i >= 0 {
		Fail(Pos{file, i}, "the file holds a NUL byte, as UTF-16 does; save it as UTF-8")
	}
	if utf8.ValidString(text) {
		return
	}
	for i, r := range text {
		if r == utf8.RuneError && !strings.HasPrefix(text[i:], "\ufffd") {
			Fail(Pos{file, i}, "the file is not UTF-8; save it as UTF-8")
		}
	}
}

func scanToken(at Pos) Token {
	rest := at.File.Text[at.Offset:]
	run := func(kind TokenKind, letters bool) Token {
		n := 1
		for n < len(rest) && (isDigit(rest[n]) || letters && isLetter(rest[n])) {
			n++
		}
		return Token{kind, rest[:n], at}
	}
	switch c := rest[0]; {
	case isLetter(c):
		return run(TokenName, true)
	case isDigit(c):
		return run(TokenInt, false)
	case c == '?' && len(rest) > 1 && isLetter(rest[1]):
		return run(TokenParam, true)
	case c == '$' && len(rest) > 1 && isLetter(rest[1]):
		return run(TokenFresh, true)
	case c == '"':
		for n := 1; n < len(rest); n++ {
			switch rest[n] {
			case '\\':
				n++
			case '"':
				return Token{TokenString, rest[:n+1], at}
			}
		}
		Fail(at, "this string is never closed")
	}
	switch pair := rest[:min(len(rest), 2)]; pair {
	case "::", "==", "!=", "<=", ">=", "&&", "||":
		return Token{TokenSymbol, pair, at}
	}
	if strings.HasPrefix(rest, "...") {
		return Token{TokenSymbol, "...", at}
	}
	if !strings.Contains("(){}[],.;:<>=!+-*@", rest[:1]) {
		r, _ := utf8.DecodeRuneInString(rest)
		Fail(at, "unexpected character %#U%s", r, lookalike(r))
	}
	return Token{TokenSymbol, rest[:1], at}
}

func lookalike(r rune) string {
	switch r {
	case '“', '”', '‘', '’', '\'':
		return `; write strings in straight double quotes (")`
	case '\u00a0', '\u202f', '\u3000', '\u200b', '\ufeff':
		return ", which is not a plain space; type it again"
	case '#', '/':
		return "; a comment starts with //"
	}
	return ""
}

// Unquote decodes a string token with Cedar's escapes. It Fails on any other escape.
func (t Token) Unquote() string { return t.decode(false)[0] }

// Pattern decodes the operand of `like` into the pieces of text between its wildcards.
func (t Token) Pattern() []string { return t.decode(true) }

func (t Token) decode(pattern bool) []string {
	rest := t.Text[1 : len(t.Text)-1]
	if !strings.Contains(rest, `\`) && pattern {
		return strings.Split(rest, "*")
	}
	var pieces []string
	piece := make([]byte, 0, len(rest))
	for rest != "" {
		c := rest[0]
		switch {
		case c == '*' && pattern:
			pieces, piece, rest = append(pieces, string(piece)), piece[:0], rest[1:]
		case c != '\\':
			piece, rest = append(piece, c), rest[1:]
		case pattern && rest[1] == '*':
			piece, rest = append(piece, '*'), rest[2:]
		default:
			r, size := unescape(rest)
			if size == 0 {
				Fail(t.At, "`%.2s` is not one of Cedar's escapes; write a backslash as `\\\\`", rest)
			}
			piece, rest = utf8.AppendRune(piece, r), rest[size:]
		}
	}
	return append(pieces, string(piece))
}

// unescape reads the escape that starts text. Its size is 0 if it is not valid.
func unescape(text string) (r rune, size int) {
	if i := strings.IndexByte(`nrt0\'"`, text[1]); i >= 0 {
		return rune("\n\r\t\x00\\'\""[i]), 2
	}
	if text[1] == 'x' && len(text) >= 4 {
		if n, err := strconv.ParseUint(text[2:4], 16, 7); err == nil {
			return rune(n), 4
		}
	}
	if end := strings.IndexByte(text, '}'); strings.HasPrefix(text, `\u{`) && end > 3 && text[3] != '_' {
		digits := strings.ReplaceAll(text[3:end], "_", "")
		if n, err := strconv.ParseUint(digits, 16, 21); err == nil && len(digits) <= 6 && utf8.ValidRune(rune(n)) {
			return rune(n), end + 1
		}
	}
	return 0, 0
}

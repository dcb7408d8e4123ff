package awk

import (
	"slices"
	"strconv"
	"strings"

	"boxwood/shelld/internal/utility/gnu"
	"boxwood/shelld/internal/utility/regex"
)

// The tokens that are not spelled as themselves, as keywords and operators are.
const (
	tokenEnd     = ""
	tokenName    = "<name>"
	tokenCall    = "<call>" // a name with a parenthesis right after it
	tokenBuiltin = "<builtin>"
	tokenNumber  = "<number>"
	tokenString  = "<string>"
)

var (
	keywords = [...]string{
		"BEGIN", "END", "BEGINFILE", "ENDFILE", "break", "case", "continue", "default", "delete", "do", "else", "exit", "for", "func",
		"function", "getline", "if", "in", "next", "nextfile", "print", "printf", "return", "switch", "while",
	}
	operators = [...]string{"**=", "**", "++", "--", "+=", "-=", "*=", "/=", "%=", "^=", "==", "!=", "<=", ">=", "!~", "&&", "||", ">>"}
)

type lexer struct {
	source    string
	start, at int // of the current token, and of what follows it
	token     string
	word      string // the name, the number or the string
}

// A syntaxError is the panic of a parser that cannot go on.
type syntaxError string

func (l *lexer) line() int { return 1 + strings.Count(l.source[:l.start], "\n") }

func (l *lexer) skipSpace() {
	for {
		switch rest := l.source[l.at:]; {
		case rest != "" && (gnu.IsBlank(rest[0]) || rest[0] == '\r'):
			l.at++
		case strings.HasPrefix(rest, "\\\n"), strings.HasPrefix(rest, "\\\r\n"):
			l.at += strings.IndexByte(rest, '\n') + 1
		case strings.HasPrefix(rest, "#"):
			comment, _, _ := strings.Cut(rest, "\n")
			l.at += len(comment)
		default:
			return
		}
	}
}

func nameLength(text string) (n int) {
	for n < len(text) && (gnu.IsLetter(text[n]) || text[n] == '_' || n > 0 && gnu.IsDigit(text[n])) {
		n++
	}
	return n
}

func (l *lexer) advance() {
	l.skipSpace()
	l.start = l.at
	rest := l.source[l.at:]
	switch size := nameLength(rest); {
	case rest == "":
		l.token = tokenEnd
	case size > 0:
		l.word, l.at = rest[:size], l.at+size
		switch _, builtin := arities[l.word]; {
		case slices.Contains(keywords[:], l.word):
			l.token = l.word
		case builtin:
			l.token = tokenBuiltin
		case strings.HasPrefix(rest[size:], "("):
			l.token = tokenCall
		default:
			l.token = tokenName
		}
	case gnu.IsDigit(rest[0]) || rest[0] == '.' && gnu.NumberPrefix(rest) != "":
		l.token, l.word = tokenNumber, gnu.NumberPrefix(rest)
		if hex, ok := strings.CutPrefix(rest, "0x"); ok {
			l.word = rest[:len(rest)-len(strings.TrimLeft(hex, "0123456789abcdefABCDEF"))]
		}
		l.at += len(l.word)
	case rest[0] == '"':
		l.token, l.word = tokenString, unescape(l.delimited('"', "string"))
	default:
		l.token = rest[:1]
		if i := slices.IndexFunc(operators[:], func(op string) bool { return strings.HasPrefix(rest, op) }); i >= 0 {
			l.token = operators[i]
		}
		l.at += len(l.token)
	}
}

// delimited reads the string or pattern that the current token opens.
func (l *lexer) delimited(delimiter byte, what string) string {
	for i := l.start + 1; i < len(l.source) && l.source[i] != '\n'; i++ {
		switch c := l.source[i]; {
		case c == delimiter:
			l.at = i + 1
			return l.source[l.start+1 : i]
		case c == '\\':
			i++
		case c == '[' && delimiter == '/':
			i += max(0, regex.BracketEnd(l.source[i:], "^")-1)
		}
	}
	panic(syntaxError("unterminated " + what))
}

// numberOf reads a constant, which may be octal or hexadecimal.
func numberOf(word string) value {
	if n, err := strconv.ParseInt(word, 0, 64); err == nil {
		return num(float64(n))
	}
	return num(str(word).float())
}

func unescape(text string) string {
	var out []byte
	for i := 0; i < len(text); i++ {
		c := text[i]
		if c == '\\' && i+1 < len(text) {
			b, size := regex.Escape(regex.View(text[i+1:]), regex.Awk)
			if c, i = b, i+max(size, 1); size == 0 {
				if c = text[i]; c == '\n' {
					continue
				}
			}
		}
		out = append(out, c)
	}
	return string(out)
}

func (l *lexer) is(tokens ...string) bool { return slices.Contains(tokens, l.token) }

func (l *lexer) take(token string) bool {
	found := l.token == token
	if found {
		l.advance()
	}
	return found
}

// expect takes a token, and returns its word.
func (l *lexer) expect(token string) string {
	word := l.word
	if !l.take(token) {
		panic(syntaxError("syntax error"))
	}
	return word
}

func (l *lexer) skip(tokens ...string) {
	for l.is(tokens...) {
		l.advance()
	}
}

// joined takes a token after which a line may be broken.
func (l *lexer) joined(token string) bool {
	found := l.take(token)
	if found {
		l.skip("\n")
	}
	return found
}

// peek returns the token after the current one.
func (l *lexer) peek() string {
	ahead := *l
	ahead.advance()
	return ahead.token
}

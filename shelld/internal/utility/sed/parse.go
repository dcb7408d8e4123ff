package sed

import (
	"fmt"
	"strconv"
	"strings"

	"boxwood/shelld/internal/utility/gnu"
	"boxwood/shelld/internal/utility/regex"
)

// An address selects lines. Its kind is one of 0 (none), n (a line), ~ (first~step),
// $, /, and for the second of a pair + (+N) and * (~N).
type address struct {
	kind       byte
	line, step int64
	re         *regex.Regexp // nil for the last one used
}

type instruction struct {
	name         byte
	from, to     address
	negated      bool
	text         string // of a, i and c; or a label, a file's name or a command
	number       int    // a status, a width, or where to jump
	substitution *substitution
	mapping      *mapping
	output       *output

	active  bool // inside its range
	started bool // a range from a line number has begun, and will not again
	last    int64
}

// A piece is one -e or -f, for the sake of messages.
type piece struct {
	start int
	file  string
}

type parser struct {
	*editor
	script string
	pieces []piece
	at     int
	how    regex.Options
}

func (p *parser) fail(format string, args ...any) {
	where, expressions := "", 0
	for _, piece := range p.pieces {
		if piece.start >= p.at && piece.start > 0 {
			break
		}
		seen := strings.TrimSuffix(p.script[piece.start:p.at], "\n")
		if piece.file == "" {
			expressions++
			where = fmt.Sprintf("-e expression #%d, char %d", expressions, len(seen))
		} else {
			where = fmt.Sprintf("file %s line %d", piece.file, 1+strings.Count(seen, "\n"))
		}
	}
	p.Fatalf("%s: %s", where, fmt.Sprintf(format, args...))
}

// peek returns a newline at the end of the script, which ends every command.
func (p *parser) peek() byte {
	if p.at == len(p.script) {
		return '\n'
	}
	return p.script[p.at]
}

func (p *parser) next() byte {
	c := p.peek()
	p.at = min(p.at+1, len(p.script))
	return c
}

func (p *parser) take(c byte) bool {
	found := p.at < len(p.script) && p.script[p.at] == c
	if found {
		p.at++
	}
	return found
}

func (p *parser) skip(set string) { p.at = len(p.script) - len(strings.TrimLeft(p.script[p.at:], set)) }

func (p *parser) until(set string) string {
	p.skip(" \t")
	start := p.at
	for strings.IndexByte(set, p.peek()) < 0 {
		p.at++
	}
	return p.script[start:p.at]
}

func (p *parser) number(otherwise int64) int64 {
	p.skip(" \t")
	digits, _ := gnu.CutDigits(p.script[p.at:])
	if p.at += len(digits); digits == "" {
		return otherwise
	}
	n, _ := strconv.ParseInt(digits, 10, 64)
	return n
}

func (p *parser) parse() (code []instruction) {
	var blocks []int
	labels := map[string]int{}
	for p.skip(" \t\r\n;"); p.at < len(p.script); p.skip(" \t\r\n;") {
		in := p.head()
		switch in.name {
		case '#':
			if in.from.kind != 0 {
				p.fail("comments don't accept any addresses")
			}
			p.until("\n")
			continue
		case ':':
			if in.from.kind != 0 {
				p.fail(": doesn't want any addresses")
			}
			if in.text = p.until(" \t\r\n;"); in.text == "" {
				p.fail(`":" lacks a label`)
			}
			labels[in.text] = len(code)
			continue
		case '{':
			blocks = append(blocks, len(code))
		case '}':
			if len(blocks) == 0 {
				p.fail("unexpected `}'")
			}
			if in.from.kind != 0 {
				p.fail("`}' doesn't want any addresses")
			}
			code[blocks[len(blocks)-1]].number, blocks = len(code), blocks[:len(blocks)-1]
			p.end()
			continue
		default:
			p.arguments(&in)
		}
		code = append(code, in)
	}
	if len(blocks) > 0 {
		p.at = 0
		p.fail("unmatched `{'")
	}
	labels[""] = len(code)
	for i := range code {
		if in := &code[i]; strings.IndexByte("btT", in.name) >= 0 {
			target, found := labels[in.text]
			if in.number = target; !found {
				p.Trouble = 4
				p.Fatalf("can't find label for jump to `%s'", in.text)
			}
		}
	}
	return code
}

// head reads the addresses and the name of a command.
func (p *parser) head() (in instruction) {
	if in.from = p.address(); in.from.kind == '+' || in.from.kind == '*' {
		p.fail("invalid usage of +N or ~N as first address")
	}
	if p.skip(" \t"); in.from.kind != 0 && p.take(',') {
		p.skip(" \t")
		if in.to = p.address(); in.to.kind == 0 {
			p.next()
			p.fail("unexpected `,'")
		}
	}
	p.skip(" \t")
	in.negated = p.take('!')
	p.skip(" \t")
	in.name = p.next()
	if in.from.kind == 'n' && in.from.line == 0 && in.to.kind != '/' && (in.name != 'r' || in.to.kind != 0) {
		p.fail("invalid usage of line address 0")
	}
	return in
}

func (p *parser) address() address {
	switch c := p.peek(); {
	case gnu.IsDigit(c):
		a := address{kind: 'n', line: p.number(0)}
		if p.skip(" \t"); p.take('~') {
			if a.step = p.number(0); a.step > 0 {
				a.kind = '~'
			}
		}
		return a
	case p.take('+'):
		return address{kind: '+', step: p.number(0)}
	case p.take('~'):
		return address{kind: '*', step: p.number(0)}
	case p.take('$'):
		return address{kind: '$'}
	case c == '/' || p.take('\\'):
		pattern, how := p.delimited(p.next(), true, "address regex"), p.how
		for p.skip(" \t"); p.peek() == 'I' || p.peek() == 'M'; p.skip(" \t") {
			flag := p.next()
			how.IgnoreCase, how.Multiline = how.IgnoreCase || flag == 'I', how.Multiline || flag == 'M'
		}
		return address{kind: '/', re: p.compile(pattern, how)}
	}
	return address{}
}

func (p *parser) compile(pattern string, how regex.Options) *regex.Regexp {
	if pattern == "" {
		return nil
	}
	re, err := p.Compile(how, pattern)
	if err != nil {
		p.fail("%v", err)
	}
	return re
}

// delimited reads up to a delimiter, which a backslash or, in a pattern, a bracket expression hides.
func (p *parser) delimited(delimiter byte, isPattern bool, what string) string {
	var text []byte
	for {
		if n := regex.BracketEnd(p.script[p.at:], "^"); isPattern && n > 0 && delimiter != '[' {
			if bracket := p.script[p.at : p.at+n]; !strings.Contains(bracket, "\n") {
				text, p.at = append(text, bracket...), p.at+n
				continue
			}
		}
		switch c := p.next(); {
		case c == '\n' || c == '\\' && p.at == len(p.script):
			p.fail("unterminated %s", what)
		case c == delimiter:
			return string(text)
		case c != '\\':
			text = append(text, c)
		case p.peek() == '\n' || p.peek() == delimiter && (isPattern || delimiter != '&'):
			text = append(text, p.next())
		default:
			text = append(text, c, p.next())
		}
	}
}

func (p *parser) arguments(in *instruction) {
	switch in.name {
	case '\n':
		p.fail("missing command")
	case '!':
		p.fail("multiple `!'s")
	case 'a', 'i', 'c':
		in.text = p.text()
	case 'b', 't', 'T', 'v':
		in.text = p.until(" \t\r\n;}")
	case 'e':
		in.text = p.until("\n")
	case 'r', 'R':
		in.text = p.fileName()
	case 'w', 'W':
		in.output = p.outputTo(p.fileName())
	case 's':
		in.substitution = p.substitution()
	case 'y':
		in.mapping = p.mapping()
	case 'q', 'Q':
		if in.to.kind != 0 {
			p.fail("command only uses one address")
		}
		in.number = int(p.number(0))
	case 'l':
		in.number = int(p.number(int64(p.width)))
	case '=', 'd', 'D', 'F', 'g', 'G', 'h', 'H', 'n', 'N', 'p', 'P', 'x', 'z':
	default:
		p.fail("unknown command: `%c'", in.name)
	}
	if strings.IndexByte("aicbtT", in.name) < 0 {
		p.end()
	}
}

func (p *parser) end() {
	if p.skip(" \t\r"); strings.IndexByte("\n;}#", p.peek()) < 0 {
		p.next()
		p.fail("extra characters after command")
	}
}

func (p *parser) fileName() string {
	name := p.until("\n")
	if name == "" {
		p.fail("missing filename in r/R/w/W commands")
	}
	return name
}

// text reads what a, i or c adds, with its newline. "a\" alone adds nothing.
func (p *parser) text() string {
	if p.skip(" \t"); p.at == len(p.script) {
		p.fail("expected \\ after `a', `c' or `i'")
	}
	if p.take('\\') {
		if p.take('\n'); p.at == len(p.script) {
			return ""
		}
	}
	var text []byte
	for c := p.next(); c != '\n'; c = p.next() {
		if c == '\\' {
			if p.at == len(p.script) {
				break
			}
			b, size := regex.Escape(regex.View(p.script[p.at:]), regex.Sed)
			if c, p.at = b, p.at+size; size == 0 {
				c = p.next()
			}
		}
		text = append(text, c)
	}
	return string(text) + "\n"
}

func (p *parser) mapping() *mapping {
	delimiter := p.next()
	var sides [2][]string
	for i := range sides {
		for text := p.delimited(delimiter, false, "`y' command"); text != ""; {
			size, _ := p.Char(text)
			char := text[:size]
			if b, n := regex.Escape([]byte(text[1:]), regex.Sed); char == `\` && n > 0 {
				char, size = string([]byte{b}), 1+n
			} else if strings.HasPrefix(text, `\\`) {
				size = 2
			}
			sides[i], text = append(sides[i], char), text[size:]
		}
	}
	if len(sides[0]) != len(sides[1]) {
		p.fail("strings for `y' command are different lengths")
	}
	m := &mapping{wide: map[string]string{}}
	for i, char := range sides[0] {
		if len(char) == 1 {
			m.narrow[char[0]] = sides[1][i]
		} else {
			m.wide[char] = sides[1][i]
		}
	}
	return m
}

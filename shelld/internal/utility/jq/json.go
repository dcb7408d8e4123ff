package jq

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"boxwood/shelld/internal/utility/gnu"
)

// A decoder reads JSON values one after another.
type decoder struct {
	tokens *jsontext.Decoder
	source io.Reader
	read   int64 // bytes, and then newlines, taken from the source
	lines  int
	tail   int   // bytes read since the last newline
	start  int64 // of the value being read
}

func newDecoder(source io.Reader) *decoder {
	d := &decoder{source: source}
	d.tokens = jsontext.NewDecoder(d, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	return d
}

func (d *decoder) Read(data []byte) (int, error) {
	checkLength(int(d.read-d.start), gnu.MaxHeld)
	n, err := d.source.Read(data)
	if d.read == 0 && bytes.HasPrefix(data[:n], []byte("\ufeff")) {
		copy(data, "   ")
	}
	d.read, d.lines, d.tail = d.read+int64(n), d.lines+bytes.Count(data[:n], []byte{'\n'}), d.tail+n
	if i := bytes.LastIndexByte(data[:n], '\n'); i >= 0 {
		d.tail = n - i - 1
	}
	return n, err
}

// line returns the number of the line on which the last value ended.
func (d *decoder) line() int {
	return d.lines - max(0, bytes.Count(d.tokens.UnreadBuffer(), []byte{'\n'})-1)
}

// next returns io.EOF after the last value.
func (d *decoder) next() (any, error) {
	d.start = d.read
	v, err := d.value()
	problem, ok := errors.AsType[*jsontext.SyntacticError](err)
	switch {
	case errors.Is(err, io.ErrUnexpectedEOF):
		return nil, fmt.Errorf("%s at EOF at line %d, column %d", "Unfinished JSON term", d.lines+1, d.tail)
	case ok:
		unread := d.tokens.UnreadBuffer()
		after := unread[max(0, min(int(problem.ByteOffset-d.tokens.InputOffset()), len(unread))):]
		return nil, fmt.Errorf("%w at line %d, byte %d", problem.Err, 1+d.lines-bytes.Count(after, []byte{'\n'}), problem.ByteOffset+1)
	}
	return v, err
}

func (d *decoder) value() (any, error) {
	token, err := d.tokens.ReadToken()
	if err != nil {
		return nil, err
	}
	switch token.Kind() {
	case 'n':
		return nil, nil
	case 't', 'f':
		return token.Bool(), nil
	case '"':
		return token.String(), nil
	case '0':
		return parseNumber(token.String()), nil
	case '[':
		var array []any
		for d.tokens.PeekKind() != ']' {
			v, err := d.value()
			if err != nil {
				return nil, err
			}
			array = append(array, v)
		}
		_, err = d.tokens.ReadToken()
		return array, err
	}
	o := newObject()
	for {
		if token, err = d.tokens.ReadToken(); err != nil || token.Kind() == '}' {
			return o, err
		}
		key := token.String()
		v, err := d.value()
		if err != nil {
			return nil, err
		}
		o.put(key, v)
	}
}

func fromJSON(text string) (any, error) {
	d := newDecoder(strings.NewReader(text))
	v, err := d.next()
	if err == nil {
		if _, more := d.next(); !errors.Is(more, io.EOF) {
			err = errors.New("unexpected extra JSON values")
		}
	}
	if err != nil {
		return nil, failf("%v (while parsing '%s')", err, text)
	}
	return v, nil
}

type encoder struct {
	indent                string
	sorted, ascii, colors bool
	text                  []byte
}

func toJSON(v any) string {
	var e encoder
	e.encode(v, 0)
	return string(e.text)
}

func toText(v any) string {
	if text, ok := v.(string); ok {
		return text
	}
	return toJSON(v)
}

func (e *encoder) paint(color string) {
	if e.colors {
		e.text = append(e.text, "\x1b["+color+"m"...)
	}
}

func (e *encoder) newline(depth int) {
	if e.indent != "" {
		e.text = append(e.text, '\n')
		for range depth {
			e.text = append(e.text, e.indent...)
		}
	}
}

func (e *encoder) encode(v any, depth int) {
	checkLength(len(e.text), 2*gnu.MaxHeld)
	e.paint([...]string{"1;30", "0;39", "0;39", "0;32", "1;39", "1;39"}[rank(v)])
	switch v := v.(type) {
	case nil:
		e.text = append(e.text, "null"...)
	case bool:
		e.text = strconv.AppendBool(e.text, v)
	case longInteger:
		e.text = append(e.text, v...)
	case float64:
		e.number(v)
	case string:
		e.quote(v)
	case []any:
		e.container("[]", len(v), depth, func(i int) any { return v[i] })
	case *object:
		keys := v.names()
		if e.sorted {
			keys = v.sortedNames()
		}
		e.container("{}", v.size, depth, func(i int) any {
			e.key(keys[i])
			if e.sorted {
				return v.get(keys[i])
			}
			return v.at(i)
		})
	}
	e.paint("0")
}

func (e *encoder) container(brackets string, size, depth int, begin func(i int) any) {
	e.text = append(e.text, brackets[0])
	for i := range size {
		if i > 0 {
			e.text = append(e.text, ',')
		}
		e.newline(depth + 1)
		e.encode(begin(i), descend(depth))
		e.paint("1;39")
	}
	if size > 0 {
		e.newline(depth)
		e.paint("1;39")
	}
	e.text = append(e.text, brackets[1])
}

func (e *encoder) key(name string) {
	e.paint("0m\x1b[34;1")
	e.quote(name)
	e.paint("0m\x1b[1;39")
	e.text = append(e.text, ": "[:1+min(1, len(e.indent))]...)
	e.paint("0")
}

func (e *encoder) number(x float64) {
	if math.IsNaN(x) {
		e.text = append(e.text, "null"...)
		return
	}
	x = max(-math.MaxFloat64, min(x, math.MaxFloat64))
	plain := strconv.AppendFloat(e.text, x, 'f', -1, 64)
	digits := plain[len(e.text):]
	if zeros := len(digits) - len(bytes.TrimRight(digits, "0")); zeros > 15 || x != 0 && math.Abs(x) < 1e-4 {
		plain = strconv.AppendFloat(e.text, x, 'e', -1, 64)
	}
	e.text = plain
}

func (e *encoder) quote(text string) {
	e.text = append(e.text, '"')
	for _, r := range text {
		switch {
		case r >= ' ' && r < 0x7F && r != '"' && r != '\\':
			e.text = append(e.text, byte(r))
		case strings.ContainsRune("\"\\\b\f\n\r\t", r):
			e.text = append(e.text, '\\', `"\bfnrt`[strings.IndexRune("\"\\\b\f\n\r\t", r)])
		case r > 0x7F && !e.ascii:
			e.text = utf8.AppendRune(e.text, r)
		default:
			for _, unit := range utf16.AppendRune(nil, r) {
				e.text = fmt.Appendf(e.text, `\u%04x`, unit)
			}
		}
	}
	e.text = append(e.text, '"')
}

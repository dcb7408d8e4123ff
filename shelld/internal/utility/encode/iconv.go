package encode

import (
	"bufio"
	"bytes"
	"cmp"
	"io"
	"strings"
	"unicode/utf8"

	textencoding "golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"

	"boxwood/shelld/internal/utility/gnu"
)

// A charset reads and writes one character at a time. x/text's own decoders
// replace what is invalid, where iconv must stop at it.
type charset struct {
	// decode returns a size of 0 if text ends inside the character, and a negative rune if it is invalid.
	decode func(text []byte) (r rune, size int)
	encode func(r rune) (text []byte, ok bool)
	// swapped is the other byte order, of a charset whose text starts with a mark.
	swapped *charset
}

const byteOrderMark = '\ufeff'

func charsetOf(name string) *charset {
	bare := strings.NewReplacer("-", "", "_", "", " ", "", "WINDOWS", "CP", "IBM CODE PAGE", "CP", "IBM", "CP")
	name = bare.Replace(strings.ToUpper(name))
	switch name = cmp.Or(map[string]string{"LATIN1": "ISO88591", "LATIN2": "ISO88592", "LATIN9": "ISO885915"}[name], name); name {
	case "UTF8":
		return &charset{decode: decodeUTF8, encode: func(r rune) ([]byte, bool) { return utf8.AppendRune(nil, r), true }}
	case "ASCII", "USASCII":
		return narrow(charmap.ISO8859_1, utf8.RuneSelf-1)
	case "UTF16", "UTF32":
		marked := charsetOf(name + "LE")
		marked.swapped = charsetOf(name + "BE")
		return marked
	case "UTF16LE", "UTF16BE":
		return wide(unicode.UTF16(name == "UTF16LE", unicode.IgnoreBOM), 2)
	case "UTF32LE", "UTF32BE":
		return wide(utf32.UTF32(name == "UTF32LE", utf32.IgnoreBOM), 4)
	}
	for _, known := range charmap.All {
		if table, ok := known.(*charmap.Charmap); ok && bare.Replace(strings.ToUpper(table.String())) == name {
			return narrow(table, utf8.RuneError-1)
		}
	}
	return nil
}

func decodeUTF8(text []byte) (rune, int) {
	switch r, size := utf8.DecodeRune(text); {
	case !utf8.FullRune(text):
		return -1, 0
	case r == utf8.RuneError && size == 1:
		return -1, 1
	default:
		return r, size
	}
}

func narrow(table *charmap.Charmap, highest rune) *charset {
	return &charset{
		decode: func(text []byte) (rune, int) {
			if r := table.DecodeByte(text[0]); r <= highest {
				return r, 1
			}
			return -1, 1
		},
		encode: func(r rune) ([]byte, bool) {
			b, ok := table.EncodeRune(r)
			return []byte{b}, ok && r <= highest
		},
	}
}

// wide takes a character for valid if it encodes to the bytes that it came from.
func wide(form textencoding.Encoding, unit int) *charset {
	decoder, encoder := form.NewDecoder(), form.NewEncoder()
	var decoded [4 * utf8.UTFMax]byte
	var plain, encoded [utf8.UTFMax]byte
	c := &charset{encode: func(r rune) ([]byte, bool) {
		n, _, err := encoder.Transform(encoded[:], utf8.AppendRune(plain[:0], r), true)
		return encoded[:n], err == nil
	}}
	c.decode = func(text []byte) (rune, int) {
		n, _, _ := decoder.Transform(decoded[:], text, false)
		if n == 0 {
			return -1, 0
		}
		r, _ := utf8.DecodeRune(decoded[:n])
		if again, _ := c.encode(r); bytes.HasPrefix(text, again) {
			return r, len(again)
		}
		return -1, unit
	}
	return c
}

// Iconv is iconv, for the forms of Unicode and the charsets of one byte.
func Iconv(p *gnu.Program) {
	options, names := p.Parse("c f|from-code: o|output: s|silent t|to-code:")
	local := map[bool]string{true: "UTF-8", false: "ASCII"}[p.UTF8]
	source, target := options.Value("f", local), options.Value("t", local)
	plain, ignores := strings.CutSuffix(strings.ToUpper(target), "//IGNORE")
	from, to := charsetOf(source), charsetOf(plain)
	if from == nil || to == nil {
		p.Fatalf("conversion from `%s' to `%s' is not supported", source, target)
	}
	// The output is held, since it may be the input too.
	var held bytes.Buffer
	out := io.Writer(p.Out)
	if options.Has("o") {
		out = &held
	}
	p.Each(names, gnu.Wording{Open: "cannot open input file `%s'"}, func(in *gnu.Input) {
		convert(p, in, from, to, ignores || options.Has("c"), func(text []byte) {
			p.Hold(held.Len(), "the output")
			_, _ = out.Write(text) // neither writer returns a failure
		})
	})
	if options.Has("o") && p.Status == 0 {
		file, err := p.Create(options.Value("o", ""))
		p.Must(err, "cannot open output file")
		defer p.Redirect(file)()
		p.Out.Bytes(held.Bytes())
	}
}

func convert(p *gnu.Program, in *gnu.Input, from, to *charset, skips bool, write func([]byte)) {
	reader, marks := bufio.NewReaderSize(in, gnu.ReadSize), to.swapped != nil
	for position := 0; ; {
		next, _ := reader.Peek(utf8.UTFMax) // in.Err keeps a failure
		if len(next) == 0 {
			return
		}
		r, size := from.decode(next)
		if position == 0 && from.swapped != nil {
			if other, width := from.swapped.decode(next); other == byteOrderMark {
				from, position = from.swapped, width
			} else if r == byteOrderMark {
				position = size
			}
			if position > 0 {
				_, _ = reader.Discard(position)
				continue
			}
		}
		if marks && r >= 0 {
			mark, _ := to.encode(byteOrderMark)
			write(mark)
			marks = false
		}
		switch text, ok := to.encode(r); {
		case size == 0:
			p.Fatalf("incomplete character or shift sequence at end of buffer")
		case ok && r >= 0:
			write(text)
		case !skips:
			p.Fatalf("illegal input sequence at position %d", position)
		}
		position += size
		_, _ = reader.Discard(size)
	}
}

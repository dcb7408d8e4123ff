package encode

import (
	"bytes"
	"encoding/base32"
	"encoding/base64"
	"slices"

	"boxwood/shelld/internal/utility/gnu"
)

type encoding interface {
	AppendEncode(dst, src []byte) []byte
	AppendDecode(dst, src []byte) ([]byte, error)
}

// Base64 is base64.
func Base64(p *gnu.Program) { recode(p, base64.StdEncoding, base64.RawStdEncoding, 3, 4) }

// Base32 is base32.
func Base32(p *gnu.Program) {
	recode(p, base32.StdEncoding, base32.StdEncoding.WithPadding(base32.NoPadding), 5, 8)
}

// recode runs an encoding in which a group of plain bytes becomes coded ones.
func recode(p *gnu.Program, padded, bare encoding, plain, coded int) {
	options, names := p.Parse("d|decode i|ignore-garbage w|wrap:")
	p.Need(names, 0, 1)
	width := p.Count(options.Value("w", "76"), 0, "wrap size")
	p.Each(names, gnu.Wording{Read: "read error"}, func(in *gnu.Input) {
		if options.Has("d") {
			decodeAll(p, in, padded, bare, coded, options.Has("i"))
			return
		}
		out := wrapper{Writer: p.Out, width: width}
		var held, text []byte
		for block := range in.Blocks {
			held = append(held, block...)
			whole := len(held) / plain * plain
			text = padded.AppendEncode(text[:0], held[:whole])
			out.write(text)
			held = append(held[:0], held[whole:]...)
		}
		out.write(padded.AppendEncode(nil, held))
		if out.column > 0 && width > 0 {
			p.Out.Byte('\n')
		}
	})
}

// A wrapper breaks its text into lines, unless its width is 0.
type wrapper struct {
	*gnu.Writer
	width, column int
}

func (w *wrapper) write(text []byte) {
	for w.width > 0 && w.column+len(text) >= w.width {
		w.Line(text[:w.width-w.column], '\n')
		text, w.column = text[w.width-w.column:], 0
	}
	w.Bytes(text)
	w.column += len(text)
}

// decodeAll writes as much as it can before it refuses the input, as GNU's does.
// Agents count on that for tokens that lack their padding.
func decodeAll(p *gnu.Program, in *gnu.Input, padded, bare encoding, coded int, ignoresGarbage bool) {
	garbage := func(b byte) bool { return !gnu.IsLetter(b) && !gnu.IsDigit(b) && b != '+' && b != '/' }
	var held, data []byte
	refuse := func() {
		data, _ = bare.AppendDecode(nil, held[:slices.IndexFunc(append(held, '='), garbage)])
		p.Out.Bytes(data)
		p.Fatalf("invalid input")
	}
	for block := range in.Blocks {
		held = append(held, slices.DeleteFunc(block, func(b byte) bool { return b == '\n' || ignoresGarbage && b != '=' && garbage(b) })...)
		for len(held) >= coded {
			end := len(held) / coded * coded
			if i := bytes.IndexByte(held[:end], '='); i >= 0 { // another text may follow this one
				end = (i/coded + 1) * coded
			}
			var err error
			if data, err = padded.AppendDecode(data[:0], held[:end]); err != nil {
				refuse()
			}
			p.Out.Bytes(data)
			held = held[end:]
		}
	}
	if len(held) > 0 {
		refuse()
	}
}

package encode

import (
	"bytes"
	"cmp"
	"encoding/hex"
	"slices"
	"strconv"
	"strings"

	"boxwood/shelld/internal/utility/gnu"
)

// Hexdump is hexdump, in its default and canonical forms.
func Hexdump(p *gnu.Program) {
	options, names := p.Parse("C|canonical n|length: s|skip: v|no-squeezing")
	d := dump{
		width: 16, keepsRepeats: options.Has("v"),
		skip: p.Size(decimalOf(options.Value("s", "0")), "offset"), limit: p.Size(decimalOf(options.Value("n", "8E")), "length"),
	}
	address := "%07x"
	d.row = func(offset int64, data []byte) {
		p.Out.Printf("%07x%-40s\n", offset, unit{letter: 'x', size: 2, width: 4}.spell(data, 8, 40))
	}
	if options.Has("C") {
		address = "%08x"
		d.row = func(offset int64, data []byte) {
			half := min(8, len(data))
			p.Out.Printf("%08x  %-23s  %-23s  |%s|\n", offset, gnu.Sprintf("% x", data[:half]), gnu.Sprintf("% x", data[half:]), printable(data))
		}
	}
	if end := d.run(p, names); end > 0 {
		p.Out.Printf(address+"\n", end)
	}
}

// Xxd is xxd.
func Xxd(p *gnu.Program) {
	args := slices.Clone(p.Args[1:])
	for i, arg := range args {
		args[i] = cmp.Or(map[string]string{"-ps": "-p", "-plain": "-p", "-len": "-l", "-cols": "-c", "-seek": "-s", "-revert": "-r"}[arg], arg)
	}
	options, names := p.ParseArgs("b c: g: l: p r s: u", args)
	p.Need(names, 0, 2)
	if p.Trouble = 2; len(names) == 2 {
		file, err := p.Create(names[1])
		p.Must(err, "%s", names[1])
		defer p.Redirect(file)()
		names = names[:1]
	}
	if options.Has("r") {
		p.Each(names, gnu.Wording{}, func(in *gnu.Input) { revert(p, in, options.Has("p")) })
		return
	}
	digits, columns, group := "%02x", "16", "2"
	switch {
	case options.Has("b"):
		digits, columns, group = "%08b", "6", "1"
	case options.Has("p"):
		columns = "30"
	}
	if options.Has("u") {
		digits = strings.Replace(digits, "x", "X", 1)
	}
	d := dump{
		width: rowSize(p, options.Value("c", columns), 0, "number of columns"), keepsRepeats: true,
		skip: p.Size(decimalOf(options.Value("s", "0")), "offset"), limit: p.Size(decimalOf(options.Value("l", "8E")), "length"),
	}
	oneLine := d.width == 0 && options.Has("p")
	d.width = cmp.Or(d.width, 16)
	size := cmp.Or(p.Count(options.Value("g", group), 0, "group size"), d.width)
	spell := func(data []byte) (text []byte) {
		for i, b := range data {
			if i > 0 && i%size == 0 && !options.Has("p") {
				text = append(text, ' ')
			}
			text = append(text, gnu.Sprintf(digits, b)...)
		}
		return text
	}
	full := len(spell(make([]byte, d.width)))
	d.row = func(offset int64, data []byte) {
		switch {
		case oneLine:
			p.Out.Bytes(spell(data))
		case options.Has("p"):
			p.Out.Line(spell(data), '\n')
		default:
			p.Out.Printf("%08x: %-*s  %s\n", offset, full, spell(data), printable(data))
		}
	}
	if d.run(p, names); oneLine {
		p.Out.Byte('\n')
	}
}

func revert(p *gnu.Program, in *gnu.Input, plain bool) {
	var digits []byte
	written := int64(0)
	for line := range in.Lines('\n').All {
		if address, rest, ok := bytes.Cut(line, []byte(":")); ok && !plain {
			offset, _ := strconv.ParseInt(string(address), 16, 64)
			if offset < written {
				p.Fatalf("Sorry, cannot seek backwards.")
			}
			p.Out.Repeat(0, int(offset-written))
			line, _, _ = bytes.Cut(bytes.TrimLeft(rest, " "), []byte("  "))
			written = offset
		} else if !plain {
			continue
		}
		line = bytes.ReplaceAll(line, []byte("0x"), nil)
		digits = append(digits, slices.DeleteFunc(line, func(b byte) bool { return !gnu.IsDigit(b) && b|0x20-'a' >= 6 })...)
		data, _ := hex.AppendDecode(nil, digits[:len(digits)&^1])
		p.Out.Bytes(data)
		digits, written = digits[2*len(data):], written+int64(len(data))
	}
}

// Strings is strings.
func Strings(p *gnu.Program) {
	options, names := p.Parse("a|all n|bytes: #")
	least := p.Count(options.Value(options.Last("n", "#"), "4"), 1, "minimum string length")
	p.Hold(least, "the minimum length")
	p.Each(names, gnu.Wording{}, func(in *gnu.Input) {
		var run []byte // the start of a string, up to the least length
		for block := range in.Blocks {
			for _, b := range block {
				switch {
				case b != '\t' && (b < ' ' || b > '~'):
					if len(run) == least {
						p.Out.Byte('\n')
					}
					run = run[:0]
				case len(run) == least:
					p.Out.Byte(b)
				default:
					if run = append(run, b); len(run) == least {
						p.Out.Bytes(run)
					}
				}
			}
		}
		if len(run) == least {
			p.Out.Byte('\n')
		}
	})
}

package text

import (
	"bytes"
	"io"
	"strings"

	"boxwood/shelld/internal/utility/gnu"
)

const endOptions = "c|bytes: n|lines: q|quiet|silent v|verbose z|zero-terminated"

var endWording = gnu.Wording{Open: "cannot open %q for reading", Read: "error reading %q"}

// An extent is the amount that head or tail was asked for.
type extent struct {
	count     int64
	sign      byte
	bytes     bool
	separator byte
}

func extentOf(p *gnu.Program, options gnu.Options) extent {
	e := extent{bytes: options.Last("c", "n", "#") == "c", separator: options.Separator("z")}
	text, what := options.Value(options.Last("c", "n", "#"), "10"), "number of lines"
	if e.bytes {
		what = "number of bytes"
	}
	if strings.IndexAny(text, "+-") == 0 {
		e.sign, text = text[0], text[1:]
	}
	e.count = p.Size(text, what)
	return e
}

// take returns the length of the first units of block, and spends them.
func (e *extent) take(block []byte) int {
	if e.bytes {
		n := min(e.count, int64(len(block)))
		e.count -= n
		return int(n)
	}
	if lines := int64(bytes.Count(block, []byte{e.separator})); lines < e.count {
		e.count -= lines
		return len(block)
	}
	at := 0
	for ; e.count > 0; e.count-- {
		at += bytes.IndexByte(block[at:], e.separator) + 1
	}
	return at
}

// lastStart returns where the last units of data start.
func (e *extent) lastStart(data []byte) int {
	if e.bytes || e.count == 0 {
		return len(data) - int(min(e.count, int64(len(data))))
	}
	at := max(0, len(data)-1)
	for n := int64(0); n < e.count && at >= 0; n++ {
		at = bytes.LastIndexByte(data[:at], e.separator)
	}
	return at + 1
}

// split streams all but the last units of the input to early, and returns those.
func (e *extent) split(p *gnu.Program, in *gnu.Input, early io.Writer) []byte {
	var held []byte
	release := func() {
		start := e.lastStart(held)
		_, _ = early.Write(held[:start])
		held = append(held[:0], held[start:]...)
		p.Hold(len(held), "the end of the input")
	}
	kept := 0
	for block := range in.Blocks {
		if held = append(held, block...); len(held) > min(2*kept, gnu.MaxHeld) {
			release()
			kept = len(held)
		}
	}
	release()
	return held
}

// A banner prints "==> name <==" between files.
type banner struct {
	out     *gnu.Writer
	wanted  bool
	printed bool
}

func bannerOf(p *gnu.Program, options gnu.Options, names []string) *banner {
	choice := options.Last("q", "v")
	return &banner{out: p.Out, wanted: choice == "v" || choice == "" && len(names) > 1}
}

func (b *banner) print(name string) {
	if !b.wanted {
		return
	}
	if b.printed {
		b.out.Byte('\n')
	}
	if b.printed = true; name == "-" {
		name = "standard input"
	}
	b.out.Printf("==> %s <==\n", name)
}

// Head is head.
func Head(p *gnu.Program) {
	options, names := p.Parse(endOptions + " #")
	wanted, banner := extentOf(p, options), bannerOf(p, options, names)
	p.Each(names, endWording, func(in *gnu.Input) {
		banner.print(in.Name)
		switch e := wanted; {
		case e.sign == '-':
			e.split(p, in, p.Out)
		case e.bytes: // reads no more than it prints, even from a pipe
			_, _ = io.CopyN(p.Out, in, e.count)
		case e.count > 0:
			for block := range in.Blocks {
				n := e.take(block)
				if p.Out.Bytes(block[:n]); e.count == 0 {
					in.Unread(len(block) - n)
					break
				}
			}
		}
	})
}

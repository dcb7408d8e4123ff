package text

import (
	"bytes"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"boxwood/shelld/internal/utility/gnu"
)

// Tac is tac.
func Tac(p *gnu.Program) {
	options, names := p.Parse("b|before s|separator:")
	separator := []byte(options.Value("s", "\n"))
	if len(separator) == 0 {
		separator = []byte{0}
	}
	kept := len(separator) // how much of a separator stays with the record before it
	if options.Has("b") {
		kept = 0
	}
	p.Each(names, gnu.Wording{Open: "failed to open %q for reading", Read: "%s: read error"}, func(in *gnu.Input) {
		data := in.All()
		for at := len(data); len(data) > 0; {
			start := 0
			if at = bytes.LastIndex(data[:at], separator); at >= 0 {
				start = at + kept
			}
			p.Out.Bytes(data[start:])
			data = data[:start]
		}
	})
}

// Rev is rev.
func Rev(p *gnu.Program) {
	_, names := p.Parse("")
	p.Each(names, gnu.Wording{Open: "cannot open %s"}, func(in *gnu.Input) {
		lines := in.Lines('\n')
		for line := range lines.All {
			for rest := line; p.UTF8 && len(rest) > 0; {
				_, size := utf8.DecodeRune(rest)
				slices.Reverse(rest[:size]) // so that reversing the line puts it right
				rest = rest[size:]
			}
			slices.Reverse(line)
			if p.Out.Bytes(line); !lines.Unended {
				p.Out.Byte('\n')
			}
		}
	})
}

// Shuf is shuf.
func Shuf(p *gnu.Program) {
	options, operands := p.Parse("e|echo i|input-range: n|head-count: o|output: r|repeat z|zero-terminated")
	ending, limit := options.Separator("z"), p.Count(options.Value("n", strconv.Itoa(math.MaxInt)), 0, "line count")
	size, item := len(operands), func(i int) string { return operands[i] }
	if options.Has("i") {
		p.Need(operands, 0, 0)
		from, to, _ := strings.Cut(options.Value("i", ""), "-")
		low := p.Count(from, 0, "input range")
		size, item = p.Count(to, low-1, "input range")-low+1, func(i int) string { return strconv.Itoa(low + i) }
	} else if !options.Has("e") {
		p.Need(operands, 0, 1)
		data, lines := holdLines(p, operands, ending)
		size, item = len(lines), func(i int) string { return string(data[lines[i].start:lines[i].end]) }
	}
	if name := options.Value("o", ""); name != "" {
		file, err := p.Create(name)
		p.Must(err, "%s", name)
		defer p.Redirect(file)()
	}
	if options.Has("r") {
		if size <= 0 && limit > 0 {
			p.Fatalf("no lines to repeat")
		}
		for range limit {
			p.Out.TextLine(item(rand.IntN(size)), ending)
		}
		return
	}
	if limit = min(limit, size); limit > maxSortedLines {
		p.Fatalf("the output is longer than the limit of %d lines", maxSortedLines)
	}
	moved := map[int]int{} // how far from its place the item now at an index is
	for i := range limit {
		j := i + rand.IntN(size-i)
		p.Out.TextLine(item(j+moved[j]), ending)
		moved[j] = i + moved[i] - j
		delete(moved, i)
	}
}

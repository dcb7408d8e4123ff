package text

import (
	"bytes"
	"slices"

	"boxwood/shelld/internal/utility/gnu"
)

const sortOptions = "b|ignore-leading-blanks d|dictionary-order f|ignore-case g|general-numeric-sort i|ignore-nonprinting " +
	"M|month-sort h|human-numeric-sort n|numeric-sort R|random-sort r|reverse V|version-sort sort: c C check? k|key: m|merge " +
	"o|output: s|stable t|field-separator: u|unique z|zero-terminated S|buffer-size: T|temporary-directory: parallel:"

// maxSortedLines bounds the index of the lines, as gnu.MaxHeld does their text.
const maxSortedLines = 16 << 20

type sorter struct {
	keys            []sortKey
	stable, reverse bool
}

// A sortedLine is where a line lies in the input. It holds no pointer, which
// spares the collector.
type sortedLine struct {
	rank       uint64
	start, end uint32
	exact      bool
}

// Sort is sort. Its order is that of the bytes in every locale.
func Sort(p *gnu.Program) {
	p.Trouble = 2
	options, names := p.Parse(sortOptions)
	s, ending, unique := newSorter(p, options), options.Separator("z"), options.Has("u")
	if options.Has("c", "C", "check") {
		p.Need(names, 0, 1)
		quiet := options.Has("C") || p.Choose("--check", options.Value("check", "diagnose-first"), "quiet", "silent", "diagnose-first") != "diagnose-first"
		s.check(p, names, ending, unique, quiet)
		return
	}
	data, lines := holdLines(p, names, ending)
	text := func(l sortedLine) []byte { return data[l.start:l.end] }
	keys := s.keys
	if !s.stable {
		keys = append(slices.Clip(keys), sortKey{endField: -1, tab: -1, reverse: s.reverse})
	}
	(&ordering{Program: p, data: data}).sort(lines, keys, 0)
	if options.Has("o") {
		file, err := p.Create(options.Value("o", ""))
		if err != nil {
			p.Fatalf("open failed: %s: %v", p.QuoteIfNeeded(options.Value("o", "")), err)
		}
		defer p.Redirect(file)()
	}
	for i, l := range lines {
		if !unique || i == 0 || s.compare(text(lines[i-1]), text(l)) != 0 {
			p.Out.Line(text(l), ending)
		}
	}
}

// holdLines reads every operand into memory, or ends the utility.
func holdLines(p *gnu.Program, names []string, ending byte) (data []byte, lines []sortedLine) {
	p.Each(names, gnu.Wording{Open: "cannot read: %s", Read: "read failed: %s"}, func(in *gnu.Input) {
		size, _ := in.Size()
		data = slices.Grow(data, int(min(size+1, gnu.MaxHeld)))
		for reader := in.Lines(ending); reader.More(); {
			chunk := reader.Chunk()
			p.Hold(len(data)+len(chunk), "the input")
			data = append(data, chunk...)
		}
	})
	if p.Status != 0 {
		p.Exit(p.Status)
	}
	count := bytes.Count(data, []byte{ending})
	if count > maxSortedLines {
		p.Fatalf("the input is longer than the limit of %d lines", maxSortedLines)
	}
	lines = make([]sortedLine, count)
	start := 0
	for i := range lines {
		end := start + bytes.IndexByte(data[start:], ending)
		lines[i], start = sortedLine{start: uint32(start), end: uint32(end)}, end+1
	}
	return data, lines
}

func newSorter(p *gnu.Program, options gnu.Options) *sorter {
	global := sortKey{endField: -1, tab: -1}
	for _, o := range options {
		switch o.Name {
		case "b", "d", "f", "g", "i", "M", "h", "n", "R", "r", "V":
			global.apply(p, o.Name, false)
			global.skipEnd = global.skipStart
		case "sort":
			letters := map[string]string{"general-numeric": "g", "human-numeric": "h", "month": "M", "numeric": "n", "random": "R", "version": "V"}
			global.apply(p, letters[p.Choose("--sort", o.Value, "general-numeric", "human-numeric", "month", "numeric", "random", "version")], false)
		case "t":
			switch {
			case o.Value == `\0`:
				global.tab = 0
			case o.Value == "":
				p.Fatalf("empty tab")
			case len(o.Value) > 1:
				p.Fatalf("multi-character tab %s", p.Cite(o.Value))
			default:
				global.tab = int(o.Value[0])
			}
		}
	}
	s := &sorter{stable: options.Has("s", "u"), reverse: global.reverse}
	for _, text := range options.Values("k") {
		s.keys = append(s.keys, parseKey(p, text, global))
	}
	if len(s.keys) == 0 {
		s.keys = []sortKey{global}
	}
	return s
}

func (s *sorter) compare(a, b []byte) int {
	switch order := compareBy(s.keys, a, b); {
	case order != 0 || s.stable:
		return order
	case s.reverse:
		return bytes.Compare(b, a)
	}
	return bytes.Compare(a, b)
}

func (s *sorter) check(p *gnu.Program, names []string, ending byte, unique, quiet bool) {
	p.Each(names, gnu.Wording{Open: "open failed: %s", Read: "read failed: %s"}, func(in *gnu.Input) {
		var previous []byte
		number := 0
		for line := range in.Lines(ending).All {
			if order := s.compare(previous, line); number > 0 && (order > 0 || order == 0 && unique) {
				if !quiet {
					p.Warnf("%s:%d: disorder: %s", in.Name, number+1, line)
				}
				p.Exit(1)
			}
			previous, number = append(previous[:0], line...), number+1
		}
	})
}

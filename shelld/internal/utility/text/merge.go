package text

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"boxwood/shelld/internal/utility/gnu"
)

// Paste is paste.
func Paste(p *gnu.Program) {
	options, names := p.Parse("d|delimiters: s|serial z|zero-terminated")
	ending, delimiters := options.Separator("z"), parseDelimiters(p, options.Value("d", "\t"))
	if options.Has("s") {
		p.Each(names, gnu.Wording{}, func(in *gnu.Input) {
			count := 0
			for line := range in.Lines(ending).All {
				if count++; count > 1 {
					p.Out.Text(delimiters[(count-2)%len(delimiters)])
				}
				p.Out.Bytes(line)
			}
			p.Out.Byte(ending)
		})
		return
	}
	var columns []*gnu.Lines
	stdin := p.Input("-", p.Stdin).Lines(ending)
	for _, name := range gnu.OrStdin(names) {
		lines := stdin
		if name != "-" {
			in := p.MustOpen(name)
			defer in.Finish()
			lines = in.Lines(ending)
		}
		columns = append(columns, lines)
	}
	for slices.ContainsFunc(columns, (*gnu.Lines).More) {
		for i, column := range columns {
			if i > 0 {
				p.Out.Text(delimiters[(i-1)%len(delimiters)])
			}
			line, _ := column.Next()
			p.Out.Bytes(line)
		}
		p.Out.Byte(ending)
	}
}

func parseDelimiters(p *gnu.Program, list string) (delimiters []string) {
	for text := cmp.Or(list, `\0`); text != ""; {
		size, _ := p.Char(text)
		delimiter := text[:size]
		if text == `\` {
			p.Fatalf("delimiter list ends with an unescaped backslash: %s", list)
		} else if delimiter == `\` {
			b, _ := cutSetByte(text[:2])
			delimiter, size = strings.Trim(string([]byte{b}), "\x00"), 2
		}
		delimiters, text = append(delimiters, delimiter), text[size:]
	}
	return delimiters
}

// A sortedFile is an input of comm or join, which must be in order.
type sortedFile struct {
	lines      *gnu.Lines
	line       []byte
	previous   []byte
	number     int
	present    bool
	disordered bool
}

// A pairing is the two inputs of comm or join.
type pairing struct {
	*gnu.Program
	files    [2]sortedFile
	checks   string // the option that says whether to check the order
	unpaired bool
	compare  func(file int, a, b []byte) int
	complain func(file int)
}

func (m *pairing) open(options gnu.Options, names []string) (finish func()) {
	m.Need(names, 2, 2)
	m.checks = options.Last("check-order", "nocheck-order")
	first := m.MustOpen(names[0])
	second, err := m.OpenInput(names[1])
	if err != nil {
		first.Close()
		m.Fatalf("%s: %v", m.QuoteIfNeeded(names[1]), err)
	}
	m.files[0].lines, m.files[1].lines = first.Lines(options.Separator("z")), second.Lines(options.Separator("z"))
	return func() {
		first.Finish()
		second.Finish()
		if m.checks == "" && (m.files[0].disordered || m.files[1].disordered) {
			m.Failf("input is not in sorted order")
		}
	}
}

func (m *pairing) advance(file int) {
	f := &m.files[file]
	if line, present := f.lines.Next(); present {
		f.previous, f.line = f.line, append(f.previous[:0], line...)
		f.present, f.number = true, f.number+1
	} else {
		f.present = false
	}
	checks := m.checks == "check-order" || m.checks == "" && m.unpaired && (f.present || m.Name == "comm")
	if checks && !f.disordered && f.number > 1 && m.compare(file, f.previous, f.line) > 0 {
		f.disordered = true
		if m.complain(file); m.checks != "" {
			m.Exit(1)
		}
	}
}

// order says which file's line comes first, given how they compare when both have one.
func (m *pairing) order(compare func() int) int {
	switch {
	case !m.files[0].present:
		return 1
	case !m.files[1].present:
		return -1
	}
	return compare()
}

// Comm is comm.
func Comm(p *gnu.Program) {
	options, names := p.Parse("1 2 3 check-order nocheck-order output-delimiter: total z|zero-terminated")
	m := &pairing{
		Program: p, compare: func(_ int, a, b []byte) int { return bytes.Compare(a, b) },
		complain: func(file int) { p.Warnf("file %d is not in sorted order", file+1) },
	}
	defer m.open(options, names)()
	delimiter, ending := options.Value("output-delimiter", "\t"), options.Separator("z")
	var totals [3]int
	var indents [4]string
	hidden := [3]bool{options.Has("1"), options.Has("2"), options.Has("3")}
	for i := range hidden {
		if indents[i+1] = indents[i]; !hidden[i] {
			indents[i+1] += delimiter
		}
	}
	m.advance(0)
	for m.advance(1); m.files[0].present || m.files[1].present; {
		order := m.order(func() int { return bytes.Compare(m.files[0].line, m.files[1].line) })
		column := [3]int{0, 2, 1}[order+1]
		if totals[column]++; !hidden[column] {
			p.Out.Text(indents[column])
			p.Out.Line(m.files[column%2].line, ending)
		}
		if m.unpaired = m.unpaired || order != 0; order <= 0 {
			m.advance(0)
		}
		if order >= 0 {
			m.advance(1)
		}
	}
	if options.Has("total") {
		p.Out.Printf("%d%s%d%[2]s%[4]d%[2]stotal%[5]c", totals[0], delimiter, totals[1], totals[2], ending)
	}
}

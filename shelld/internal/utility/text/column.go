package text

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"boxwood/shelld/internal/utility/gnu"
)

// Column is util-linux's column.
func Column(p *gnu.Program) {
	options, names := p.Parse("t|table s|separator: o|output-separator: c|output-width|columns: x|fillrows N|table-columns: R|table-right:")
	data, spans := holdLines(p, names, '\n')
	var lines []string
	for _, span := range spans {
		if line := string(data[span.start:span.end]); strings.TrimSpace(line) != "" {
			lines = append(lines, line)
		}
	}
	switch {
	case len(lines) == 0:
	case options.Has("t"):
		printTable(p, options, lines)
	default:
		fillColumns(p, lines, p.Count(options.Value("c", cmp.Or(p.Getenv("COLUMNS"), "80")), 0, "columns argument"), options.Has("x"))
	}
}

func cellsOf(line, separators string) (cells []string) {
	if separators == "" {
		return strings.FieldsFunc(line, func(r rune) bool { return r == ' ' || r == '\t' })
	}
	for at := strings.IndexAny(line, separators); at >= 0; at = strings.IndexAny(line, separators) {
		_, size := utf8.DecodeRuneInString(line[at:])
		cells, line = append(cells, line[:at]), line[at+size:]
	}
	return append(cells, line)
}

func printTable(p *gnu.Program, options gnu.Options, lines []string) {
	var rows [][]string
	var titles []string
	if options.Has("N") {
		titles = strings.Split(options.Value("N", ""), ",")
		rows = append(rows, titles)
	}
	for _, line := range lines {
		rows = append(rows, cellsOf(line, options.Value("s", "")))
	}
	var widths []int
	for _, row := range rows {
		widths = append(widths, make([]int, max(0, len(row)-len(widths)))...)
		for i, cell := range row {
			widths[i] = max(widths[i], p.Columns(cell))
		}
	}
	right, gap := make([]bool, len(widths)), options.Value("o", "  ")
	for name := range strings.SplitSeq(options.Value("R", ""), ",") {
		n, _ := strconv.Atoi(name)
		if n = cmp.Or(n, slices.Index(titles, name)+1); n > 0 && n <= len(right) {
			right[n-1] = true
		}
	}
	for _, row := range rows {
		for i, cell := range append(row, make([]string, len(widths)-len(row))...) {
			padding := widths[i] - p.Columns(cell)
			if right[i] && (cell != "" || i < len(widths)-1) {
				p.Out.Repeat(' ', padding)
				padding = 0
			}
			if p.Out.Text(cell); i < len(widths)-1 {
				p.Out.Repeat(' ', padding)
				p.Out.Text(gap)
			}
		}
		p.Out.Byte('\n')
	}
}

func fillColumns(p *gnu.Program, lines []string, lineWidth int, across bool) {
	width := 0
	for _, line := range lines {
		width = max(width, (p.Columns(line)+8)&^7)
	}
	columns := max(1, lineWidth/width)
	rows := (len(lines) + columns - 1) / columns
	for row := range rows {
		first, step, end := row, rows, len(lines)
		if across {
			first, step, end = row*columns, 1, min(len(lines), (row+1)*columns)
		}
		for i := first; i < end; i += step {
			if p.Out.Text(lines[i]); i+step < end {
				p.Out.Repeat('\t', width/8-p.Columns(lines[i])/8)
			}
		}
		p.Out.Byte('\n')
	}
}

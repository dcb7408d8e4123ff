package diff

import (
	"strings"

	"boxwood/shelld/internal/utility/gnu"
)

// printAll prints every line of both files: side by side, or in the line formats.
func (r *report) printAll(changes []change) {
	emit := r.sideBySide()
	if r.style == 'f' {
		emit = r.formatted
	}
	ends := [2]int{len(r.files[0].lines), len(r.files[1].lines)}
	i, j := 0, 0
	for _, c := range append(changes, change{{ends[0], ends[0]}, {ends[1], ends[1]}}) {
		for ; i < c[0][0] && j < c[1][0]; i, j = i+1, j+1 {
			emit(' ', i, j)
		}
		for i, j = c[0][0], c[1][0]; r.style == 'y' && i < c[0][1] && j < c[1][1]; i, j = i+1, j+1 {
			emit('|', i, j)
		}
		for ; i < c[0][1]; i++ {
			emit('<', i, j)
		}
		for ; j < c[1][1]; j++ {
			emit('>', i, j)
		}
	}
}

func (r *report) formatted(mark byte, i, j int) {
	side := 0
	if mark == '>' {
		side, i = 1, j
	}
	option, line := map[byte]string{' ': "unchanged", '<': "old", '>': "new"}[mark]+"-line-format", r.files[side].lines[i]
	format := r.options.Value(option, "%l\n")
	if strings.Contains(strings.NewReplacer("%%", "", "%L", "", "%l", "", "%dn", "").Replace(format), "%") {
		r.Fatalf("--%s supports only %%L, %%l, %%dn and %%%%", option)
	}
	r.Out.Text(strings.NewReplacer("%%", "%", "%L", line, "%l", strings.TrimSuffix(line, "\n"), "%dn", gnu.Sprintf("%d", i+1)).Replace(format))
}

func (r *report) sideBySide() func(mark byte, i, j int) {
	width := r.Count(r.options.Value("W", "130"), 1, "width")
	right := (width + 8 + 3) / 16 * 8
	half := max(0, min(right-3, width-right))
	if half == 0 {
		right = width
	}
	return func(mark byte, i, j int) {
		if mark == ' ' && r.options.Has("suppress-common-lines") {
			return
		}
		column, ended := 0, false
		if mark != '>' {
			column, ended = r.halfLine(r.files[0].lines[i], half)
		}
		if mark == '|' && ended != strings.HasSuffix(r.files[1].lines[j], "\n") {
			mark = map[bool]byte{true: '/', false: '\\'}[ended]
		}
		if mark != ' ' {
			column = r.tabTo(column, (half+right-1)/2) + 1
			r.Out.Byte(mark)
		}
		if mark != '<' {
			line := r.files[1].lines[j]
			if ended = ended || strings.HasSuffix(line, "\n"); line != "\n" {
				r.tabTo(column, right)
				r.halfLine(line, half)
			}
		}
		if ended {
			r.Out.Byte('\n')
		}
	}
}

func (r *report) tabTo(from, to int) int {
	for ; from|7 < to; from = from | 7 + 1 {
		r.Out.Byte('\t')
	}
	r.Out.Repeat(' ', to-from)
	return to
}

// halfLine prints as much of a line as fits.
func (r *report) halfLine(line string, width int) (column int, ended bool) {
	for line, ended = strings.CutSuffix(line, "\n"); line != ""; {
		size, _ := r.Char(line)
		next := column + r.Columns(line[:size])
		if line[0] == '\t' {
			next = column | 7 + 1
		}
		if next > width || next == width && line[0] == '\t' {
			break
		}
		r.Out.Text(line[:size])
		line, column = line[size:], next
	}
	return column, ended
}

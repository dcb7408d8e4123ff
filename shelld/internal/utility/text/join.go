package text

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"boxwood/shelld/internal/utility/gnu"
)

type joiner struct {
	pairing
	keys          [2]int
	tab, filler   string
	hasTab, folds bool
	ending        byte
	format        [][2]int // a file and a field; file -1 is the key
}

// Join is join.
func Join(p *gnu.Program) {
	options, names := p.Parse("a: e: i|ignore-case j: o: t: v: 1: 2: check-order nocheck-order header z|zero-terminated")
	j := &joiner{tab: options.Value("t", " "), hasTab: options.Has("t"), filler: options.Value("e", ""), folds: options.Has("i"), ending: options.Separator("z")}
	j.pairing = pairing{
		Program: p, compare: func(file int, a, b []byte) int { return j.compareKeys(j.key(file, a), j.key(file, b)) },
		complain: func(file int) {
			p.Warnf("%s:%d: is not sorted: %s", names[file], j.files[file].number, j.files[file].line)
		},
	}
	if len(j.tab) > 1 {
		p.Fatalf("multi-character tab %s", p.Cite(j.tab))
	}
	var loners [2]bool
	for file, digit := range []string{"1", "2"} {
		j.keys[file] = p.Count(options.Value(options.Last(digit, "j"), "1"), 1, "field number") - 1
		loners[file] = slices.Contains(options.Values("a"), digit) || slices.Contains(options.Values("v"), digit)
	}
	defer j.open(options, names)()
	j.advance(0)
	j.advance(1)
	j.parseFormat(strings.Join(options.Values("o"), ","))
	if options.Has("header") && (j.files[0].present || j.files[1].present) {
		j.print([2][]byte{j.files[0].line, j.files[1].line})
		j.advance(0)
		j.advance(1)
	}
	for j.files[0].present || j.files[1].present {
		order := j.order(func() int { return j.compareKeys(j.key(0, j.files[0].line), j.key(1, j.files[1].line)) })
		if order == 0 {
			j.pair(!options.Has("v"))
			continue
		}
		file := max(0, cmp.Compare(order, 0))
		if loners[file] {
			var lines [2][]byte
			lines[file] = j.files[file].line
			j.print(lines)
		}
		j.advance(file)
		j.unpaired = j.unpaired || j.files[0].present && j.files[1].present
	}
}

func (j *joiner) parseFormat(text string) {
	if text == "auto" {
		j.format = [][2]int{{-1, 0}}
		for file := range j.files {
			for field := range j.fields(j.files[file].line) {
				if field != j.keys[file] {
					j.format = append(j.format, [2]int{file, field})
				}
			}
		}
		return
	}
	for item := range strings.FieldsSeq(strings.ReplaceAll(text, ",", " ")) {
		file, field, _ := strings.Cut(item, ".")
		if item != "0" && file != "1" && file != "2" {
			j.Fatalf("invalid file number in field spec: %s", j.Cite(item))
		}
		j.format = append(j.format, [2]int{int(file[0]) - '1', j.Count(cmp.Or(field, "1"), 1, "field number") - 1})
	}
}

func (j *joiner) fields(line []byte) [][]byte {
	switch {
	case len(line) == 0:
		return nil
	case j.tab == "":
		return [][]byte{line}
	case j.hasTab:
		return bytes.Split(line, []byte(j.tab))
	}
	return bytes.FieldsFunc(line, func(r rune) bool { return r == ' ' || r == '\t' })
}

func fieldAt(fields [][]byte, i int) []byte {
	if i < len(fields) {
		return fields[i]
	}
	return nil
}

func (j *joiner) key(file int, line []byte) []byte { return fieldAt(j.fields(line), j.keys[file]) }

func (j *joiner) compareKeys(a, b []byte) int {
	if j.folds {
		return compareFolded(a, b)
	}
	return bytes.Compare(a, b)
}

// pair joins the lines of both files that have the current key.
func (j *joiner) pair(prints bool) {
	key := bytes.Clone(j.key(0, j.files[0].line))
	matches := func(file int) bool {
		return j.files[file].present && j.compareKeys(key, j.key(file, j.files[file].line)) == 0
	}
	var group [][]byte
	for size := 0; matches(1); j.advance(1) {
		group, size = append(group, bytes.Clone(j.files[1].line)), size+len(j.files[1].line)+24
		j.Hold(size, "a group of lines with one key")
	}
	for ; matches(0); j.advance(0) {
		for i := 0; prints && i < len(group); i++ {
			j.print([2][]byte{j.files[0].line, group[i]})
		}
	}
}

func (j *joiner) print(lines [2][]byte) {
	fields := [2][][]byte{j.fields(lines[0]), j.fields(lines[1])}
	key := fieldAt(fields[0], j.keys[0])
	if key == nil {
		key = fieldAt(fields[1], j.keys[1])
	}
	var row [][]byte
	for _, item := range j.format {
		if item[0] < 0 {
			row = append(row, key)
		} else {
			row = append(row, fieldAt(fields[item[0]], item[1]))
		}
	}
	if j.format == nil {
		row = append(row, key)
		for file, own := range fields {
			at := min(j.keys[file], len(own))
			row = append(append(row, own[:at]...), own[min(at+1, len(own)):]...)
		}
	}
	for i := range row {
		if len(row[i]) == 0 {
			row[i] = []byte(j.filler)
		}
	}
	j.Out.Line(bytes.Join(row, []byte(j.tab)), j.ending)
}

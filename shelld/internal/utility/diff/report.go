package diff

import (
	"slices"
	"strconv"
	"strings"

	"boxwood/shelld/internal/utility/calendar"
	"boxwood/shelld/internal/utility/gnu"
)

const (
	colorHeader = "1"
	colorRange  = "36"
)

var sideColors = [2]string{"31", "32"}

// A report is the comparison of two texts.
type report struct {
	*differ
	files [2]operand

	function string // for -p: the last line that starts one, among those before searched
	searched int
}

// A hunk is changes that are close enough to share their context.
type hunk []change

func (r *report) analyse(contents [2][]byte) (hunks []hunk) {
	var texts [2][]int
	numbers, key := map[string]int{}, r.comparedPart()
	for side, content := range contents {
		for line := range strings.Lines(string(content)) {
			k := key(line)
			if numbers[k] == 0 {
				numbers[k] = len(numbers) + 1
			}
			r.files[side].lines, texts[side] = append(r.files[side].lines, line), append(texts[side], numbers[k])
			r.Hold(32*len(texts[side]), "the index of a file's lines")
		}
	}
	previous := 0
	for _, c := range align(texts, r.context, r.options.Has("d"), r.CheckAlive) {
		reach := 2 * r.context
		if r.isTrivial(c) {
			reach = r.context - 1
		}
		if len(hunks) == 0 || c[0][0]-previous > reach {
			hunks = append(hunks, nil)
		}
		hunks[len(hunks)-1], previous = append(hunks[len(hunks)-1], c), c[0][1]
	}
	return slices.DeleteFunc(hunks, func(h hunk) bool { return !slices.ContainsFunc(h, func(c change) bool { return !r.isTrivial(c) }) })
}

// comparedPart returns a function that leaves out of a line what the options ignore.
func (r *report) comparedPart() func(string) string {
	folds, spaces := r.options.Has("i"), r.options.Last("w")+r.options.Last("b")+r.options.Last("Z")
	isSpace := func(c rune) bool { return c < 0x80 && gnu.IsSpace(byte(c)) }
	return func(line string) string {
		switch spaces[:min(1, len(spaces))] {
		case "w":
			line = strings.Join(strings.FieldsFunc(line, isSpace), "")
		case "b":
			line = strings.Join(strings.FieldsFunc("^"+line, isSpace), " ")
		case "Z":
			line = strings.TrimRightFunc(line, isSpace)
		}
		if folds {
			return strings.ToLower(line)
		}
		return line
	}
}

func (r *report) lines(side int, span [2]int) []string { return r.files[side].lines[span[0]:span[1]] }

func (r *report) isTrivial(c change) bool {
	matters := func(line string) bool { return !r.ignored.MatchString(strings.TrimSuffix(line, "\n")) }
	return !slices.ContainsFunc(r.lines(0, c[0]), matters) && !slices.ContainsFunc(r.lines(1, c[1]), matters)
}

func (r *report) paint(color, text string) string {
	if !r.colors || color == "" {
		return text
	}
	return "\x1b[" + color + "m" + text + "\x1b[0m"
}

func (r *report) show(color, prefix string, lines []string) {
	for _, line := range lines {
		text, ended := strings.CutSuffix(line, "\n")
		if r.Out.TextLine(r.paint(color, prefix+text), '\n'); !ended {
			r.Out.Text("\\ No newline at end of file\n")
		}
	}
}

func (r *report) print(hunks []hunk) {
	switch r.style {
	case 'y', 'f':
		r.printAll(slices.Concat(hunks...))
		return
	case 'u':
		r.printHeaders([2]string{"--- ", "+++ "}, calendar.Full)
	case 'c':
		r.printHeaders([2]string{"*** ", "--- "}, "%a %b %e %T %Y")
	}
	for _, h := range hunks {
		first, last := h[0], h[len(h)-1]
		before, after := min(r.context, first[0][0], first[1][0]), min(r.context, len(r.files[0].lines)-last[0][1], len(r.files[1].lines)-last[1][1])
		whole := change{{first[0][0] - before, last[0][1] + after}, {first[1][0] - before, last[1][1] + after}}
		switch r.style {
		case 'u':
			r.printUnified(h, whole)
		case 'c':
			r.printContext(h, whole)
		default:
			r.printNormal(whole)
		}
	}
}

func (r *report) printHeaders(marks [2]string, timeFormat string) {
	var titles [2]string
	for side, f := range r.files {
		titles[side] = r.spell(f.name) + "\t" + calendar.Format(f.modified().In(calendar.Zone(r.Program)), timeFormat)
	}
	copy(titles[:], r.options.Values("L"))
	r.Out.Printf("%s\n%s\n", r.paint(colorHeader, marks[0]+titles[0]), r.paint(colorHeader, marks[1]+titles[1]))
}

// firstAndLast spells a span as "first,last", or as one number if that says it.
func firstAndLast(span [2]int) string {
	if span[1]-span[0] <= 1 {
		return strconv.Itoa(span[1])
	}
	return gnu.Sprintf("%d,%d", span[0]+1, span[1])
}

func firstAndCount(span [2]int) string {
	if count := span[1] - span[0]; count != 1 {
		return gnu.Sprintf("%d,%d", span[0]+min(count, 1), count)
	}
	return strconv.Itoa(span[1])
}

func (c change) touches(side int) bool { return c[side][0] < c[side][1] }

func (r *report) printNormal(c change) {
	letter := "c"
	if !c.touches(0) {
		letter = "a"
	} else if !c.touches(1) {
		letter = "d"
	}
	r.Out.TextLine(r.paint(colorRange, firstAndLast(c[0])+letter+firstAndLast(c[1])), '\n')
	if r.show(sideColors[0], "< ", r.lines(0, c[0])); letter == "c" {
		r.Out.Text("---\n")
	}
	r.show(sideColors[1], "> ", r.lines(1, c[1]))
}

func (r *report) functionBefore(line int) string {
	for ; r.options.Has("p") && r.searched < line; r.searched++ {
		if text := r.files[0].lines[r.searched]; gnu.IsLetter(text[0]) || text[0] == '_' || text[0] == '$' {
			r.function = " " + strings.TrimSpace(text[:min(40, len(text))])
		}
	}
	return r.function
}

func (r *report) printUnified(h hunk, whole change) {
	r.Out.TextLine(r.paint(colorRange, "@@ -"+firstAndCount(whole[0])+" +"+firstAndCount(whole[1])+" @@")+r.functionBefore(whole[0][0]), '\n')
	at := whole[0][0]
	for _, c := range h {
		r.show("", " ", r.lines(0, [2]int{at, c[0][0]}))
		r.show(sideColors[0], "-", r.lines(0, c[0]))
		r.show(sideColors[1], "+", r.lines(1, c[1]))
		at = c[0][1]
	}
	r.show("", " ", r.lines(0, [2]int{at, whole[0][1]}))
}

func (r *report) printContext(h hunk, whole change) {
	r.Out.Printf("***************%s\n", r.functionBefore(whole[0][0]))
	for side, format := range []string{"*** %s ****", "--- %s ----"} {
		r.Out.TextLine(r.paint(colorRange, gnu.Sprintf(format, firstAndLast(whole[side]))), '\n')
		if !slices.ContainsFunc(h, func(c change) bool { return c.touches(side) }) {
			continue
		}
		at, color := whole[side][0], sideColors[side]
		for _, c := range h {
			prefix := []string{"- ", "+ "}[side]
			if c.touches(1 - side) {
				prefix = "! "
			}
			r.show(color, "  ", r.lines(side, [2]int{at, c[side][0]}))
			r.show(color, prefix, r.lines(side, c[side]))
			at = c[side][1]
		}
		r.show(color, "  ", r.lines(side, [2]int{at, whole[side][1]}))
	}
}

package files

import (
	"cmp"
	"io/fs"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"boxwood/shelld/internal/utility/calendar"
	"boxwood/shelld/internal/utility/gnu"
)

// A cell is one column of a file's line.
type cell struct {
	text string
	left bool
}

// print lays files out. The others are not printed, but count for the widths of columns.
func (l *lister) print(files, others []listed) {
	var rows [][]cell
	var widths [8]int
	for _, f := range slices.Concat(files, others) {
		rows = append(rows, l.cells(f))
		for i, c := range rows[len(rows)-1] {
			widths[i] = max(widths[i], len(c.text))
		}
	}
	lines, lengths := make([]string, len(files)), make([]int, len(files))
	for row, f := range files {
		for i, c := range rows[row] {
			gap := strings.Repeat(" ", widths[i]-len(c.text))
			if c.left {
				lines[row] += c.text + gap + " "
			} else {
				lines[row] += gap + c.text + " "
			}
		}
		if l.layout == "l" {
			lines[row] += l.date(f) + " "
		}
		name, suffix := l.spell(f.name), l.suffix(f)
		lengths[row] = len(lines[row]) + l.Columns(name+suffix)
		lines[row] += l.paint(name, f.mode) + suffix
	}
	switch l.layout {
	case "C", "x":
		l.printColumns(lines, lengths)
	case "m":
		l.printCommas(lines, lengths)
	default:
		for _, line := range lines {
			l.Out.TextLine(line, '\n')
		}
	}
}

func (l *lister) cells(f listed) (cells []cell) {
	if l.layout != "l" && !l.options.Has("i", "s") {
		return nil
	}
	number, blocks, links, user, group, size := "?", "?", "?", "?", "?", "?"
	mode := gnu.ModeString(f.mode)[:1] + "?????????"
	if f.info != nil {
		inode := gnu.InodeOf(f.info)
		number, links = strconv.FormatUint(inode.Number, 10), strconv.FormatUint(inode.Links, 10)
		blocks, size = scale(l.Program, l.options, 512*inode.Blocks, "1024"), scale(l.Program, l.options, f.info.Size(), "1")
		mode, user, group = gnu.ModeString(f.mode), strconv.Itoa(int(inode.User)), strconv.Itoa(int(inode.Group))
		if !l.options.Has("n") {
			user, group = gnu.UserName(inode.User), gnu.GroupName(inode.Group)
		}
		if f.mode&fs.ModeDevice != 0 {
			size = gnu.Sprintf("%d, %d", unix.Major(inode.Special), unix.Minor(inode.Special))
		}
	}
	add := func(wanted bool, text string, left bool) {
		if wanted {
			cells = append(cells, cell{text, left})
		}
	}
	long := l.layout == "l"
	add(l.options.Has("i"), number, false)
	add(l.options.Has("s"), blocks, false)
	add(long, mode, true)
	add(long, links, false)
	add(long && !l.options.Has("g"), user, !gnu.IsDigit(user[0]))
	add(long && !l.options.Has("o", "G"), group, !gnu.IsDigit(group[0]))
	add(long, size, false)
	return cells
}

// scale spells a number of bytes in the unit that the options of ls or du choose.
func scale(p *gnu.Program, options gnu.Options, bytes int64, unit string) string {
	switch options.Last("h", "si", "block-size") {
	case "h":
		return gnu.HumanSize(bytes, 1024)
	case "si":
		return gnu.HumanSize(bytes, 1000)
	case "block-size":
		unit = options.Value("block-size", "")
	}
	size, ok := gnu.ParseSize(unit)
	if !ok || size == 0 {
		p.Fatalf("invalid --block-size argument %s", p.Quote(unit))
	}
	if gnu.IsDigit(unit[0]) {
		unit = ""
	}
	return strconv.FormatInt(bytes/size+min(1, bytes%size), 10) + strings.Replace(unit, "KB", "kB", 1)
}

func (l *lister) date(f listed) string {
	style := l.options.Value("time-style", cmp.Or(l.Getenv("TIME_STYLE"), "locale"))
	if l.options.Last("time-style", "full-time") == "full-time" {
		style = "full-iso"
	}
	formats, custom := strings.CutPrefix(style, "+")
	if !custom {
		formats = map[string]string{
			"full-iso": calendar.Full, "long-iso": "%F %R", "iso": "%F \n%m-%d %R", "locale": "%b %e  %Y\n%b %e %R",
		}[l.Choose("time style", style, "full-iso", "long-iso", "iso", "locale")]
	}
	const halfYear = 31556952 / 2 * time.Second
	format, recent, two := strings.Cut(formats, "\n")
	if age := time.Since(l.timeOf(f)); two && age >= 0 && age < halfYear {
		format = recent
	}
	text := calendar.Format(l.timeOf(f).In(l.zone), format)
	if f.info == nil {
		return gnu.Sprintf("%*s", len(text), "?")
	}
	return text
}

func (l *lister) spell(name string) string {
	style := l.options.Last("b", "N", "Q")
	switch {
	case style == "b":
		return l.Escape(name, " ")
	case style == "Q":
		return `"` + l.Escape(name, `"`) + `"`
	case style == "" && l.terminal:
		return l.ShellWord(name)
	case !l.terminal && !l.options.Has("q"):
		return name
	}
	var shown strings.Builder
	for name != "" {
		size, printable := l.Char(name)
		if printable {
			shown.WriteString(name[:size])
		} else {
			shown.WriteByte('?')
		}
		name = name[size:]
	}
	return shown.String()
}

// suffix returns what follows a name: a link's target, and a mark for the type.
func (l *lister) suffix(f listed) string {
	style := l.options.Last("F", "file-type", "p")
	if f.mode.Type() != fs.ModeSymlink || l.layout != "l" {
		return mark(f.mode, style)
	}
	target, err := l.Files.Readlink(f.path)
	if err != nil {
		l.fail(1, "cannot read symbolic link", f.path, err)
		return ""
	}
	if target = " -> " + l.spell(target); style != "" && style != "p" {
		if info, err := l.Files.Stat(f.path); err == nil {
			return target + mark(info.Mode(), style)
		}
	}
	return target
}

func mark(mode fs.FileMode, style string) string {
	switch {
	case style == "" || style == "p" && !mode.IsDir():
		return ""
	case mode.IsRegular() && mode&0o111 != 0 && style == "F":
		return "*"
	}
	return map[byte]string{'d': "/", 'l': "@", 'p': "|", 's': "="}[gnu.KindOf(mode).Letter]
}

func (l *lister) paint(name string, mode fs.FileMode) string {
	if !l.colors {
		return name
	}
	color := map[string]string{"/": "01;34", "@": "01;36", "*": "01;32", "|": "33", "=": "01;35"}[mark(mode, "F")]
	if color == "" {
		return name
	}
	name = "\x1b[" + color + "m" + name + "\x1b[0m"
	if !l.painted {
		name, l.painted = "\x1b[0m"+name, true
	}
	return name
}

func (l *lister) lineWidth() int {
	width := l.Count(l.options.Value("w", cmp.Or(l.Getenv("COLUMNS"), "80")), 0, "line width")
	return cmp.Or(width, 1<<30)
}

func (l *lister) printCommas(names []string, lengths []int) {
	column := 0
	for i, name := range names {
		if i > 0 && column+lengths[i]+2 < l.lineWidth() {
			l.Out.Text(", ")
			column += 2
		} else if i > 0 {
			l.Out.Text(",\n")
			column = 0
		}
		l.Out.Text(name)
		column += lengths[i]
	}
	l.Out.Repeat('\n', min(1, len(names)))
}

// printColumns uses as many columns as fit.
func (l *lister) printColumns(names []string, lengths []int) {
	var widths []int
	var rows int
	place := func(i int) (row, column int) {
		if l.layout == "x" {
			return i / len(widths), i % len(widths)
		}
		return i % rows, i / rows
	}
	for columns := min(len(names), max(1, l.lineWidth()/3)); columns > 0; columns-- {
		widths, rows = slices.Repeat([]int{3}, columns), (len(names)+columns-1)/columns
		total := 3 * columns
		for i, length := range lengths {
			_, column := place(i)
			if column < columns-1 {
				length += 2
			}
			total += max(0, length-widths[column])
			widths[column] = max(widths[column], length)
		}
		if total < l.lineWidth() {
			break
		}
	}
	lines, ends, starts := make([]string, rows), make([]int, rows), make([]int, rows)
	for i, name := range names {
		row, column := place(i)
		for at := ends[row]; at < starts[row]; at++ {
			if starts[row]/8 > (at+1)/8 && !l.colors {
				lines[row], at = lines[row]+"\t", at|7
			} else {
				lines[row] += " "
			}
		}
		lines[row] += name
		ends[row], starts[row] = starts[row]+lengths[i], starts[row]+widths[column]
	}
	for _, line := range lines {
		l.Out.TextLine(line, '\n')
	}
}

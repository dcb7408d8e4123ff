package grep

import (
	"bytes"
	"strconv"
	"unicode/utf8"

	"boxwood/shelld/internal/utility/gnu"
)

const (
	colorMatch     = "01;31"
	colorName      = "35"
	colorNumber    = "32"
	colorSeparator = "36"
)

// A scan is the search of one file. It looks at a chunk of many lines at once,
// and finds the edges only of the lines that it needs.
type scan struct {
	*grep
	target
	line, offset int64 // how many lines and bytes precede the text in hand
	printedTo    int64 // the offset after the last line printed, or -1
	count        int64
	trailing     int    // how many lines of context are still due
	leading      []byte // the last lines that were not printed, up to g.before of them
	binary       bool
	suppressed   bool // a line was selected, and is no text to print
}

func (g *grep) scan(t target, in *gnu.Input) {
	s := &scan{grep: g, target: t, printedTo: -1}
	lines := in.Lines(g.ending)
	if g.binaryFiles != "text" && g.ending != 0 {
		lines.Inspect = s.detectBinary
	}
	for !s.finished() {
		chunk := lines.Chunk()
		if s.binary && (g.binaryFiles == "without-match" || g.ripgrep && t.found) {
			s.count = 0
			break
		}
		if len(chunk) == 0 {
			break
		}
		if unread := s.chunk(chunk); s.count == g.limit && !lines.Unended {
			in.Unread(unread + len(lines.Buffered()))
		}
	}
	if in.Err != nil {
		g.fail(t.label, in.Err)
	}
	g.selected = g.selected || s.count > 0 != (g.ripgrep && g.summary == "L")
	switch {
	case g.summary == "q" && s.count > 0:
		g.Exit(0)
	case g.summary == "c" && (s.count > 0 || !g.ripgrep):
		s.printName(':')
		g.Out.TextLine(strconv.FormatInt(s.count, 10), '\n')
	case g.summary == "l" && s.count > 0, g.summary == "L" && s.count == 0:
		g.Out.TextLine(g.paint(colorName, t.label), g.options.Separator("Z"))
	case s.suppressed && g.binaryFiles == "binary":
		g.Warnf("%s: binary file matches", t.label)
	}
}

// detectBinary makes each NUL end a line, so that a binary file's lines stay short.
func (s *scan) detectBinary(block []byte) {
	first := bytes.IndexByte(block, 0)
	if first < 0 {
		return
	}
	s.binary = true
	for i, b := range block[first:] {
		if b == 0 {
			block[first+i] = '\n'
		}
	}
}

func (s *scan) finished() bool {
	if s.count > 0 && s.summary != "c" && (s.summary != "" || s.binary && s.suppressed) {
		return true
	}
	return s.count == s.limit && s.trailing == 0
}

// chunk searches whole lines, and returns the length of those it did not need.
func (s *scan) chunk(text []byte) int {
	for len(text) > 0 && !s.finished() {
		start, end := len(text), len(text)
		if s.count < s.limit {
			if i, j := s.FindLine(text, s.ending); i >= 0 {
				start, end = i, j+1
			}
		}
		if s.invert {
			s.accept(text[:start])
			s.reject(text[start:end])
		} else {
			s.reject(text[:start])
			s.accept(text[start:end])
		}
		text = text[end:]
	}
	return len(text)
}

func (s *scan) firstLine(text []byte) int { return bytes.IndexByte(text, s.ending) + 1 }

// accept handles a run of selected lines.
func (s *scan) accept(text []byte) {
	for len(text) > 0 && s.count < s.limit && !s.finished() {
		line := text[:s.firstLine(text)]
		text = text[len(line):]
		switch s.count++; {
		case s.summary != "":
		case s.binary:
			s.suppressed = true
		default:
			s.printLeading()
			s.print(line, ':')
			s.trailing = s.after
		}
	}
	s.reject(text)
}

// reject handles a run of lines that are at most context.
func (s *scan) reject(text []byte) {
	for ; s.trailing > 0 && len(text) > 0 && !s.binary; s.trailing-- {
		n := s.firstLine(text)
		s.print(text[:n], '-')
		text = text[n:]
	}
	if len(text) == 0 {
		return
	}
	if s.offset += int64(len(text)); s.numbers {
		s.line += int64(bytes.Count(text, []byte{s.ending}))
	}
	if s.before > 0 {
		s.leading = s.lastLines(append(s.leading, s.lastLines(text)...))
		s.Hold(len(s.leading), "the leading context")
	}
}

func (s *scan) lastLines(text []byte) []byte {
	at := len(text) - 1
	for n := 0; n < s.before && at >= 0; n++ {
		at = bytes.LastIndexByte(text[:at], s.ending)
	}
	return text[at+1:]
}

func (s *scan) printLeading() {
	if len(s.leading) == 0 {
		return
	}
	s.offset -= int64(len(s.leading))
	s.line -= int64(bytes.Count(s.leading, []byte{s.ending}))
	for text := s.leading; len(text) > 0; {
		n := s.firstLine(text)
		s.print(text[:n], '-')
		text = text[n:]
	}
	s.leading = s.leading[:0]
}

// print prints the line in hand, which has its ending, and moves past it.
func (s *scan) print(line []byte, mark byte) {
	if s.printed && s.printedTo != s.offset {
		s.Out.Text(s.groupSeparator)
	}
	s.line++
	text, hasMatches := line[:len(line)-1], mark == ':' != s.invert
	switch {
	case s.only:
		if hasMatches {
			s.eachMatch(text, func(start, end int) {
				if s.isText(text[start:end]) {
					s.printPrefix(s.offset+int64(start), mark)
					s.Out.TextLine(s.paint(colorMatch, string(text[start:end])), s.ending)
				}
			})
		}
	case s.isText(text):
		s.printPrefix(s.offset, mark)
		done := 0
		if s.colors && hasMatches {
			s.eachMatch(text, func(start, end int) {
				s.Out.Bytes(text[done:start])
				s.Out.Text(s.paint(colorMatch, string(text[start:end])))
				done = end
			})
		}
		s.Out.Bytes(line[done:])
	}
	s.offset += int64(len(line))
	s.printed, s.printedTo = true, s.offset
}

func (s *scan) isText(text []byte) bool {
	valid := !s.UTF8 || s.ripgrep || s.binaryFiles == "text" || utf8.Valid(text)
	s.suppressed = s.suppressed || !valid
	return valid
}

func (s *scan) eachMatch(line []byte, use func(start, end int)) {
	for at := 0; at < len(line); {
		start, end := s.Find(line, at)
		if start < 0 {
			return
		}
		if at = end; start == end {
			at += s.Width(line[end:])
		} else {
			use(start, end)
		}
	}
}

func (s *scan) printName(mark byte) {
	switch {
	case s.named && s.nulAfterName:
		s.Out.TextLine(s.paint(colorName, s.label), 0)
	case s.named:
		s.printField(colorName, s.label, mark)
	}
}

func (s *scan) printPrefix(offset int64, mark byte) {
	if s.printName(mark); s.numbers {
		s.printField(colorNumber, strconv.FormatInt(s.line, 10), mark)
	}
	if s.offsets {
		s.printField(colorNumber, strconv.FormatInt(offset, 10), mark)
	}
}

func (s *scan) printField(color, text string, mark byte) {
	if s.colors {
		s.Out.Text(s.paint(color, text) + s.paint(colorSeparator, string(mark)))
	} else {
		s.Out.TextLine(text, mark)
	}
}

func (g *grep) paint(color, text string) string {
	if !g.colors {
		return text
	}
	return "\x1b[" + color + "m\x1b[K" + text + "\x1b[m\x1b[K"
}

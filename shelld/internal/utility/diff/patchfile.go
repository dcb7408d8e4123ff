package diff

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"boxwood/shelld/internal/utility/gnu"
)

// An edit is a hunk of a patch. Each line starts with ' ', '-' or '+'.
type edit struct {
	starts [2]int // the index of its first line, in the old text and the new
	title  string // what follows the numbers of a unified hunk
	lines  []string
}

// A filePatch is what a patch says of one file.
type filePatch struct {
	names   [2]string
	stamps  [2]string
	absent  [2]bool
	mode    string // the new one, from git
	git     string // "rename", "copy", "binary" or ""
	edits   []edit
	leading []string // the text before the first edit
	line    int
}

type patchReader struct {
	*gnu.Program
	lines []string
	at    int
}

var hunkHeads = sync.OnceValue(func() [3]*regexp.Regexp {
	const pair = `(\d{1,9})(?:,(\d{1,9}))?`
	return [3]*regexp.Regexp{
		regexp.MustCompile(`^@@ -` + pair + ` \+` + pair + ` @@(.*)`),
		regexp.MustCompile(`^(?:\*\*\*|---) ` + pair + ` (?:\*\*\*\*|----)`),
		regexp.MustCompile(`^` + pair + `([acd])` + pair + `\r?\n`),
	}
})

func (r *patchReader) peek() string {
	if r.at < len(r.lines) {
		return r.lines[r.at]
	}
	return ""
}

func (r *patchReader) malformed() {
	r.Fatalf("**** malformed patch at line %d: %s", min(r.at+1, len(r.lines)), r.peek())
}

func atoi(text, otherwise string) int {
	n, _ := strconv.Atoi(cmp.Or(text, otherwise))
	return n
}

// next returns nil after the last file.
func (r *patchReader) next() *filePatch {
	f, start, fromGit := &filePatch{}, r.at, false
	for ; r.at < len(r.lines); r.at++ {
		f.leading, f.line = r.lines[start:r.at], r.at+1
		for e, ok := r.edit(); ok; e, ok = r.edit() {
			f.edits = append(f.edits, e)
		}
		line := strings.TrimRight(r.peek(), "\r\n")
		if len(f.edits) > 0 || fromGit && strings.HasPrefix(line, "diff --git ") {
			return f
		}
		fromGit = fromGit || strings.HasPrefix(line, "diff --git ")
		f.readHeader(line, r.at > 0 && strings.HasPrefix(r.lines[r.at-1], "*** "))
	}
	if fromGit {
		return f
	}
	return nil
}

func (f *filePatch) readHeader(line string, afterStars bool) {
	word, rest, _ := strings.Cut(line, " ")
	switch {
	case word == "***" || word == "---" && !afterStars:
		f.readName(0, rest)
	case word == "+++" || word == "---":
		f.readName(1, rest)
	case strings.HasPrefix(line, "diff --git "):
		names := strings.TrimPrefix(rest, "--git ")
		at := max(strings.LastIndex(names, " b/"), strings.LastIndex(names, ` "`))
		if at < 0 {
			at = max(0, strings.LastIndexByte(names, ' '))
		}
		f.readName(0, names[:at]+"\t")
		f.readName(1, strings.TrimSpace(names[at:])+"\t")
	case strings.HasPrefix(line, "new mode "), strings.HasPrefix(line, "new file mode "):
		f.mode, f.absent[0] = line[strings.LastIndexByte(line, ' ')+1:], strings.HasPrefix(rest, "file")
	case strings.HasPrefix(line, "deleted file mode "):
		f.absent[1] = true
	case (word == "rename" || word == "copy") && strings.HasPrefix(rest, "from "):
		f.git = word
	case line == "GIT binary patch" || strings.HasPrefix(line, "Binary files ") && f.names[0] != "":
		f.git = "binary"
	}
}

func (f *filePatch) readName(side int, text string) {
	name, stamp, tabbed := strings.Cut(text, "\t")
	if quoted, err := strconv.QuotedPrefix(text); err == nil && text[0] == '"' {
		name, _ = strconv.Unquote(quoted)
	} else if !tabbed {
		name, stamp, _ = strings.Cut(text, " ")
	}
	f.names[side], f.stamps[side] = name, stamp
	f.absent[side] = f.absent[side] || name == "/dev/null" || strings.HasPrefix(stamp, "1970-01-01 ") || strings.HasPrefix(stamp, "1969-12-31 ")
}

func (r *patchReader) edit() (edit, bool) {
	switch line := r.peek(); {
	case strings.HasPrefix(line, "@@ -"):
		return r.unified(), true
	case strings.HasPrefix(line, "***************") && r.at+1 < len(r.lines) && hunkHeads()[1].MatchString(r.lines[r.at+1]):
		r.at++
		return r.context(), true
	case line != "" && gnu.IsDigit(line[0]) && hunkHeads()[2].MatchString(line):
		return r.normal(), true
	}
	return edit{}, false
}

// take returns the current line, less its newline if a marker follows it.
func (r *patchReader) take() string {
	line := r.peek()
	if r.at++; strings.HasPrefix(r.peek(), `\`) {
		r.at++
		return strings.TrimSuffix(line, "\n")
	}
	return line
}

func (r *patchReader) unified() edit {
	head := hunkHeads()[0].FindStringSubmatch(r.peek())
	if head == nil {
		r.malformed()
	}
	old, added := atoi(head[2], "1"), atoi(head[4], "1")
	e := edit{starts: [2]int{atoi(head[1], "") - min(old, 1), atoi(head[3], "") - min(added, 1)}, title: head[5]}
	for r.at++; old > 0 || added > 0; {
		line := r.peek()
		if line == "" && old == added && added <= 3 { // blank lines at the end are often lost
			line = "\n"
		}
		switch {
		case line == "":
			r.Fatalf("**** unexpected end of file in patch")
		case line[0] == '-' && old > 0:
			old--
		case line[0] == '+' && added > 0:
			added--
		case strings.IndexAny(line, " \t\n") == 0 && old > 0 && added > 0:
			old, added = old-1, added-1
		default:
			r.malformed()
		}
		if line = cmp.Or(r.take(), line); line[0] == '\t' || line[0] == '\n' {
			line = " " + line
		}
		e.lines = append(e.lines, line)
	}
	r.at = min(r.at, len(r.lines))
	return e
}

// marked reads up to limit lines that start with one of marks and a space, and drops the space.
func (r *patchReader) marked(marks string, limit int) (lines []string) {
	for len(lines) < limit && strings.IndexAny(r.peek(), marks) == 0 && strings.HasPrefix(r.peek()[1:], " ") {
		line := r.take()
		lines = append(lines, line[:1]+line[2:])
	}
	return lines
}

func (r *patchReader) context() (e edit) {
	var sides [2][]string
	for side, marks := range []string{" -!", " +!"} {
		head := hunkHeads()[1].FindStringSubmatch(r.peek())
		if head == nil {
			r.malformed()
		}
		r.at++
		first := atoi(head[1], "")
		e.starts[side], sides[side] = first, r.marked(marks, atoi(head[2], head[1])-first+1)
	}
	for old, added := sides[0], sides[1]; len(old)+len(added) > 0; {
		switch {
		case len(old) > 0 && old[0][0] != ' ':
			e.lines, old = append(e.lines, "-"+old[0][1:]), old[1:]
		case len(added) > 0 && added[0][0] != ' ':
			e.lines, added = append(e.lines, "+"+added[0][1:]), added[1:]
		case len(old) > 0:
			e.lines, old, added = append(e.lines, old[0]), old[1:], added[min(1, len(added)):]
		default:
			e.lines, added = append(e.lines, added[0]), added[1:]
		}
	}
	return e.fromLineNumbers()
}

func (r *patchReader) normal() edit {
	head := hunkHeads()[2].FindStringSubmatch(r.peek())
	e := edit{starts: [2]int{atoi(head[1], ""), atoi(head[4], "")}}
	r.at++
	for _, line := range r.marked("<", len(r.lines)) {
		e.lines = append(e.lines, "-"+line[1:])
	}
	if head[3] == "c" && strings.HasPrefix(r.peek(), "---") {
		r.at++
	}
	for _, line := range r.marked(">", len(r.lines)) {
		e.lines = append(e.lines, "+"+line[1:])
	}
	return e.fromLineNumbers()
}

// fromLineNumbers turns starts into indices. An empty side is numbered by the line before it.
func (e edit) fromLineNumbers() edit {
	for side := range e.starts {
		e.starts[side] -= min(1, len(e.text(side)))
	}
	return e
}

// text returns the lines that the edit expects, or those that it leaves.
func (e edit) text(side int) (lines []string) {
	for _, line := range e.lines {
		if line[0] != "+-"[side] {
			lines = append(lines, line[1:])
		}
	}
	return lines
}

func (f *filePatch) reverse() {
	slices.Reverse(f.names[:])
	slices.Reverse(f.stamps[:])
	slices.Reverse(f.absent[:])
	for i := range f.edits {
		e := &f.edits[i]
		slices.Reverse(e.starts[:])
		var lines, added []string // within a change, removals come first
		for _, line := range e.lines {
			switch line[0] {
			case '-':
				added = append(added, "+"+line[1:])
			case '+':
				lines = append(lines, "-"+line[1:])
			default:
				lines, added = append(append(lines, added...), line), nil
			}
		}
		e.lines = append(lines, added...)
	}
}

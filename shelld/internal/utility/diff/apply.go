package diff

import (
	"slices"
	"strings"

	"boxwood/shelld/internal/utility/gnu"
)

// An application is a file's edits being made, one after another.
type application struct {
	*patcher
	old, result []string
	done        int // how many old lines have been dealt with
	offset      int // how far from its stated place the last edit was
	rejected    []edit
	inexact     bool
}

func (a *application) same(x, y string) bool {
	return x == y || a.options.Has("l") && slices.Equal(strings.Fields(x), strings.Fields(y))
}

// locate finds the old text of an edit, nearest first, ignoring up to fuzz lines
// of context at each end. An edit that has less context at one end than at the
// other belongs at that end of the file.
func (a *application) locate(e edit, fuzz int) (at int, found bool) {
	text, guess := e.text(0), e.starts[0]+a.offset
	if len(text) == 0 {
		return max(a.done, min(guess, len(a.old))), true
	}
	leading, trailing := 0, 0
	for leading < len(e.lines) && e.lines[leading][0] == ' ' {
		leading++
	}
	for leading+trailing < len(e.lines) && e.lines[len(e.lines)-1-trailing][0] == ' ' {
		trailing++
	}
	context := max(leading, trailing)
	skipFirst, skipLast := fuzz+leading-context, fuzz+trailing-context
	matches := func(at int) bool {
		from, to := max(0, skipFirst), len(text)-max(0, skipLast)
		return at >= 0 && at+leading >= a.done && at+to <= len(a.old) && slices.EqualFunc(text[from:to], a.old[at+from:at+to], a.same)
	}
	switch last := len(a.old) - len(text); {
	case fuzz > context:
		return 0, false
	case skipFirst < 0 && e.starts[0] <= 0:
		return 0, matches(0)
	case skipLast < 0:
		return last, matches(last)
	}
	guess = max(0, min(guess, len(a.old)))
	for distance := 0; distance <= len(a.old); distance++ {
		if matches(guess + distance) {
			return guess + distance, true
		}
		if matches(guess - distance) {
			return guess - distance, true
		}
	}
	return 0, false
}

func (a *application) copyTo(end int) {
	if end = min(end, len(a.old)); end > a.done {
		a.result, a.done = append(a.result, a.old[a.done:end]...), end
	}
}

func (a *application) apply(number int, e edit) {
	a.CheckAlive()
	shift := len(a.result) - a.done
	for fuzz := range a.fuzz + 1 {
		at, found := a.locate(e, fuzz)
		if !found {
			continue
		}
		a.offset = at - e.starts[0]
		a.announce(number, at+shift+1, fuzz)
		for _, line := range e.lines {
			if line[0] != ' ' {
				a.copyTo(at)
			}
			if line[0] == '+' {
				a.result = append(a.result, line[1:])
			} else if at++; line[0] == '-' {
				a.done = at
			}
		}
		return
	}
	remark := ""
	if len(a.old) > 0 && len(e.lines) > 0 && strings.HasSuffix(a.old[0], "\r\n") != strings.HasSuffix(e.lines[0], "\r\n") {
		remark = " (different line endings)"
	}
	a.sayf("Hunk #%d FAILED at %d%s.\n", number, e.starts[0]+shift+1, remark)
	e.starts = [2]int{e.starts[0] + shift, e.starts[1] + shift}
	a.rejected, a.inexact = append(a.rejected, e), true
}

func (a *application) announce(number, line, fuzz int) {
	if fuzz == 0 && a.offset == 0 {
		return
	}
	text := gnu.Sprintf("Hunk #%d succeeded at %d", number, line)
	if a.inexact = true; fuzz > 0 {
		text += gnu.Sprintf(" with fuzz %d", fuzz)
	}
	if a.offset != 0 {
		text += gnu.Sprintf(" (offset %d line%s)", a.offset, plural(a.offset))
	}
	a.sayf("%s.\n", text)
}

func plural(n int) string {
	if n == 1 {
		return ""
	}
	return "s"
}

// looksReversed reports whether the first edit fits better the other way round.
func (a *application) looksReversed(f *filePatch) bool {
	reversed := filePatch{edits: slices.Clone(f.edits[:1])}
	reversed.reverse()
	for fuzz := range a.fuzz + 1 {
		if _, found := a.locate(f.edits[0], fuzz); found {
			return false
		}
		if _, found := a.locate(reversed.edits[0], fuzz); found {
			return true
		}
	}
	return false
}

func (a *application) text() string {
	a.copyTo(len(a.old))
	var text strings.Builder
	for i, line := range a.result {
		if text.WriteString(line); i < len(a.result)-1 && !strings.HasSuffix(line, "\n") {
			text.WriteByte('\n')
		}
	}
	return text.String()
}

package trail

import (
	"cmp"
	"strings"

	"boxwood/launcher/internal/printable"
)

// A Style is the parameters of an ANSI escape sequence.
type Style string

// The styles.
const (
	Bold   Style = "1"
	Faint  Style = "2"
	Red    Style = "31"
	Green  Style = "32"
	Yellow Style = "33"
	Cyan   Style = "36"
)

// Paint puts text that is already printable in the style.
func (s Style) Paint(text string) string { return "\x1b[" + string(s) + "m" + text + "\x1b[m" }

var wordStyles = map[string]Style{"permit": Green, "deny": Red, "observe": Yellow, "box": Cyan}

// Line is the row for a terminal.
func (r Row) Line(colour bool) string {
	time, word, note := r.Time, pad(printable.Line(r.Word), 7), ""
	if r.Note != "" {
		note = "  (" + printable.Line(r.Note) + ")"
	}
	if colour {
		time, word, note = Faint.Paint(time), cmp.Or(wordStyles[r.Word], Faint).Paint(word), Faint.Paint(note)
	}
	return time + "  " + word + " " + pad(printable.Line(r.Action), 12) + " " + printable.Line(r.Subject) + note
}

func pad(text string, width int) string { return text + strings.Repeat(" ", max(0, width-len(text))) }

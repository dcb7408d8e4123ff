package printable

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf16"
)

// JSON escapes what an encoder leaves in a line of JSON that a terminal would act on. The value stays the same.
func JSON(line string) string {
	hidden := func(r rune) bool { return r > '~' && !unicode.IsGraphic(r) }
	if !strings.ContainsFunc(line, hidden) {
		return line
	}
	var out strings.Builder
	for _, r := range line {
		if !hidden(r) {
			out.WriteRune(r)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			fmt.Fprintf(&out, `\u%04x`, unit)
		}
	}
	return out.String()
}

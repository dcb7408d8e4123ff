package script_test

import (
	"slices"
	"strings"
	"testing"

	"boxwood/integration/shellcase"
	"boxwood/shelld/internal/script"
)

func spell(lines []script.Line) (texts []string) {
	for _, statement := range slices.Concat(lines...) {
		texts = append(texts, script.Function(statement))
	}
	return texts
}

// A script on standard input is run as soon as it parses, so no command may seem whole too early.
func TestAScriptParsesTheSameLineByLine(t *testing.T) {
	shellcase.Each(t, func(t *testing.T, c shellcase.Case) {
		whole, err := script.Parse(c.Script+"\n", true)
		if err != nil {
			t.Skip("the case is of a syntax error")
		}
		var pieces []script.Line
		pending := ""
		for line := range strings.Lines(c.Script + "\n") {
			pending += line
			if lines, err := script.Parse(pending, false); (err == nil || !err.Incomplete) && !strings.HasSuffix(line, "\\\n") {
				pieces, pending = append(pieces, lines...), ""
			}
		}
		rest, _ := script.Parse(pending, true)
		if got, want := spell(append(pieces, rest...)), spell(whole); !slices.Equal(got, want) {
			t.Errorf("\n got: %q\nwant: %q", got, want)
		}
	})
}

func TestWhatCannotBeReadAsBashDoesIsRefused(t *testing.T) {
	for text, want := range map[string]string{
		"m+=([k]+=z)":                          "must be followed by",
		"cat <<EOF | (\ntouch ran\nEOF\ncat )": "use { }",
		strings.Repeat(": ' #' \\\n", 8) + "#" + strings.Repeat("x", 4<<20): "too many unusual constructs",
	} {
		if lines, err := script.Parse(text, true); len(lines) > 0 || err == nil || !strings.Contains(err.Text, want) {
			t.Errorf("%.40q: %d lines and %v", text, len(lines), err)
		}
	}
}

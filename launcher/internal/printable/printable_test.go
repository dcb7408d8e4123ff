package printable

import (
	"encoding/json"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"
)

func FuzzTextStaysText(f *testing.F) {
	for _, seed := range []string{"", "café 日本 🙂", "\x1b[2J\a\r\b\x7f", "a\r\nb\tc", "\u009b31m\x9b", "\u202egpj.exe\u2066", "\u2028\u200b\U000e0041", "\xff\xc2"} {
		f.Add(seed)
	}
	acts := func(r rune) bool { return unicode.In(r, unicode.Cc, unicode.Cf, unicode.Zl, unicode.Zp) }
	f.Fuzz(func(t *testing.T, text string) {
		encoded, _ := json.Marshal(text)
		escaped := JSON(string(encoded))
		for _, shown := range []string{Line(text), strings.NewReplacer("\n", "", "\t", "").Replace(Text(text)), escaped} {
			if strings.ContainsFunc(shown, acts) || !utf8.ValidString(shown) {
				t.Errorf("%q is shown as %q", text, shown)
			}
		}
		var decoded string
		if err := json.Unmarshal([]byte(escaped), &decoded); err != nil || utf8.ValidString(text) && decoded != text {
			t.Errorf("%q came back from JSON as %q: %v", text, decoded, err)
		}
		if plain := !strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsPrint(r) }); plain && utf8.ValidString(text) && Line(text) != text {
			t.Errorf("%q was changed to %q", text, Line(text))
		}
	})
}
